import { compass, type Direction } from "marchland";
import { expect, test } from "vitest";
import { type Rooms, type Walker, Wilds } from "../support/wilds.ts";

const cellOf = ({ room }: Walker): number[] => [room!.x, room!.y, room!.z];

async function step(wilds: Wilds, player: Walker, direction: Direction): Promise<number[]> {
  player.me.actions.step({ direction });
  await wilds.sim.advance(0.5);
  return cellOf(player);
}

test("a player steps in all ten directions, over borders and below zero", async () => {
  const wilds = new Wilds({ generate: (room) => room.open("up", "down") });
  const player = await wilds.connect();
  expect(player.room!.exits).toEqual(compass);
  const path = [];
  for (const direction of ["s", "sw", "w", "nw", "n", "ne", "e", "se", "down", "down", "up"] as const) {
    path.push((await step(wilds, player, direction)).join());
  }
  expect(path.join(" ")).toBe("0,-1,0 -1,-2,0 -2,-2,0 -3,-1,0 -3,0,0 -2,1,0 -1,1,0 0,0,0 0,0,-1 0,0,-2 0,0,-1");
  expect([player.me.x, player.me.y, player.me.z]).toEqual([8, 8, -16]);
});

test("players on different levels neither see nor find each other", async () => {
  const wilds = new Wilds({ generate: (room) => room.open("down") });
  const [ann, bob] = [await wilds.connect("ann"), await wilds.connect("bob")];
  expect(ann.entities.size).toBe(2);
  await step(wilds, bob, "down");
  expect([ann.entities.size, await wilds.run(ann, (me) => me.near("hero", 16))]).toEqual([1, []]);
  expect(await step(wilds, bob, "up")).toEqual([0, 0, -1]);
});

test("in a maze, neither steps nor walking at any angle pass a blocked side or enter a closed room", async () => {
  const blocked = new Set<string>();
  const generate: Rooms["generate"] = (room) => {
    for (const side of ["n", "e", "s", "w"] as const) {
      if (room.random() > 0.12) continue;
      room.block(side);
      blocked.add(
        `${room.x + (side === "e" ? 0.5 : side === "w" ? -0.5 : 0)},${room.y + (side === "n" ? 0.5 : side === "s" ? -0.5 : 0)}`,
      );
    }
  };
  const biome: Rooms["biome"] = ({ random }) => (random() < 0.1 ? "sea" : "grassland");
  const wilds = new Wilds({ size: 4, biome, generate }, { space: { viewRadius: 8 } });
  const player = await wilds.connect();
  const open = (a: number[], b: number[]): boolean =>
    !blocked.has(`${(a[0]! + b[0]!) / 2},${(a[1]! + b[1]!) / 2}`) && player.biomeAt(b[0]!, b[1]!)?.name !== "sea";
  const [visited, faults] = [new Set<string>(), [] as string[]];
  const at = (): number[] => [Math.floor(player.me.x / 4), Math.floor(player.me.y / 4)];
  let from = at();
  player.onFrame(() => {
    const to = at();
    const corners = [
      [from[0]!, to[1]!],
      [to[0]!, from[1]!],
    ];
    if (!corners.some((corner) => open(from, corner) && open(corner, to))) faults.push(`${from} to ${to}`);
    visited.add(String(to));
    from = to;
  });
  for (let turn = 0; turn < 200; turn++) {
    if (turn % 4 === 0) await step(wilds, player, compass[(turn / 4) % 8]!);
    player.me.move({ x: Math.cos(turn * turn), y: Math.sin(turn * turn) });
    await wilds.sim.advance(0.4);
    player.me.move({ x: 0, y: 0 });
  }
  expect([faults, visited.size > 60, blocked.size > 50]).toEqual([[], true, true]);
});

test("a walker finds rooms live ahead of it, and its client has exactly those around it", async () => {
  const wilds = new Wilds({ generate: (room) => room.spawn("rock", { at: { x: 8, y: 8 } }) });
  const player = await wilds.connect();
  const known = new Set<string>();
  player.eachRoom(({ x, y }) => known.add(`${x},${y}`) && (() => known.delete(`${x},${y}`)));
  const missed: number[] = [];
  player.onRoom((room) => {
    const sees = [...player.entities.values()].some(({ type, x }) => type === "rock" && x === room!.x * 16 + 8);
    if (!sees) missed.push(room!.x);
  });
  player.me.move({ x: 1, y: 0 });
  await wilds.sim.until(() => player.room!.x === 30, 30);
  expect(missed).toEqual([]);
  expect([...known].sort()).toEqual([29, 30, 31].flatMap((x) => [-1, 0, 1].map((y) => `${x},${y}`)));
});

test("a bounded space ends in a wall", async () => {
  const wilds = new Wilds({ extent: { x: [-1, 1], y: [0, 0], z: [0, 0] }, generate: (room) => room.open("up") });
  const player = await wilds.connect();
  expect([player.room!.exits, player.biomeAt(2, 0), await step(wilds, player, "n")]).toEqual([
    ["e", "w"],
    null,
    [0, 0, 0],
  ]);
  player.me.move({ x: -1, y: 1 });
  await wilds.sim.advance(3);
  expect([player.me.x, player.me.y]).toEqual([expect.closeTo(-15.6, 1), expect.closeTo(15.6, 1)]);
  await expect(wilds.goTo(player, 2, 0)).rejects.toThrow('the room 2,0,0 of the space "wilds" does not exist');
});

test("a wrapping space is stepped and walked around, and its noise has no seam", async () => {
  const wilds = new Wilds({
    extent: { x: [-10, 29], y: [0, 9] },
    wrap: true,
    generate: (room) => {
      room.properties.height = room.noise(16);
      room.description = `${room.x},${room.y}`;
    },
  });
  const player = await wilds.connect();
  await wilds.goTo(player, 29, 9);
  const known: string[] = [];
  player.eachRoom(({ x, y, description }) => void known.push(`${x},${y} is ${description}`))();
  expect(known).toContain("30,10 is -10,0");
  expect(await step(wilds, player, "ne")).toEqual([-10, 0, 0]);
  player.me.move({ x: -1, y: 0 });
  await wilds.sim.until(() => player.room!.x === 27);
  const heights = await wilds.run(player, ({ space }) =>
    Array.from({ length: 41 }, (_, index) => space.room(index - 10, 3)!.properties.height as number),
  );
  const rises = heights.slice(1).map((height, index) => Math.abs(height - heights[index]!));
  expect([heights[40], rises[39]! <= Math.max(...rises.slice(0, 39)), Math.max(...rises) > 0.01]).toEqual([
    heights[0],
    true,
    true,
  ]);
});

test("zones and doors apply in a space of rooms", async () => {
  const door = { name: "hatch", shape: { kind: "circle", x: 40, y: 8, radius: 2 }, to: "inn" } as const;
  const wilds = new Wilds({}, { space: { doors: [door] } });
  const player = await wilds.connect();
  player.me.move({ x: 1, y: 0 });
  await wilds.sim.until(() => player.space.name === "inn");
  expect([player.room, player.biomeAt(0, 0)]).toEqual([null, null]);
});
