import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { POSE_SIZE, Table } from "../../feed/table.ts";
import { InterestQuery } from "./interest-query.ts";
import { SpatialIndex } from "./spatial-index.ts";

const SIDES = [32, 32, 32, 96];

test.each([
  { count: 40, spread: 200, center: 0 },
  { count: 300, spread: 1500, center: -96_000_000 },
  { count: 1500, spread: 3000, center: 6_400_000 },
])("a view among $count mirrors of several spaces equals brute force", ({ count, spread, center }) => {
  const random = seededRandom(count);
  const table = new Table();
  // Half of them stand on whole metres, and so some on the very edge of a cell or a view.
  const coordinate = () => center + (random() < 0.5 ? Math.round : Number)((random() - 0.5) * spread);
  const all = Array.from({ length: count }, (_, row) => {
    const mirror = {
      row,
      space: Math.floor(random() * SIDES.length),
      x: coordinate(),
      y: coordinate(),
      z: random() * 50,
    };
    table.add(() => ({}) as Mirror);
    table.poses.set([mirror.x, mirror.y, mirror.z], row * POSE_SIZE);
    table.spaces[row] = mirror.space;
    table.sides[row] = SIDES[mirror.space]!;
    return mirror;
  });
  const [spatialIndex, query] = [new SpatialIndex(), new InterestQuery()];
  spatialIndex.rebuild(table);

  let seen = 0;
  for (const { row, space, x, y, z } of all.filter(({ space }) => space > 0).slice(0, 200)) {
    const [radius, depth] = [Math.ceil(random() ** 2 * 1100), row % 2];
    const isNear = (to) => (to.x - x) ** 2 + (to.y - y) ** 2 + depth * (to.z - z) ** 2 <= radius ** 2;
    query.scan(spatialIndex, { x, y, z, radius, depth }, space, SIDES[space]!, row);
    const due = all.filter((other) => other.space === space && other.row !== row && isNear(other));
    expect([...query.rows.slice(0, query.count).sort()]).toEqual(due.map((other) => other.row));
    seen += due.length;
  }
  expect(seen).toBeGreaterThan(count);
});

test("a full view keeps the nearest, and a listed entity gives way only to one that is 10% closer", () => {
  const kept = (limit: number, metres: number[], listedRow: number): number[] => {
    const query = Object.assign(new InterestQuery(), { rows: new Int32Array(9), distances: new Float64Array(9) });
    for (const [row, distance] of metres.entries()) query.add(row, distance ** 2);
    query.keepNearest(
      limit,
      new Uint8Array(9),
      Int32Array.from(metres, (_, row) => Number(row === listedRow)),
      1,
    );
    return [...query.rows.subarray(0, query.count)];
  };
  expect(kept(2, [50, 10, 46, 70], 0)).toEqual([0, 1]);
  expect(kept(2, [50, 10, 44, 70], 0)).toEqual([1, 2]);
  expect(kept(2, [0, 0, 0, 0], 3)).toEqual([0, 3]);
});

test("in a full view, players come first, except that the nearest few others rank as players do", () => {
  const query = new InterestQuery();
  const isPlayer = Uint8Array.from({ length: 400 }, (_, row) => Number(row >= 200));
  query.clear(isPlayer.length);
  for (const row of isPlayer.keys()) query.add(row, row ** 2);
  query.keepNearest(100, isPlayer, new Int32Array(400), 1);
  expect([...query.rows.subarray(0, query.count)]).toEqual([0, 1, ...Array.from({ length: 98 }, (_, n) => 200 + n)]);
});
