import { defineGame, entity, fly, movement, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { arena, dashing, rangeOf, walking } from "../support/arena.ts";
import { commandFrame, Decoder, f32 } from "../support/decoder.ts";

/** Walking for this long first puts the change in the middle of a region, or on a border. */
const STARTS = [0.8, 2.2, 2.5];

test.each(STARTS.flatMap((start) => [0.3, 0, 2].map((pace) => [pace, start])))(
  "a speed scale of %f after %f s never draws the player going back, or at 1.5 times its speed",
  async (pace, start) => {
    const { sim, me, draw, hit, onServer } = await arena(walking);
    me.move({ x: 1 });
    await draw(start);
    hit({ pace });
    const waiting = await draw(0.4);
    const changed = await draw(3);
    hit({ pace: 1 });
    const restored = await draw(2);
    expect(rangeOf([...waiting, ...changed, ...restored], "vx").min).toBeGreaterThan(-1e-6);
    expect(rangeOf(changed, "vx").max).toBeLessThan(1.5 * 6 * pace + 1e-6);
    expect(rangeOf([...waiting, ...restored], "vx").max).toBeLessThan(1.5 * 6 * Math.max(1, pace));
    expect(changed.at(-1)!.vx).toBeCloseTo(6 * pace, pace ? -0.5 : 5);
    me.move({});
    await draw(1);
    expect(me.x).toBeCloseTo(onServer().x, 3);
    expect([sim.counters.handoffs > 0, sim.violations]).toEqual([true, []]);
  },
);

test("a speed scale multiplies a flight's thrust, and is predicted", async () => {
  const flying = fly({ thrust: 20, drag: 2, speedScale: "pace" });
  const { me, draw, hit } = await arena(flying, { space: { dimensions: 3 } });
  me.move({ forward: 1 });
  await draw(3);
  hit({ pace: 0.4 });
  const frames = await draw(4);
  expect(rangeOf(frames, "vx").min).toBeGreaterThan(2);
  expect(frames.at(-1)!.vx).toBeCloseTo(4, 0);
  expect(rangeOf(frames.slice(60), "correction").max).toBeLessThan(0.01);
});

test.each(STARTS.flatMap((start) => [0, 0.1, 0.3, 1].map((seconds) => [seconds, start])))(
  "a push over %f s after %f s is drawn in full, at its own speed, and does not take a walker back",
  async (seconds, start) => {
    const { sim, me, draw, hit, onServer } = await arena(walking);
    me.move({ x: 1 });
    await draw(start);
    hit({ y: 3, seconds, pace: 0.5 });
    const frames = await draw(2);
    expect(rangeOf(frames, "vy").min).toBeGreaterThan(-1e-6);
    expect(rangeOf(frames, "vy").max).toBeLessThan((1.5 * 3) / Math.max(seconds, 0.05));
    expect(rangeOf(frames, "vx").min).toBeGreaterThan(0);
    expect(frames[Math.round((seconds + 0.5) / 0.016)]!.y).toBeCloseTo(11, 1);
    expect(onServer().y).toBeCloseTo(11, 9);
    expect(sim.violations).toEqual([]);
  },
);

test("a push carries a standing player over two borders, at its own speed and by exactly its length", async () => {
  const { sim, me, draw, hit, onServer } = await arena(walking);
  hit({ x: 36, seconds: 3 });
  const frames = await draw(4);
  expect(rangeOf(frames, "vx").min).toBeGreaterThan(-1e-6);
  expect(rangeOf(frames, "vx").max).toBeLessThan(18);
  expect(rangeOf(frames.slice(30), "correction").max).toBeLessThan(1e-6);
  expect([onServer().x, me.x, sim.counters.handoffs]).toEqual([expect.closeTo(37, 9), expect.closeTo(37, 3), 2]);
});

test("a push slides along a wall, and the player is never drawn in the wall", async () => {
  const { draw, hit, onServer } = await arena(walking, {
    space: { bounds: { minX: -9, minY: -9, maxX: 60, maxY: 10 } },
  });
  hit({ x: 20, y: 20, seconds: 0.5 });
  expect(rangeOf(await draw(3), "y").max).toBeLessThan(9.61);
  expect(onServer()).toMatchObject({ x: expect.closeTo(21, 2), y: expect.closeTo(9.6, 2) });
});

test("many pushes at once add up, and a teleport ends them", async () => {
  const { me, draw, hit, onServer } = await arena(walking);
  me.actions.volley();
  await draw(3);
  expect(onServer().x).toBeCloseTo(21, 9);
  hit({ x: 9, seconds: 3 });
  me.actions.home();
  await draw(1);
  expect(onServer().x).toBeCloseTo(1, 9);
});

test("a push and the fields that a step writes survive a crash, and do not rewrite the entity's row", async () => {
  const { sim, me, draw, hit, onServer } = await arena(dashing, { space: { unit: 256 } });
  hit({ x: 6, seconds: 6 });
  for (let dash = 0; dash < 2; dash++) {
    me.press("dash");
    await draw(0.6);
  }
  let rows = 0;
  sim.cluster.storage.senders.add((_, changes) => {
    rows += changes.filter(({ key }) => key === keyOf.entity(me.id)).length;
  });
  await draw(2);
  const { worker, state } = onServer();
  expect([rows, state.stamina < 100]).toEqual([0, true]);
  const stored = sim.cluster.storage.rows.peek(keyOf.entity(me.id))!.value as { state: typeof state };
  expect(stored.state.dashes).toBeLessThan(2);
  sim.crashWorker(worker);
  await sim.until(onServer);
  expect(onServer().state.dashes).toBe(2);
  expect(onServer().state.stamina).toBeGreaterThan(state.stamina - 20);
  await draw(5);
  expect([onServer().x, me.x, sim.violations]).toEqual([expect.closeTo(7, 9), expect.closeTo(7, 3), []]);
});

test("a dash with a cooldown and stamina shows at once, and needs no correction, across borders too", async () => {
  const { sim, me, draw, onServer } = await arena(dashing);
  me.move({ x: 1 });
  await draw(0.5);
  me.press("dash");
  const frames = await draw(0.1);
  expect(rangeOf(frames, "vx").max).toBeGreaterThan(15);
  expect([me.predicted("stamina") < 65, me.state.stamina]).toEqual([true, 100]);
  for (let press = 0; press < 40; press++) {
    me.press("dash");
    frames.push(...(await draw(0.23)));
  }
  frames.push(...(await draw(0.5)));
  expect(rangeOf(frames, "correction").max).toBeLessThan(1e-4);
  expect(rangeOf(frames, "vx").min).toBeGreaterThan(5);
  // 100 stamina, and 20 a second for 9.1 s.
  expect([onServer().state.presses, sim.counters.handoffs > 3]).toEqual([41, true]);
  expect([6, 7]).toContain(onServer().state.dashes);
});

test("a push, a press or a predicted value that is not valid is an error, and changes nothing", async () => {
  const { sim, me, draw, onServer } = await arena(dashing);
  for (let how = 0; how < 6; how++) me.actions.misuse({ how });
  me.press("fail");
  me.press("dash");
  await draw(1);
  expect(onServer()).toMatchObject({ x: 1, y: 8, state: { pace: 1, stamina: 100, presses: 0 } });
  const logged = JSON.stringify(sim.logs);
  for (const words of ["a push's x must be", "state.stamina must be a finite f32"]) expect(logged).toContain(words);
  expect(sim.counters.handler_errors).toBe(7);
  expect(() => me.press("x")).toThrow('the input has no boolean "x"');
});

const needsFuel = movement({ input: {}, state: { fuel: t.u8().predicted() }, step: () => {} });

test.each([
  [{}, walking, 'speedScale of hero is "pace"'],
  [{ pace: t.f32() }, fly({ thrust: 1, speedScale: "pace" }), "no such number with .predicted()"],
  [{ pace: t.bool().predicted() }, walking, "no such number"],
  [{ pace: t.f32().predicted().server() }, walking, "both predicted and a server field"],
  [{ path: t.list(t.u8()).predicted() }, walk({ speed: 1 }), "must hold a single value"],
  [{ fuel: t.f32().predicted() }, needsFuel, "needs state.fuel to be a predicted u8"],
])("wrong predicted fields are an error at start-up: %#", (state, moves, message) => {
  const game = defineGame({ entities: { hero: entity({ player: true, state, movement: moves as never }) } });
  const setup = defineSetup(game, { spaces: { land: {} } });
  expect(() => simulate(setup.world({ entities: [], join: (_, enter) => enter("hero") }))).toThrow(message);
});

test("only a top-level field of a state can be predicted", () => {
  expect(() => t.record({ pace: t.f32().predicted() })).toThrow("cannot be predicted");
});

test("the independent decoder reads the motion state, and can press a button", async () => {
  const { sim } = await arena(dashing);
  const line = sim.cluster.openRaw();
  line.send(JSON.stringify({ protocol: 2 }));
  await sim.until(() => line.received.length > 1);
  const decoder = new Decoder(JSON.parse(line.received[0] as string));
  const dash = [1 + decoder.welcome.schema.types[0]!.actions.length];
  line.send(commandFrame(1, 0, [1, ...[0.5, 2, 0, 0, 1].flatMap(f32)], dash, dash));
  let read = 1;
  await sim.until(() => {
    while (read < line.received.length && decoder.acked < 3) decoder.read(Buffer.from(line.received[read++]!));
    return decoder.acked === 3;
  });
  expect(decoder.motion).toEqual({
    pushes: [[0.1, 0, 0, 19]],
    presses: ["dash"],
    pressed: 0,
    state: { pace: 0.5, stamina: 60, dashTicks: 3, cooldown: 0.5, dashes: 1, presses: 1 },
  });
});

test("a game without predicted fields, pushes or presses is sent no motion state", async () => {
  const game = defineGame({ entities: { hero: entity({ player: true, movement: walk({ speed: 9 }) }) } });
  const setup = defineSetup(game, { spaces: { land: { unit: 16, viewRadius: 30, queryRadius: 8 } } });
  const sim = simulate(setup.world({ entities: [], join: (_, enter) => enter("hero") }), { workers: 2 });
  const line = sim.cluster.openRaw();
  line.send(JSON.stringify({ protocol: 2 }));
  await sim.until(() => line.received.length > 1);
  line.send(commandFrame(1, 0, [0, ...f32(1), ...f32(0)]));
  await sim.advance(3);
  const welcome = JSON.parse(line.received[0] as string);
  const decoder = new Decoder(welcome);
  for (const frame of line.received.slice(1)) {
    decoder.read(Buffer.from(frame));
    expect(decoder.motion).toBeNull();
  }
  expect([welcome.movement, decoder.own.x > 20]).toEqual([{ kind: "walk", speed: 9, radius: 0.4 }, true]);
});
