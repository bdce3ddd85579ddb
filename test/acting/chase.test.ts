import { expect, test } from "vitest";
import { between, seededRandom } from "../../src/base/random.ts";
import { boxOutline } from "../../src/geometry/shapes.ts";
import { Walls } from "../../src/geometry/walls.ts";
import { Obstacles } from "../../src/space/paths/obstacles.ts";
import { Paths } from "../../src/space/paths/paths.ts";
import { mapWith, Range } from "../support/range.ts";

async function chase(range: Range, at: { x: number; y: number }, goal: [number, number]): Promise<void> {
  await range.ask((me) => me.spawn("wolf", { at, state: { goal } }));
  await range.sim.until(() =>
    range.sim.entities("wolf").some(({ x, y }) => Math.hypot(x - goal[0], y - goal[1]) < 0.01),
  );
  expect(range.sim.counters.handler_errors).toBe(0);
}

test.each([1, 70])("a wolf leaves a pen and takes a narrow door over borders, with %i ms of delay", async (delayMs) => {
  const map = mapWith([8, 10, 14, 10, 14, 20, 8, 20], [17, 0, 17, 31.6], [17, 32.6, 17, 64]);
  const range = await new Range({ map }, { delayMs }).open();
  await chase(range, { x: 13, y: 15 }, [20, 15]);
  expect(range.sim.counters.handoffs).toBeGreaterThanOrEqual(2);
});

test("a wolf goes round the walls of rooms", async () => {
  const range = await new Range({
    rooms: {
      size: 8,
      biome: ({ x, y }) => (x === 1 && y === 2 ? "sea" : "cave"),
      biomes: { sea: { closed: true, color: [0, 0, 1], symbol: "~" }, cave: { color: [0, 0, 0], symbol: "." } },
      generate: (room) => void (room.x === 1 && room.y < 2 && room.block("e")),
    },
  }).open();
  await chase(range, { x: 12, y: 4 }, [20, 4]);
});

test("without a way, there is no path, and only a walker can chase", async () => {
  const range = await new Range({ map: mapWith([10, 0, 10, 64]) }).open();
  const goals = [
    { x: 9.9, y: 4 },
    { x: 10.1, y: 4 },
    { x: 4, y: 60 },
  ];
  expect(await range.ask((me) => goals.map((to) => me.pathTo(to)))).toEqual([[goals[0]], undefined, undefined]);
  expect(await range.ask((me) => goals.map((to) => me.chase(to)))).toEqual([true, false, false]);
});

test.each([1, 2, 3])("among tiles, paths are found where a flood finds one, whatever was asked before (%i)", (seed) => {
  const random = seededRandom(seed);
  const side = 16;
  const solid = Array.from({ length: side * side }, () => random() < 0.3);
  const tiles = solid.flatMap((is, at) => {
    const [minX, minY] = [at % side, Math.floor(at / side)];
    return is ? { points: boxOutline({ minX, minY, maxX: minX + 1, maxY: minY + 1 }), solid: true } : [];
  });
  const obstacles = new Obstacles(new Walls(tiles, { minX: 0, minY: 0, maxX: side, maxY: side }), null);
  const paths = new Paths(obstacles);
  const free = solid.flatMap((is, at) => (is ? [] : at));
  const spot = (at: number) => ({ x: (at % side) + between(random, 0.41, 0.59), y: Math.floor(at / side) + 0.5, z: 0 });
  for (let round = 0; round < 12; round++) {
    const goal = free[Math.floor(random() * free.length)]!;
    const steps = new Map([[goal, 0]]);
    for (const [at, count] of steps) {
      const around = [at % side > 0 ? at - 1 : -1, at % side < side - 1 ? at + 1 : -1, at - side, at + side];
      for (const next of around) if (solid[next] === false && !steps.has(next)) steps.set(next, count + 1);
    }
    for (let ask = 0; ask < 10; ask++) {
      const start = free[Math.floor(random() * free.length)]!;
      const [from, to] = [spot(start), spot(goal)];
      const path = paths.find(from, to, 0.4);
      expect(path !== undefined).toBe(steps.has(start));
      if (ask === 9) expect(new Paths(obstacles).find(from, to, 0.4)).toEqual(path);
      const legs = path?.map((end, i) => [path[i - 1] ?? from, end] as const) ?? [];
      for (const [a, b] of legs.slice(0, -1)) expect(obstacles.cast(a, b, 0, 0.4)).toBe(Infinity);
      const metres = legs.reduce((sum, [a, b]) => sum + Math.hypot(a.x - b.x, a.y - b.y), 0);
      expect(metres).toBeLessThan((steps.get(start) ?? 0) + 2);
    }
  }
});
