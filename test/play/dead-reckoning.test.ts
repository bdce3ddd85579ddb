import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { type SimulateOptions, simulate } from "marchland/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { seededRandom } from "../../src/base/random.ts";
import { Commands } from "../../src/client/commands.ts";
import { wrap } from "../../src/geometry/rotation.ts";
import { Clock } from "../../src/protocol/wire/playback/clock.ts";
import { SimulatedWebSocket } from "../../src/testing/simulator/websocket.ts";

const FRAME_SECONDS = 0.016;
const SPEED = 5;
const AXES = ["x", "y", "z"] as const;
type Place = Record<(typeof AXES)[number], number>;

const distance = (a: Place, b: Place) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const toward = (angle: number, part = 1) => ({ x: part * Math.cos(angle), y: part * Math.sin(angle) });

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { waves: t.u32() },
      movement: walk({ speed: SPEED }),
      actions: { wave: {}, leap: {}, drift: {}, ponder: {} },
    }),
  },
});

/** A watcher who draws, and walkers who do not, so that each of those is told its own exact pose in every tick. */
async function meet(count: number, options: SimulateOptions = {}, origin = 0, zones: object[] = [], hilly = true) {
  const terrain = hilly ? (x: number, y: number) => 3 * Math.sin(x / 30) * Math.cos(y / 40) : undefined;
  const bounds = { minX: origin - 200, minY: -200, maxX: origin + 200, maxY: 200 };
  const setup = defineSetup(game, { spaces: { land: { unit: 32, viewRadius: 300, terrain, bounds, zones } } });
  const hero = setup.entity("hero", {
    actions: {
      wave: (me) => void me.state.waves++,
      leap: (me) => me.travel({ x: me.x, y: -me.y / 2 }),
      ponder: () => {},
      drift: (me) => me.move({ x: 0, y: 1 }),
    },
  });
  const world = setup.world({
    entities: [hero],
    join: (_, enter) => enter("hero", { at: { space: "land", x: origin + 20, y: 20 } }),
  });
  const sim = simulate(world, options);
  const sends = vi.spyOn(SimulatedWebSocket.prototype, "send");
  const shownTick = vi.spyOn(Clock.prototype, "shownTick");
  onTestFinished(() => void vi.restoreAllMocks());
  const watcher = await sim.connect();
  const line = sends.mock.contexts[0] as SimulatedWebSocket;
  const walkers = [];
  for (let index = 0; index < count; index++) {
    const client = await sim.connect();
    const path: { tick: number; heading: number; x: number; y: number; z: number }[] = [];
    client.onFrame((tick) => path.push({ tick, ...client.me.latest }));
    const at = (tick: number) => path.findLast((pose) => pose.tick <= tick)!;
    walkers.push({ me: client.me, at, shown: () => watcher.entities.get(client.me.id)! });
  }
  /** Gives how many frames the watcher got in a second. */
  const draw = async (seconds: number, each = (_tick: number): unknown => {}) => {
    const before = watcher.stats.framesReceived;
    for (let frame = 0; frame < seconds / FRAME_SECONDS; frame++) {
      await sim.advance(FRAME_SECONDS);
      watcher.update();
      each(shownTick.mock.results.at(-1)!.value);
    }
    return (watcher.stats.framesReceived - before) / seconds;
  };
  await draw(2);
  return { sim, watcher, line, walkers, draw };
}

