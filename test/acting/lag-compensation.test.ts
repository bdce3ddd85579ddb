import type { SimulateOptions } from "marchland/testing";
import { expect, test } from "vitest";
import { commandFrame, withLag } from "../support/decoder.ts";
import { Duel, type Duellist, FAR_AWAY, fireAt, type Hero } from "../support/duel.ts";

const AS_SEEN = { asSeen: true };
const share = (results: unknown[], wanted: unknown) =>
  results.filter((each) => each === wanted).length / results.length;

/** A shooter, and 12 m away a target that strafes about this y. */
async function face(options: SimulateOptions = FAR_AWAY, land = {}, y = 8) {
  const duel = new Duel(options, land);
  const [shooter, target] = [await duel.join(8, 8), await duel.join(20, y)];
  await duel.draw(2);
  duel.strafe(target, y);
  await duel.draw(1);
  return { duel, shooter, target };
}

async function volley(duel: Duel, count: number, fire: (shot: number) => void): Promise<unknown[]> {
  for (let shot = 0; shot < count; shot++) {
    fire(shot);
    await duel.draw(0.11);
  }
  await duel.draw(1);
  expect(duel.results).toHaveLength(count);
  return duel.results.splice(0);
}

test.each([1, 70])(
  "at 150 ms, with %i ms on the bus, true shots hit on another worker and others miss",
  async (delayMs) => {
    // The slow bus adds to the lag in both directions.
    const { duel, shooter, target } = await face(
      { ...FAR_AWAY, delayMs, workers: 9 },
      delayMs > 1 ? { rewindSeconds: 0.7 } : {},
    );
    expect(duel.onServer(shooter)!.worker).not.toBe(duel.onServer(target)!.worker);
    // The target's radius is 0.4 m.
    const hits = await volley(duel, 200, (shot) => fireAt(shooter, target, [0, 0.3, -0.3][shot % 3]));
    expect(share(hits, target.me.id)).toBeGreaterThanOrEqual(0.99);
    const misses = await volley(duel, 100, (shot) => fireAt(shooter, target, [0.5, -0.5, 1.5, -1.5][shot % 4]));
    expect(share(misses, null)).toBe(1);
  },
);

test("a request is compensated too, as is a client that does not draw", async () => {
  const { duel, target } = await face();
  const bot = await duel.sim.connect({ name: "8 12" });
  for (let shot = 0; shot < 5; shot++) {
    await duel.draw(0.3);
    const { x, y } = bot.entities.get(target.me.id)!;
    expect(await duel.sim.settle(bot.me.requests.aim({ x, y }))).toEqual({ hit: true });
  }
});

test("asSeen: false and rewindSeconds: 0 both turn it off", async () => {
  for (const [land, options] of [
    [{}, { asSeen: false }],
    [{ rewindSeconds: 0 }, {}],
  ]) {
    const { duel, shooter, target } = await face(FAR_AWAY, land);
    duel.onFire = (me, at) => me.ray(at, options)?.entity?.id ?? null;
    expect(share(await volley(duel, 20, () => fireAt(shooter, target)), null)).toBeGreaterThan(0.7);
  }
});

test("near and nearest find what was seen only when asked, and only in a player's own command", async () => {
  const { duel, shooter, target } = await face();
  const ticked: boolean[] = [];
  duel.onTick = (me) => void ticked.push(me.nearest("hero", 20, AS_SEEN)?.y === me.nearest("hero", 20)?.y);
  duel.onFire = (me, at) => {
    const apart = Math.hypot(at.x - me.x, at.y - me.y);
    const found = [me.near("hero", apart + 0.03, AS_SEEN)[0], me.nearest("hero", 20, AS_SEEN), me.ray(at)?.entity];
    const isRight = found.every((it) => it && Math.abs(it.y - at.y) < 0.03 && Math.abs(it.distance - apart) < 0.03);
    if (!isRight || me.nearest("hero", apart - 0.03, AS_SEEN)) return "wrong";
    return Math.abs(me.nearest("hero", 20)!.y - at.y) > 0.4 ? "differs" : "same";
  };
  const results = await volley(duel, 30, () => fireAt(shooter, target));
  expect(results).not.toContain("wrong");
  expect(share(results, "differs")).toBeGreaterThan(0.7);
  expect(new Set(ticked)).toEqual(new Set([true]));
});

