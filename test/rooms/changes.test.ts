import { expect, test } from "vitest";
import { type Rooms, type Walker, Wilds } from "../support/wilds.ts";
import { withholdCommits } from "../support/withholding.ts";

/** Only the room at the origin has anything. */
function den(fill: NonNullable<Rooms["generate"]>, more: Rooms = {}): Rooms {
  return { generate: (room) => (room.x === 0 && room.y === 0 ? fill(room) : undefined), ...more };
}
const quarry = (ore: number, regrow?: number): Rooms => den((room) => room.spawn("rock", { state: { ore }, regrow }));
const lair = (regrow?: number): Rooms => den((room) => room.spawn("wolf", { at: { x: 8, y: 8 }, regrow }));
const ores = ({ sim }: Wilds): number[] =>
  sim
    .entities("rock")
    .map(({ state }) => state.ore)
    .sort();
const mine = (wilds: Wilds, player: Walker) =>
  wilds.run(player, (me) => me.send(me.nearest("rock", 16)!.id, "mine", { by: me.id }));

test("rooms go after the grace time, a few each tick, and leave nothing in the store", async () => {
  const generate: Rooms["generate"] = (room) => {
    room.spawn("rock");
    room.spawn("wolf");
  };
  const wilds = new Wilds({ size: 4, grace: 20, generate }, { space: { unit: 256, viewRadius: 32 } });
  const player = await wilds.connect();
  await wilds.goTo(player, 32, 32);
  await wilds.sim.advance(30);
  expect([wilds.sim.rooms().length, wilds.sim.entities("rock").length]).toEqual([17 * 17, 17 * 17]);
  player.close();
  await wilds.sim.advance(18);
  const counts = [wilds.sim.rooms().length];
  while (counts.length < 200) counts.push(await wilds.sim.advance(0.05).then(() => wilds.sim.rooms().length));
  expect([counts[0], counts.at(-1), wilds.sim.entities()]).toEqual([17 * 17, 0, []]);
  expect(Math.max(...counts.slice(1).map((count, index) => counts[index]! - count))).toBeLessThanOrEqual(8);

  await wilds.sim.advance(120);
  const keys = Array.from(wilds.sim.cluster.storage.rows.rows(), ({ key }) => key.replace(/[/].*/, ""));
  expect(keys.sort()).toEqual(["entity", "epochs", "members", "populated", "user", "world"]);
  await wilds.connect();
  expect(wilds.sim.rooms().length).toBe(17 * 17);
});

test("a mined rock stays mined and a dropped item stays put, through clean-up and a restart", async () => {
  const wilds = new Wilds(quarry(3));
  const player = await wilds.connect();
  await wilds.goAwayAndBack(player);
  expect([ores(wilds), wilds.stored]).toEqual([[3], []]);
  await mine(wilds, player);
  await wilds.run(player, (me) => me.spawn("rock", { at: { x: 20, y: 20 }, state: { ore: 9 } }));
  await wilds.goAwayAndBack(player);
  expect(ores(wilds)).toEqual([2, 9]);

  const next = await wilds.restart(quarry(3), { space: { unit: 48 } });
  const again = await next.connect();
  expect(ores(next)).toEqual([2, 9]);
  await mine(next, again);
  await mine(next, again);
  await next.goAwayAndBack(again);
  expect([ores(next), again.me.state.ore]).toEqual([[9], 3]);
});

test("a change can expire, whether its room is live or not, and then costs nothing", async () => {
  const wilds = new Wilds(quarry(1, 15));
  const player = await wilds.connect();
  await mine(wilds, player);
  await wilds.sim.advance(12);
  expect([ores(wilds), wilds.stored]).toEqual([[], ["slot/wilds@0,0,0/rock/0"]]);
  await wilds.sim.advance(4);
  expect([ores(wilds), wilds.stored]).toEqual([[1], []]);
  await mine(wilds, player);
  await wilds.goAwayAndBack(player);
  expect([ores(wilds), wilds.stored, player.me.state.ore]).toEqual([[1], [], 2]);
});

test("G6: an untouched rock takes a durable message", async () => {
  const wilds = new Wilds(quarry(1));
  const player = await wilds.connect();
  await wilds.run(player, (me) => me.send(me.nearest("rock", 16)!.id, "add", { ore: 4 }));
  await wilds.goAwayAndBack(player);
  expect(ores(wilds)).toEqual([5]);
});

test.each([
  ["within its region", 256],
  ["over borders", 32],
])(
  "a creature that has wandered off %s is not doubled when its room wakes, and is home once it is forgotten",
  async (_, unit) => {
    const wilds = new Wilds(lair(), { space: { unit } });
    const ann = await wilds.connect("ann");
    const wolves = () => wilds.sim.entities("wolf").map(({ x }) => Math.floor(x / 16));
    const chase = (x: number) =>
      wilds.run(ann, (me) => {
        me.send(me.nearest("wolf", 16)!.id, "chase", { x });
      });
    ann.me.move({ x: 0.5, y: 0 });
    await chase(1);
    await wilds.sim.advance(12);
    ann.me.move({ x: 0, y: 0 });
    await chase(0);
    await wilds.sim.advance(20);
    expect(wilds.sim.rooms().some(({ x }) => x === 0)).toBe(false);
    const bob = await wilds.connect("bob");
    expect(wolves()).toEqual([8]);

    ann.close();
    await wilds.goAwayAndBack(bob);
    expect([wolves(), wilds.stored]).toEqual([[0], []]);
  },
);

