import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { readMaps } from "../../src/formats/index.ts";
import { Walls } from "../../src/geometry/walls.ts";
import { simulate } from "../../src/testing/index.ts";
import world from "./world.ts";

const { maps, warnings } = readMaps(fileURLToPath(new URL("town.tmj", import.meta.url)));
const town = maps[0]!;
const walls = new Walls(town.walls, town.bounds);
const RADIUS = 0.4;

test("the town reads without warnings, and its street is free from the square to the far bank", () => {
  expect(warnings).toEqual([]);
  const body = { x: town.entry.x, y: town.entry.y };
  walls.slide(body, 40, 0, RADIUS);
  expect(body).toEqual({ x: 84.5, y: 36.5 });
});

test("every villager can be walked to from the start", () => {
  const reached = new Set([`${town.entry.x},${town.entry.y}`]);
  for (const place of reached) {
    const [x, y] = place.split(",").map(Number) as [number, number];
    for (const step of [-1, 1]) {
      if (!walls.blocked(x + step, y, RADIUS)) reached.add(`${x + step},${y}`);
      if (!walls.blocked(x, y + step, RADIUS)) reached.add(`${x},${y + step}`);
    }
  }
  const villagers = town.markers.filter((marker) => marker.class === "villager");
  expect(villagers).toHaveLength(20);
  expect(villagers.filter(({ x, y }) => !reached.has(`${x},${y}`))).toEqual([]);
});

test("villagers wander near their homes, some over a border, and outlive a worker", async () => {
  const sim = simulate(world, { workers: 2, base: fileURLToPath(new URL(".", import.meta.url)) });
  const { me } = await sim.connect({ name: "Ada" });
  expect(me).toMatchObject({ x: town.entry.x, y: town.entry.y, state: { name: "Ada" } });
  const visits = new Set<string>();
  for (let second = 0; second < 180; second++) {
    await sim.advance(1);
    if (second === 30) sim.crashWorker(sim.entities("visitor")[0]!.worker);
    for (const { id, region, x, y, state } of sim.entities("villager")) {
      visits.add(`${id} ${region}`);
      expect(Math.hypot(x - state.home.x, y - state.home.y)).toBeLessThan(16);
    }
  }
  await sim.until(() => sim.entities("villager").length === 20);
  expect(visits.size).toBeGreaterThan(22);
  expect([sim.violations, sim.counters.handler_errors ?? 0]).toEqual([[], 0]);
});
