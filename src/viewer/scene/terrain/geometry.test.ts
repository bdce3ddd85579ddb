import type { BufferGeometry } from "three";
import { expect, test } from "vitest";
import { buildTerrainGeometry, type HeightSource } from "./geometry.ts";
import { buildLodGrid, REACH_METRES, STRIDE_METRES } from "./lod-grid.ts";

type Corner = readonly [x: number, y: number, z: number];

const lodGrid = buildLodGrid();
const hills = (x: number, y: number): number => 30 + 9 * Math.sin(x / 7) * Math.cos(y / 11);
const everywhere: HeightSource = { ground: hills, water: () => 20, covers: () => true };
const ORIGIN = { x: 0, y: 0 };

function facesOf(geometry: BufferGeometry): Corner[][] {
  const position = geometry.getAttribute("position");
  const corners = Array.from(
    geometry.index!.array,
    (i): Corner => [position.getX(i), position.getZ(i), position.getY(i)],
  );
  return Array.from({ length: corners.length / 3 }, (_, i) => corners.slice(i * 3, i * 3 + 3));
}

/** Seen from above. It is negative for a face that is turned down, and 0 for a cliff. */
function areaOf([a, b, c]: Corner[]): number {
  return ((b![1] - a![1]) * (c![0] - a![0]) - (b![0] - a![0]) * (c![1] - a![1])) / 2;
}

const totalArea = (faces: Corner[][]): number => faces.reduce((sum, face) => sum + areaOf(face), 0);

test("the terrain mesh has no crack: short of its rim, every edge is shared by exactly two faces, which look up", () => {
  const faces = facesOf(buildTerrainGeometry(lodGrid, ORIGIN, everywhere)).filter((face) => areaOf(face) !== 0);
  const edges = faces.flatMap((face) => face.map((from, i) => [from, face[(i + 1) % 3]!] as const));
  const names = new Set(edges.map(([from, to]) => `${from} ${to}`));
  const open = edges.filter(([from, to]) => !names.has(`${to} ${from}`));
  expect(names.size).toBe(edges.length);
  expect(faces.every((face) => areaOf(face) > 0)).toBe(true);
  expect(Math.min(...open.map(([[x, y]]) => Math.hypot(x, y)))).toBeGreaterThan(REACH_METRES - STRIDE_METRES);
});

test("it covers its regions exactly, and ends in a skirt that goes under the water", () => {
  const covers = (x: number, y: number): boolean => x >= -32 && x < 480 && y >= -128 && y < 384;
  const faces = facesOf(buildTerrainGeometry(lodGrid, ORIGIN, { ...everywhere, covers }));
  expect(totalArea(faces)).toBe(512 * 512);
  const feet = faces.flat().filter(([, , z]) => z < 20);
  expect(new Set(feet.map(([x]) => x))).toContain(-32);
  expect(new Set(feet.map(([, y]) => y))).toContain(384);
});

test("where no tile has come there is no terrain, and no vertex is NaN", () => {
  const ground = (x: number, y: number): number | null =>
    Math.max(Math.abs(x), Math.abs(y)) <= 64 ? hills(x, y) : null;
  const geometry = buildTerrainGeometry(lodGrid, ORIGIN, { ...everywhere, ground });
  expect(totalArea(facesOf(geometry))).toBe(128 * 128);
  for (const { array } of Object.values(geometry.attributes)) expect(array.every(Number.isFinite)).toBe(true);
});