test("a creature that is killed far from home stays dead until it regrows", async () => {
  const wilds = new Wilds(lair(60));
  const player = await wilds.connect();
  const wolf = wilds.sim.entities("wolf")[0]!.id;
  player.me.move({ x: 0.5, y: 0 });
  await wilds.run(player, (me) => me.send(wolf, "chase", { x: 1 }));
  await wilds.sim.advance(5);
  player.me.move({ x: 0, y: 0 });
  await wilds.run(player, (me) => me.send(wolf, "kill"));
  await wilds.goTo(player, 0, 0);
  await wilds.sim.advance(50);
  expect(wilds.sim.entities("wolf")).toEqual([]);
  await wilds.sim.advance(10);
  expect(wilds.sim.entities("wolf")).toHaveLength(1);
});

test("a creature regrows although its room asked about it while the clock was far behind", async () => {
  const wilds = new Wilds(lair(20));
  const { sim } = wilds;
  const player = await wilds.connect();
  const wolf = sim.entities("wolf")[0]!.id;
  const setClocks = (ms: number) => {
    for (const worker of sim.cluster.workers) worker.skewMs = ms;
  };
  const { release } = withholdCommits(sim.cluster);
  await wilds.run(player, (me) => me.send(wolf, "kill"));
  await sim.until(() => sim.entities("wolf").length === 0);
  setClocks(-3_600_000);
  release();
  await sim.advance(5);
  setClocks(0);
  await sim.advance(25);
  expect(sim.entities("wolf")).toHaveLength(1);
});

test("a creature that is killed at home stays dead, even if its room wakes before the store has heard", async () => {
  const wilds = new Wilds(lair(), { space: { unit: 256 } });
  const player = await wilds.connect();
  const wolf = wilds.sim.entities("wolf")[0]!.id;
  const { release } = withholdCommits(wilds.sim.cluster);
  await wilds.run(player, (me) => me.send(wolf, "kill"));
  await wilds.goTo(player, 8, 8);
  await wilds.sim.until(() => !wilds.sim.rooms().some(({ x, y }) => x === 0 && y === 0), 20);
  await wilds.goTo(player, 0, 0);
  expect(wilds.sim.entities("wolf")).toEqual([]);
  release();
  await wilds.goAwayAndBack(player);
  expect(wilds.sim.entities("wolf")).toEqual([]);
});

test("G3: generated entities go with their region to another worker, and stay the same entities", async () => {
  const wilds = new Wilds(quarry(1), { workers: 2 });
  const player = await wilds.connect();
  const [{ id, worker }] = wilds.sim.entities("rock") as [ReturnType<Wilds["sim"]["entities"]>[number]];
  let removals = 0;
  player.each("rock", () => () => removals++);
  wilds.sim.drainWorker(worker);
  await wilds.sim.advance(15);
  expect([wilds.sim.entities("rock").map((rock) => rock.id), removals, wilds.stored]).toEqual([[id], 0, []]);
});

test("an entity that wakes rooms makes them as it goes, with no player near, also after a restart", async () => {
  const wilds = new Wilds({});
  const player = await wilds.connect();
  await wilds.run(player, (me) => me.spawn("caravan"));
  player.close();
  await wilds.sim.advance(40);
  const next = await wilds.restart({});
  await next.sim.advance(41);
  const column = Math.floor(next.sim.entities("caravan")[0]!.x / 16);
  const columns = next.sim.rooms().map(({ x }) => x - column);
  expect([column > 45, Math.max(...columns), Math.min(...columns) > -7]).toEqual([true, 1, true]);
});

test("a new seed is refused under stored changes, and taken without", async () => {
  const wilds = new Wilds(quarry(1));
  await wilds.connect();
  const second = await wilds.restart({ ...quarry(1), seed: "second" });
  await mine(second, await second.connect());
  const third = second.restart({ ...quarry(1), seed: "third" });
  await expect(third.then((next) => next.connect())).rejects.toThrow(
    /"wilds" has stored changes to its rooms, which were made with the seed "second" .* now it has the seed "third"/,
  );
});

test("an instance has changes of its own, which go when it closes", async () => {
  const wilds = new Wilds(quarry(2), { space: { instance: true, closeAfterSeconds: 0 } });
  const [ann, bob] = [await wilds.connect("ann"), await wilds.connect("bob")];
  for (const player of [ann, bob]) await wilds.goTo(player, 0, 0);
  await mine(wilds, ann);
  expect(ores(wilds)).toEqual([1, 2]);
  for (const player of [ann, bob]) await wilds.run(player, (me) => me.travel("inn"));
  await wilds.sim.advance(60);
  expect([wilds.stored, wilds.sim.rooms()]).toEqual([[], []]);
});
