import { expect, test } from "vitest";
import { Yard } from "../support/yard.ts";

/** A large region with three small ones along its east side, one at its corner, and a gap. */
const regions = [
  { name: "Large", x: 0, y: 0, size: 64 },
  { name: "South", x: 64, y: 0 },
  { name: "Middle", x: 64, y: 16, size: 32, landing: { x: 3, y: 4 } },
  { name: "Corner", x: 64, y: 64 },
  { name: "North", x: 48, y: 64 },
  { name: "Island", x: 160, y: 160, size: 48 },
];

test.each([
  ["South", 8, 16],
  ["Middle", 20, 32],
  ["Middle", 47, 32],
])(
  "G3: a walker crosses into %s at y = %i and back, is seen all the way, and is told each size",
  async (name, y, size) => {
    const yard = new Yard({ land: { regions } });
    const [walker, watcher] = [await yard.connect("ann"), await yard.connect("bob")];
    await yard.run(walker, (me) => me.travel({ x: 56, y }));
    await yard.run(watcher, (me) => me.travel({ x: 66, y }));
    const told: string[] = [];
    walker.onRegion((region) => told.push(`${region.name} ${region.size}`));
    let removals = 0;
    watcher.each("hero", () => () => removals++);
    expect(await yard.run(walker, (me) => me.travel({ x: 61, y }) ?? me.space.grid.regionAt(66, y)?.name)).toBe(name);
    expect(await yard.run(walker, (me) => me.nearest("hero", 8)?.id)).toBe(watcher.me.id);
    expect(await yard.run(watcher, (me) => me.nearest("hero", 8)?.id)).toBe(walker.me.id);
    await yard.walk(walker, 72);
    await yard.walk(walker, 56);
    expect(told).toEqual(["Large 64", `${name} ${size}`, "Large 64"]);
    expect([removals, watcher.entities.has(walker.me.id)]).toEqual([0, true]);
  },
);

test("a query sees across a corner, and a walker gets there by way of the neighbour", async () => {
  const yard = new Yard({ land: { regions } });
  const [walker, watcher] = [await yard.connect("ann"), await yard.connect("bob")];
  await yard.run(walker, (me) => me.travel({ x: 62, y: 62 }));
  await yard.run(watcher, (me) => me.travel({ x: 66, y: 66 }));
  expect(await yard.run(watcher, (me) => me.nearest("hero", 8)?.id)).toBe(walker.me.id);
  walker.me.move({ x: 1, y: 1.5 });
  await yard.sim.until(() => walker.region.name === "Corner");
});

test("an edge with no neighbour is a wall, which a walker slides along to the next region", async () => {
  const yard = new Yard({ land: { regions } });
  const walker = await yard.connect();
  await yard.run(walker, (me) => me.travel({ x: 60, y: 56 }));
  await yard.push([walker], 1, 2);
  expect(walker.me.x).toBeCloseTo(63.6, 1);
  walker.me.move({ x: 1, y: -1 });
  await yard.sim.until(() => walker.region.name === "Middle");
});

test("a teleport names a point, a region and a local position, or a region alone", async () => {
  const yard = new Yard({ land: { regions, terrain: () => 30 } });
  const player = await yard.connect();
  const where = () => [player.region.name, player.me.x, player.me.y, player.me.z];
  await yard.run(player, (me) => me.travel({ x: 207, y: 200, z: -5 }));
  expect(where()).toEqual(["Island", 207, 200, 30]);
  await yard.run(player, (me) => me.travel({ region: "large", x: 50, y: 40 }));
  expect(where()).toEqual(["Large", 50, 40, 30]);
  await yard.run(player, (me) => me.travel("land#Middle"));
  expect(where()).toEqual(["Middle", 67, 20, 30]);

  for (const [place, message] of [
    [{ x: 120, y: 120 }, "there is no region at (120, 120)"],
    [{ region: "South", x: 16, y: 2 }, '(16, 2) is not within the region "South" (16 m'],
    [{ region: "Atlantis" }, 'no region "Atlantis"'],
  ] as const) {
    await expect(yard.run(player, (me) => me.travel(place))).rejects.toThrow(message);
    expect(where()).toEqual(["Middle", 67, 20, 30]);
  }
});

const crowded = { land: { regions: [regions[0]!, { ...regions[1]!, capacity: 3 }] } };
const inSouth = (yard: Yard): number => yard.sim.entities("hero").filter(({ x }) => x >= 64).length;

test("a region's capacity is exact, for those who walk in and those who teleport at the same moment", async () => {
  const yard = new Yard(crowded);
  const players = await yard.connectAll(8);
  for (const player of players) yard.order(player, (me) => me.travel({ x: 62, y: 8 }));
  await yard.sim.advance(3);
  let most = 0;
  players[0]!.onFrame(() => {
    most = Math.max(most, inSouth(yard));
  });
  for (const player of players.slice(4)) yard.order(player, (me) => me.travel("land#South"));
  await yard.push(players.slice(0, 4), 1, 4);
  expect([most, inSouth(yard)]).toEqual([3, 3]);
  expect(yard.seen).toContain("hero refused full land South");

  await yard.logOut(players.find(({ me }) => me.x >= 64)!);
  await yard.push(
    players.filter(({ me }) => me.x < 64),
    1,
    4,
  );
  expect(inSouth(yard)).toBe(3);
});

test("a region with room is crossed without a pause", async () => {
  const yard = new Yard(crowded);
  const player = await yard.connect();
  await yard.run(player, (me) => me.travel({ x: 40, y: 8 }));
  player.me.move({ x: 1, y: 0 });
  await yard.sim.until(() => player.me.x >= 45);
  const start = yard.sim.time;
  await yard.sim.until(() => player.me.x >= 75);
  expect(yard.sim.time - start).toBeCloseTo(3, 1);
});