test.each([true, false])("a projectile that leads its target as seen hits only with asSeen: %s", async (asSeen) => {
  const duel = new Duel();
  const [shooter, target] = [await duel.join(12, 8), await duel.join(18, -6)];
  await duel.draw(2);
  target.me.move({ y: 1 });
  await duel.draw(1);
  duel.onFire = (me, at) => me.spawn("bullet", { heading: Math.atan2(at.y - me.y, at.x - me.x), asSeen });
  await volley(duel, 25, () => {
    const { x, y, vy } = shooter.entities.get(target.me.id)!;
    let ahead = y;
    for (let round = 0; round < 4; round++) ahead = y + (vy * Math.hypot(x - 12, ahead - 8)) / 30;
    shooter.me.actions.fire({ x, y: ahead });
  });
  expect(duel.bulletHits).toEqual(asSeen ? Array(25).fill(target.me.id) : []);
});

test("shots hit while the shooter and the target are handed between workers", async () => {
  const duel = new Duel({ ...FAR_AWAY, workers: 9, delayMs: 10 });
  const [shooter, target] = [await duel.join(8, 2), await duel.join(20, 14)];
  const workers = [new Set(), new Set()];
  await duel.draw(2);
  duel.onFrame = () => {
    for (const { me } of [shooter, target]) if (Math.abs(me.x - 16) > 3) me.move({ x: Math.sign(16 - me.x) });
  };
  const hits = await volley(duel, 120, () => {
    for (const [index, each] of [shooter, target].entries()) workers[index]!.add(duel.onServer(each)?.worker);
    fireAt(shooter, target, 0.2);
  });
  for (const each of workers) expect([...each].filter((worker) => worker !== undefined).length).toBeGreaterThan(1);
  expect(share(hits, target.me.id)).toBe(1);
});

test.each([1, 2, 3])("shots hit while the regions move to a worker that has never seen them, seed %i", async (seed) => {
  const { duel, shooter, target } = await face({ ...FAR_AWAY, workers: 1, seed }, { rewindSeconds: 0.8 });
  const hits = await volley(duel, 20, (shot) => {
    if (shot === 0) duel.sim.addWorker();
    if (shot === 3) duel.sim.drainWorker(0);
    fireAt(shooter, target, shot % 2 ? 0.2 : -0.2);
  });
  expect([duel.onServer(shooter)!.worker, duel.onServer(target)!.worker]).toEqual([1, 1]);
  expect(share(hits, target.me.id)).toBe(1);
});

test.each<[string, (target: Duellist) => void]>([
  ["despawned", ({ me }) => me.actions.die()],
  ["teleported along the ray", ({ me }) => me.actions.leap({ x: 19, y: 8 })],
  ["teleported to another region", ({ me }) => me.actions.leap({ x: 14, y: 8 })],
])("a target that has %s since it was seen is not hit", async (what, flee) => {
  const duel = new Duel();
  const [shooter, target] = [await duel.join(8, 8), await duel.join(20, 8)];
  await duel.draw(2);
  duel.onFire = (me, at) => me.ray(at)?.entity?.id ?? me.nearest("hero", 20, AS_SEEN)?.id ?? null;
  flee(target);
  while (duel.onServer(target)?.x === 20) await duel.draw(0.01);
  expect(shooter.entities.get(target.me.id)!.x).toBe(20);
  expect(await volley(duel, 1, () => fireAt(shooter, target))).toEqual([null]);
  if (what !== "despawned") expect(await volley(duel, 1, () => fireAt(shooter, target))).toEqual([target.me.id]);
});