test.each([
  [1, 0],
  [2, -7e6],
])(
  "G3, G8: seed %i, at %i m: whatever others do, they are drawn within 2 cm, and end up exact",
  async (seed, origin) => {
    const { sim, walkers, draw } = await meet(4, { seed, workers: 3, roundTripMs: 150 }, origin);
    const random = seededRandom(seed);
    const drawn: { tick: number; walker: (typeof walkers)[number]; pose: Place & { heading: number } }[] = [];
    const rates: number[] = [];
    for (let turn = 0; turn < 40; turn++) {
      const { me } = walkers[turn % walkers.length]!;
      const [angle, kind] = [random() * 2 * Math.PI, random()];
      me.move(toward(angle, kind < 0.15 ? 0 : kind < 0.3 ? 0.003 : 1));
      if (kind > 0.9) me.actions.leap();
      const rate = await draw(0.3 + random(), (tick) => {
        if (kind > 0.75) me.move(toward(angle + tick / 10));
        else if (kind > 0.6) me.move(toward(angle, tick % 7 < 3 ? 0 : 1));
        for (const walker of walkers) drawn.push({ tick, walker, pose: { ...walker.shown() } });
      });
      if (kind <= 0.6) rates.push(rate);
    }
    for (const { me } of walkers) me.move({ x: 0, y: 0 });
    await draw(1);

    const wrong = drawn.filter(({ tick, walker, pose }) => {
      const [from, to] = [walker.at(tick), walker.at(tick + 1)];
      // A teleport is a snap, and the step after it may be one too.
      if (distance(walker.at(tick - 1), from) > SPEED / 10) return distance(pose, from) > SPEED / 20 + 0.02;
      // An entity that has waited for its region makes up its steps, and drops to the ground. That is no teleport.
      const part = distance(from, { ...to, z: from.z }) > SPEED / 6 ? 0 : tick % 1;
      const [x, y, z] = AXES.map((axis) => from[axis] + (to[axis] - from[axis]) * part) as [number, number, number];
      const heading = from.heading + wrap(to.heading - from.heading) * (tick % 1);
      return distance(pose, { x, y, z }) > 0.02 || (part > 0 && Math.abs(wrap(pose.heading - heading)) > 0.01);
    });
    expect(wrong.map(({ tick, pose }) => ({ tick, ...pose })).slice(0, 3)).toEqual([]);
    expect(sim.counters.handoffs).toBeGreaterThan(8);
    expect(rates.reduce((sum, rate) => sum + rate) / rates.length).toBeLessThan(10);
    for (const { me, shown } of walkers) expect(distance(shown(), me.latest)).toBeLessThan(0.001);
    expect(await draw(2)).toBe(0);
  },
);

const glade = {
  name: "glade",
  shape: { kind: "circle", x: 0, y: 0, radius: 5 },
  features: { ambientLight: { color: [0, 1, 0] } },
};

test.each([[[]], [[glade]]])(
  "steady walkers cost a frame in four ticks, and a change of state does not wait for one: %#",
  async (zones) => {
    const { sim, walkers, draw } = await meet(3, {}, 0, zones);
    for (const [index, { me }] of walkers.entries()) me.move(toward(index));
    await draw(1);
    expect(await draw(4)).toBeCloseTo(5, 0);
    const [{ me, shown }] = walkers as [(typeof walkers)[number]];
    for (let waves = 1; waves <= 8; waves++) {
      me.actions.wave();
      await sim.until(() => me.state.waves === waves);
      await draw(FRAME_SECONDS);
      expect(shown().state.waves).toBe(waves);
      await draw(0.03 * waves);
    }
  },
);

test.each([1, 3])("G3: a crossing costs its walker no frame, with %i workers", async (workers) => {
  const { sim, watcher, draw } = await meet(0, { workers }, 0, [], false);
  watcher.me.move(toward(3.9));
  await draw(1);
  expect(await draw(30)).toBeCloseTo(5, 1);
  expect(sim.counters.handoffs).toBeGreaterThan(4);
});

test("G8: a stop between key ticks leaves the own pose exact, and another's even if it has only crept", async () => {
  const { sim, watcher, walkers, draw } = await meet(1);
  const [{ me, shown }] = walkers as [(typeof walkers)[number]];
  for (let phase = 0; phase < 4; phase++) {
    watcher.me.move(toward(phase));
    me.move(toward(phase, 0.001));
    await draw(1.5 + phase / 20);
    for (const each of [watcher.me, me]) each.move({ x: 0, y: 0 });
    await draw(0.5);
    expect(distance(watcher.me.latest, sim.entities("hero").find(({ id }) => id === watcher.me.id)!)).toBe(0);
    expect(distance(shown(), me.latest)).toBeLessThan(0.001);
  }
});

test("a player whom a guard stops is told so in that tick", async () => {
  const vault = { name: "vault", shape: { kind: "circle", x: 31, y: 20, radius: 1 }, properties: { guard: "nobody" } };
  const { sim, watcher, draw } = await meet(0, {}, 0, [vault]);
  for (let phase = 0; phase < 4; phase++) {
    let [x, stoppedAt] = [0, 0];
    watcher.me.move({ x: 1, y: 0 });
    await draw(1);
    await draw(2, () => {
      const [hero] = sim.entities("hero");
      if (hero!.x !== x) [x, stoppedAt] = [hero!.x, sim.time];
      if (sim.time - stoppedAt > 0.07) expect(watcher.me.latest.x).toBe(x);
    });
    expect(x).toBeCloseTo(30, 0);
    watcher.me.move({ x: -1, y: 0 });
    await draw(2 + phase / 20);
  }
});

