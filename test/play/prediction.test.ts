import { defineGame, entity, fly, type Movement, movement, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { type SimulateOptions, simulate } from "marchland/testing";
import { expect, test, vi } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { seededRandom } from "../../src/base/random.ts";
import { Commands } from "../../src/client/commands.ts";
import { Prediction } from "../../src/client/prediction.ts";
import { isGateway } from "../../src/protocol/cluster/packet.ts";
import { Clock } from "../../src/protocol/wire/playback/clock.ts";
import { SimulatedWebSocket } from "../../src/testing/simulator/websocket.ts";
import { writeMaze } from "../support/maze.ts";
import { scratchFolder } from "../support/scratch.ts";

const FRAME_SECONDS = 0.016;
const FAR_AWAY = { roundTripMs: 150, jitterMs: 20, workers: 3 };
const BOUNDS = { minX: -20, minY: -20, maxX: 20, maxY: 20 };

const skate = movement({
  input: { x: t.f32(), y: t.f32() },
  radius: 0.4,
  step(body, { x, y }, { dt, slide }) {
    const [fromX, fromY] = [body.x, body.y];
    slide(body, (body.vx * 0.95 + x) * dt, (body.vy * 0.95 + y) * dt, 0.4);
    [body.vx, body.vy] = [(body.x - fromX) / dt, (body.y - fromY) / dt];
  },
});

async function play(
  moves: Movement,
  space: object,
  options: SimulateOptions = FAR_AWAY,
  predict = true,
  tickRate = 20,
) {
  const game = defineGame({
    tickRate,
    entities: {
      hero: entity({ player: true, movement: moves, actions: { leap: {}, mount: {} } }),
      horse: entity({ movement: walk({ speed: 3 }) }),
    },
  });
  const setup = defineSetup(game, { spaces: { land: { unit: 16, viewRadius: 30, queryRadius: 8, ...space } } });
  const entities = [
    setup.entity("hero", {
      actions: { leap: (me) => me.travel({ x: 15, y: -15 }), mount: (me) => me.ride(me.spawn("horse")) },
    }),
    setup.entity("horse", { start: (me) => me.move({ y: 1 }) }),
  ];
  const sim = simulate(setup.world({ entities, join: (_, enter) => enter("hero") }), options);
  const client = await sim.connect({ predict });
  const frames = async (count: number, each = (): unknown => {}) => {
    for (let frame = 0; frame < count; frame++) {
      await sim.advance(FRAME_SECONDS);
      client.update();
      each();
    }
  };
  await frames(60);
  return { sim, client, me: client.me, frames };
}

const hills = (x: number, y: number) => 3 * Math.sin(x / 3) + 2 * Math.cos(y / 2);
const rooms = {
  size: 8,
  generate: (room: { x: number; block(way: "n"): void }) => room.x % 2 === 0 && room.block("n"),
};

test.each<[string, Movement, () => object]>([
  ["walking among walls", walk({ speed: 6 }), () => ({ map: writeMaze(scratchFolder()) })],
  ["walking on hills", walk({ speed: 6 }), () => ({ bounds: BOUNDS, terrain: hills })],
  ["walking through rooms", walk({ speed: 6 }), () => ({ rooms })],
  ["a game's own skating", skate, () => ({ map: writeMaze(scratchFolder()) })],
  ["flying in a boundary", fly({ thrust: 20 }), () => ({ dimensions: 3, boundaries: [{ radius: 14 }] })],
])("%s, 150 ms away, is predicted to within 5 cm, across borders too", async (_, moves, space) => {
  const { sim, client, me, frames } = await play(moves, space());
  const random = seededRandom(1);
  const corrections: number[] = [];
  const truth: { x: number; y: number; z: number }[] = [];
  const shown: typeof truth = [];
  let heard = 0;
  const note = () => {
    if (client.stats.framesReceived > heard) corrections.push(client.stats.correctionMetres);
    heard = client.stats.framesReceived;
    if (shown.length % 3 === 0) truth.push(...sim.entities("hero"));
    shown.push({ x: me.x, y: me.y, z: me.z });
  };
  for (let turn = 0; turn < 90; turn++) {
    const angle = random() * 2 * Math.PI;
    const [x, y] = random() < 0.15 ? [0, 0] : [Math.cos(angle), Math.sin(angle)];
    me.move(me.input.includes("yaw") ? { forward: 1, yaw: x, pitch: y } : { x, y });
    await frames(1 + Math.floor(random() * 60), note);
  }
  expect(sim.counters.handoffs).toBeGreaterThan(3);
  expect(corrections.filter((metres) => metres >= 0.05).length / corrections.length).toBeLessThan(0.01);
  // Apart from the client's own account: what was drawn lies along the path that the server then took.
  const astray = shown
    .slice(0, -30)
    .filter(({ x, y, z }, frame) =>
      truth.slice(frame / 3, frame / 3 + 10).every((at) => Math.hypot(at.x - x, at.y - y, at.z - z) > 0.6),
    );
  expect(astray.length / shown.length).toBeLessThan(0.01);
  expect(client.stats.roundTripMs).toBeCloseTo(150, -2);
});

test("the player's own movement shows on the next frame, whenever it begins, and stays smooth", async () => {
  const { me, frames } = await play(walk({ speed: 6 }), {});
  for (let attempt = 0; attempt < 12; attempt++) {
    let { x } = me;
    me.move({ x: 1, y: 0 });
    await frames(40 + attempt, () => {
      expect(me.x - x).toBeGreaterThan(0.04);
      expect(me.x - x).toBeLessThan(0.17);
      x = me.x;
    });
    me.move({ x: 0, y: 0 });
    await frames(150);
    expect(me.x).toBeCloseTo(me.latest.x, 5);
  }
});

test("without prediction, it shows after the round trip", async () => {
  const { me, frames } = await play(walk({ speed: 6 }), {}, FAR_AWAY, false);
  me.move({ x: 1, y: 0 });
  await frames(9, () => expect(me.x).toBe(0));
  await frames(30);
  expect(me.x).toBeGreaterThan(0);
});

test("a teleport is a snap, and a wrong guess is smoothed away", async () => {
  const zones = [
    { name: "vault", shape: { kind: "circle", x: 20, y: -15, radius: 3 }, properties: { guard: "nobody" } },
  ];
  const { me, frames } = await play(walk({ speed: 6 }), { zones });
  const seen = new Set<number>();
  me.actions.leap();
  await frames(40, () => seen.add(me.x));
  expect([...seen]).toEqual([0, 15]);

  let [{ x }, farthest] = [me, 0];
  const step = () => {
    // The refusal takes back the whole lead of about 1.4 m.
    expect(Math.abs(me.x - x)).toBeLessThan(0.3);
    [x, farthest] = [me.x, Math.max(farthest, me.x)];
  };
  me.move({ x: 1, y: 0 });
  await frames(60, step);
  me.move({ x: 0, y: 0 });
  await frames(150, step);
  expect([farthest > 17.5, me.x < 17]).toEqual([true, true]);
});

test("a pose that a gateway has only guessed, during a slow handoff, is not built upon", async () => {
  const reached = new Set<number>();
  const weave = movement({
    input: { x: t.f32() },
    step(body, { x }) {
      body.x += x * (0.3 + 0.1 * Math.sin(body.x));
      reached.add(body.x);
    },
  });
  const { sim, me, frames } = await play(weave, {}, { workers: 3 });
  sim.cluster.network.lags.add((from, to) => (from !== to && !isGateway(from) && !isGateway(to) ? 150 : 0));
  me.move({ x: 1 });
  await frames(60);
  const bases: number[] = [];
  const { reconcile } = Prediction.prototype;
  const spy = vi.spyOn(Prediction.prototype, "reconcile").mockImplementation(function (this: Prediction, ...given) {
    bases.push(given[0].x);
    reconcile.apply(this, given);
  });
  const owners = new Set<number>();
  await frames(2500, () => void owners.add(sim.entities("hero")[0]?.worker ?? -1));
  spy.mockRestore();
  expect(bases.length).toBeGreaterThan(100);
  expect(owners.size).toBeGreaterThan(2);
  expect(bases.filter((x) => !reached.has(x))).toEqual([]);
});

test("a rider is shown where its vehicle is shown", async () => {
  const { client, me, frames } = await play(walk({ speed: 6 }), {});
  me.actions.mount();
  me.move({ x: 1, y: 0 });
  await frames(100);
  const horse = [...client.entities.values()].find(({ type }) => type === "horse")!;
  await frames(100, () => expect(Math.hypot(me.x - horse.x, me.y - horse.y)).toBeLessThan(0.05));
  expect(me.y).toBeGreaterThan(5);
});

test("with no word from the server, the player does not walk on for ever", async () => {
  const { sim, me, frames } = await play(walk({ speed: 6 }), {}, { ...FAR_AWAY, workers: 1 });
  me.move({ x: 1, y: 0 });
  await frames(30);
  sim.crashWorker(0);
  await frames(400);
  expect(me.x - me.latest.x).toBeLessThan(10);
});

test.each([0, 20, 60])(
  "others are shown as far in the past as %i ms of jitter needs, and never stall",
  async (jitterMs) => {
    const { sim, client, frames } = await play(walk({ speed: 6 }), { viewRadius: 200 }, { roundTripMs: 150, jitterMs });
    const { me: walker } = await sim.connect();
    walker.move({ x: 1, y: 0 });
    await frames(400);
    const other = client.entities.get(walker.id)!;
    let [{ x }, stalls] = [other, 0];
    await frames(600, () => {
      if (Math.abs(other.x - x - 6 * FRAME_SECONDS) > 0.02) stalls++;
      x = other.x;
    });
    expect(stalls).toBeLessThan(6);
    expect(client.stats.delayMs).toBeGreaterThan(60 + jitterMs / 2);
    expect(client.stats.delayMs).toBeLessThan(75 + 2 * jitterMs);
  },
);

test.each([
  ["early", 15, 1],
  ["late", -15, 1],
  ["ten times too fast", 0, 10],
])("a client that sends its inputs %s gains no speed", async (_, skew, perTick) => {
  const { sim } = await play(walk({ speed: 6 }), {}, { workers: 3 });
  const line = sim.cluster.openRaw();
  line.send(JSON.stringify({ protocol: 2 }));
  await sim.until(() => line.received.length > 1);
  const { id } = JSON.parse(line.received[0] as string);
  const out = new Writer();
  for (let number = 1; number <= 100 * perTick; number++) {
    for (const part of [number, Math.floor(sim.time * 20) + skew + (number % perTick), 0]) out.uint(part);
    for (const part of [number, 0]) out.f32(part);
    line.send(out.take());
    await sim.advance(0.05 / perTick);
  }
  const { x } = sim.entities("hero").find((hero) => hero.id === id)!;
  expect([x <= 6 * 5 + 1e-6, x > 6 * 4, line.closes]).toEqual([true, true, []]);
});

/** Zigzags, and gives the worst correction and the longest that the server took to follow a turn. */
async function zigzag({ sim, client, me, frames }: Awaited<ReturnType<typeof play>>, turns: number) {
  let [worst, slowest, late] = [0, 0, 0];
  const stop = client.onFrame(() => (worst = Math.max(worst, client.stats.correctionMetres)));
  for (let turn = 0; turn < turns; turn++) {
    const [way, start] = [turn % 2 ? 1 : -1, sim.time];
    let [before, followed] = [me.latest.x, false];
    me.move({ x: way, y: 0 });
    while (!followed && sim.time - start < 5) {
      await frames(1);
      [followed, before] = [(me.latest.x - before) * way > 0, me.latest.x];
    }
    slowest = Math.max(slowest, sim.time - start);
    const shown = me.x;
    await frames(10);
    if ((me.x - shown) * way < 0.8) late++;
  }
  stop();
  return { worst, slowest, late };
}

test.each([1500, 4000])("two seconds after a stall of %i ms, play is as prompt and as exact as before", async (ms) => {
  const playing = await play(walk({ speed: 6 }), {}, { ...FAR_AWAY, workers: 1 });
  const stall = vi.spyOn(SimulatedWebSocket.prototype, "send");
  await zigzag(playing, 4);
  (stall.mock.contexts[0] as SimulatedWebSocket).stall(ms);
  stall.mockRestore();
  playing.me.move({ x: 0, y: 1 });
  await playing.frames((ms + 2000) / 16);
  const { worst, slowest, late } = await zigzag(playing, 6);
  expect([worst < 0.05, slowest < 0.4, late]).toEqual([true, true, 0]);
});

test.each([2, 120])("prediction holds at %i ticks a second", async (rate) => {
  const playing = await play(walk({ speed: 6 }), { unit: 256 }, { ...FAR_AWAY, workers: 1 }, true, rate);
  await playing.frames(200);
  const { worst, late } = await zigzag(playing, 6);
  expect([worst < 0.05, late]).toEqual([true, 0]);
});

test.each([5, 60])("a player can steer soon after the server's clock is set back by %i s", (seconds) => {
  const [clock, commands] = [new Clock(20), new Commands()];
  const input = t.record({ x: t.f32() }).codec;
  const leads: number[] = [];
  for (let nowMs = 0; nowMs < 6000; nowMs += 50) {
    const tick = 10_000 + nowMs / 50 - (nowMs < 2000 ? 0 : seconds * 20);
    clock.heard(tick, nowMs);
    commands.move(input as never, { x: nowMs });
    const frame = commands.nextFrame(clock.commandTick(nowMs), nowMs);
    const from = frame && new Reader(frame);
    if (from) commands.confirm(from.uint());
    if (nowMs >= 4000) leads.push(from ? from.uint() - tick : Infinity);
  }
  expect(Math.max(...leads)).toBeLessThan(3);
});