test.each([0, 1, 2, 3, 4, 5])("nor is one that teleported %i ticks after the regions began to move", async (ticks) => {
  const duel = new Duel({ workers: 1, delayMs: 10 }, { rewindSeconds: 1 });
  const [shooter, target] = [await duel.join(8, 8), await duel.join(20, 8)];
  await duel.draw(2);
  duel.sim.addWorker();
  // The shooter draws no more, so it goes on seeing the target at its old place.
  await duel.sim.advance(0.2);
  duel.sim.drainWorker(0);
  await duel.sim.advance(ticks / 20);
  target.me.actions.leap({ x: 19, y: 8 });
  await duel.sim.until(() => shooter.entities.get(target.me.id)!.latest.x === 19 && duel.onServer(shooter)?.worker);
  expect(await volley(duel, 1, () => fireAt(shooter, target))).toEqual([null]);
});

/** How many seconds older than the usual query's the rewound target is. It runs straight at 5 m/s. */
const gainSeconds = (me: Hero) => (me.nearest("hero", 20)!.y - me.nearest("hero", 20, AS_SEEN)!.y) / 5;

test.each([undefined, 0.15])("a client that lies gains at most a rewindSeconds of %s", async (rewindSeconds) => {
  const duel = new Duel({ workers: 3 }, { rewindSeconds });
  const target = await duel.join(20, -4);
  const liar = duel.sim.cluster.openRaw();
  liar.send('{"protocol":2,"name":"12 8"}');
  await duel.draw(2);
  target.me.move({ y: 1 });
  await duel.draw(1.5);
  duel.onFire = gainSeconds;
  const fire = [1, ...Array(16).fill(0)];
  let number = 0;
  const send = async (ticksLate: number, lagTicks: number) => {
    const frame = commandFrame(++number, Math.floor(duel.sim.time * 20) - ticksLate, fire);
    liar.send(withLag(lagTicks, frame));
    await duel.sim.until(() => duel.results.length === number);
    return duel.results.at(-1) as number;
  };
  const most = rewindSeconds ?? 0.4;
  expect(await send(0, 2 ** 45)).toBeCloseTo(most, 5);
  expect(await send(1000, 0)).toBeCloseTo(most, 5);
  // A command that waits in the region, and one that is held up on its way.
  expect(await send(-15, 20)).toBeCloseTo(most, 5);
  liar.stall(600);
  expect(await send(0, 0)).toBeCloseTo(most, 5);
  // Once it has seen the present, it cannot go back for a better moment.
  expect(await send(0, 0)).toBeCloseTo(0, 5);
  expect(await send(0, 8)).toBeLessThan(0.11);
});

test("an action that the default rate has delayed gets no more than the limit", async () => {
  const duel = new Duel({ workers: 3 });
  const [shooter, target] = [await duel.join(12, 8), await duel.join(20, -8)];
  await duel.draw(2);
  target.me.move({ y: 1 });
  await duel.draw(1);
  duel.onFire = gainSeconds;
  for (let count = 0; count < 200; count++) shooter.me.actions.wait();
  const firedAt = duel.sim.time;
  fireAt(shooter, target);
  await duel.sim.until(() => duel.results.length > 0);
  expect(duel.sim.time - firedAt).toBeGreaterThan(0.6);
  expect(duel.sim.counters.actions_delayed).toBeGreaterThan(0);
  expect(duel.results[0]).toBeCloseTo(0.4, 5);
});

test("bad options are errors", async () => {
  for (const rewindSeconds of [-1, 2, Number.NaN])
    expect(() => new Duel({}, { rewindSeconds })).toThrow(/rewindSeconds/);
  const duel = new Duel({});
  const shooter = await duel.join(8, 8);
  const mistakes: [(me: Hero) => unknown, RegExp][] = [
    [(me) => me.near("hero", 5, { asseen: true } as never), /has no "asseen"/],
    [(me) => me.nearest("hero", 5, { asSeen: 1 } as never), /asSeen must be true or false/],
    [(me) => me.ray(me, { asSeen: "no" } as never), /asSeen must be true or false/],
    [(me) => me.spawn("crate", AS_SEEN), /only a projectile/],
  ];
  for (const [mistake, message] of mistakes) {
    duel.onFire = mistake;
    expect(String(await volley(duel, 1, () => shooter.me.actions.fire({ x: 0, y: 0 })))).toMatch(message);
  }
});