test("a command that changes nothing is confirmed by the next key tick, and costs no frame of its own", async () => {
  const { watcher, walkers, draw } = await meet(1);
  const confirm = vi.spyOn(Commands.prototype, "confirm");
  for (let number = 1; number <= 4; number++) {
    watcher.me.actions.ponder();
    await draw(0.3 + number / 20);
    expect(confirm.mock.calls.at(-1)).toEqual([number]);
  }
  walkers[0]!.me.move(toward(1));
  await draw(1);
  expect(await draw(2, () => watcher.me.actions.ponder())).toBeLessThan(6.5);
});

test("a game that listens for frames gets every one, for as long as it listens", async () => {
  const { watcher, walkers, draw } = await meet(1);
  walkers[0]!.me.move(toward(1));
  const stop = watcher.onFrame(() => {});
  await draw(0.5);
  expect(await draw(2)).toBeCloseTo(20, 0);
  stop();
  await draw(0.5);
  expect(await draw(2)).toBeCloseTo(5, 0);
});

test("a player who is moved in a way that its client cannot foresee gets every frame, and is drawn evenly", async () => {
  const { watcher, draw } = await meet(0, { roundTripMs: 100 });
  const { me } = watcher;
  me.actions.drift();
  await draw(1);
  let { y } = me;
  const rate = await draw(3, () => {
    expect(me.y - y).toBeGreaterThan(0.35 * SPEED * FRAME_SECONDS);
    expect(me.y - y).toBeLessThan(1.8 * SPEED * FRAME_SECONDS);
    y = me.y;
  });
  expect(rate).toBeCloseTo(20, 0);
  me.move({ x: 1, y: 0 });
  await draw(2);
  expect(await draw(3)).toBeLessThan(9);
});

test("while its frames are held up, a client carries others on for four ticks at most", async () => {
  const { line, walkers, draw } = await meet(1);
  const [{ me, shown }] = walkers as [(typeof walkers)[number]];
  me.move({ x: 1, y: 0 });
  await draw(1);
  const { x } = me.latest;
  line.stall(2000);
  await draw(1.5);
  expect(shown().x - x).toBeLessThan((4 * SPEED) / 20 + 0.02);
  me.move({ x: 0, y: 0 });
  await draw(3);
  expect(distance(shown(), me.latest)).toBeLessThan(0.001);
});

test.each(["a broken connection", "a stalled worker"])(
  "after %s, a steady walker is not seen to go back",
  async (fault) => {
    const { sim, watcher, walkers, draw } = await meet(1);
    const [{ me, shown }] = walkers as [(typeof walkers)[number]];
    me.move({ x: 1, y: 0 });
    for (let phase = 0; phase < 4; phase++) {
      await draw(2 + phase / 20);
      let { x } = shown();
      if (fault === "a stalled worker") sim.pauseWorker(0, 0.4);
      else sim.breakConnection(watcher);
      await draw(1.5, () => {
        expect(shown().x - x).toBeGreaterThan(-0.02);
        x = shown().x;
      });
    }
  },
);

test("a frame that is only for others leaves the own pose out, and the prediction stays exact", async () => {
  const { watcher, walkers, draw } = await meet(1, { roundTripMs: 100 }, 0, [], false);
  watcher.me.move({ x: 1, y: 0 });
  await draw(2);
  const [poses, strides] = [new Set<number>(), [] as number[]];
  let lastX = watcher.me.x;
  const frames = await draw(3, (tick) => {
    walkers[0]!.me.move(toward(tick));
    poses.add(watcher.me.latest.x);
    strides.push(watcher.me.x - lastX);
    lastX = watcher.me.x;
    expect(watcher.stats.correctionMetres).toBeLessThan(0.001);
  });
  expect(frames).toBeGreaterThan(15);
  expect(poses.size / 3).toBeLessThan(7);
  for (const stride of strides) expect(stride).toBeCloseTo(SPEED * FRAME_SECONDS, 1);
  watcher.me.move({ x: 0, y: 0 });
  await draw(1);
  expect(distance(watcher.me, watcher.me.latest)).toBeLessThan(0.001);
});
