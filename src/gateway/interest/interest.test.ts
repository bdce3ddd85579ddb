import fc from "fast-check";
import { expect, test } from "vitest";
import { TimerQueue } from "../../base/timer-queue.ts";
import { Grid } from "../../space/grid/grid.ts";
import { type Interest, Interests } from "./interest.ts";

const STRAY_METRES = 8;
const bounds = { minX: -90, minY: -70, maxX: 100, maxY: 128 };
const named = [
  { name: "a", x: -64, y: -64, size: 64 },
  { name: "b", x: 0, y: -32, size: 32 },
  { name: "c", x: 32, y: 0, size: 64 },
  { name: "d", x: -32, y: 64, size: 32 },
];
const grids = [new Grid("s", 32, bounds), new Grid("s", 8.1, null), new Grid("s", 32, bounds, named)];

test("a region is needed by as many interests as reach it, however they came to be where they are", () => {
  const metres = fc.integer({ min: -20, max: 20 }).map((steps) => 8 * steps);
  const move = fc.record({ who: fc.nat(2), x: metres, y: metres, reach: fc.nat(64), grid: fc.nat(8) });
  const property = fc.property(fc.array(move, { maxLength: 20, size: "max" }), (moves) => {
    const member = { membership: { holders: new Map() }, timers: new TimerQueue(() => 0) };
    const interests = new Interests(member as never, { watch: () => [], unwatch() {} } as never);
    const held: (Interest | null)[] = [];
    for (const { who, x, y, reach, grid } of moves) {
      const old = held[who] ?? null;
      const space = { name: "s", strayMetres: STRAY_METRES, grid: grids[grid] ?? old?.grid ?? grids[0] };
      held[who] = interests.watch(space as never, x, y, reach, old);
      const expected: Record<string, number> = {};
      for (const each of held.filter(Boolean) as Interest[]) {
        const far = each.reach + STRAY_METRES;
        const box = { minX: each.x - far, minY: each.y - far, maxX: each.x + far, maxY: each.y + far };
        for (const { id } of each.grid.regionsIn(box)) expected[id] = (expected[id] ?? 0) + 1;
      }
      expect(Object.fromEntries(interests.regions.map((id) => [id, interests.watchersOf(id)]))).toEqual(expected);
    }
    for (const interest of held) if (interest) interests.drop(interest);
    expect(interests.regions).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
