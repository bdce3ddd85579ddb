import fc from "fast-check";
import { expect, test } from "vitest";
import { Grid } from "../space/grid/grid.ts";
import { place, shed } from "./placement.ts";

const idOf = (column: number, row: number): string => `land@${column},${row}`;
const squares = (columns: number, rows: number): [number, number][] =>
  Array.from({ length: columns * rows }, (_, index) => [index % columns, Math.floor(index / columns)]);

const grid = new Grid("land", 16, null);
const atlas = { region: (id: string) => ({ space: { grid }, square: grid.region(id) }) } as never;

function membershipOf(loads: Record<string, number>, held: Record<string, string>) {
  const peers = new Map(Object.entries(loads).map(([address, load]) => [address, { address, load }]));
  const holders = new Map(Object.entries(held).map(([id, worker]) => [id, { worker }]));
  return { workers: [...peers.keys()], peers, holders } as never;
}

test("a new region joins most of its neighbours, unless their worker is much busier", () => {
  const held = { [idOf(0, 0)]: "w1", [idOf(2, 0)]: "w2", [idOf(2, 1)]: "w2" };
  const at = (column: number, w2 = 0.15) => place(atlas, membershipOf({ w1: 0.1, w2, w3: 0 }, held), idOf(column, 0));
  expect([at(-2), at(-1), at(1), at(1, 0.3), at(3, 0.3)]).toEqual(["w3", "w1", "w2", "w1", "w3"]);
});

test("a worker's other groups of regions do not change the direction of the cut", () => {
  const field = squares(20, 6).map((square) => ({ id: idOf(...square), load: 10 }));
  const strip = squares(1, 30).map(([, row]) => ({ id: idOf(-5, row), load: 0 }));
  const held = Object.fromEntries([...field, ...strip].map(({ id }) => [id, "w1"]));
  const { regions } = shed(atlas, membershipOf({ w1: 1200, w2: 0 }, held), "w1", [...field, ...strip])!;
  const half = squares(10, 6).map((square) => idOf(...square));
  expect(regions.filter((id) => !id.includes("-")).sort()).toEqual(half.sort());
});

test("a worker shares its regions by a cut across the shorter side, in whatever order it took its regions", () => {
  const side = fc.integer({ min: 4, max: 14 });
  const fields = fc.tuple(side, side).chain(([columns, rows]) => {
    const all = squares(columns, rows);
    const loads = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: all.length, maxLength: all.length });
    return fc.tuple(fc.constant(Math.min(columns, rows)), fc.shuffledSubarray(all, { minLength: all.length }), loads);
  });
  const property = fc.property(fields, ([shorter, field, loads]) => {
    const regions = field.map((square, index) => ({ id: idOf(...square), load: loads[index]! }));
    const total = loads.reduce((sum, load) => sum + load);
    const held = Object.fromEntries(regions.map(({ id }) => [id, "w1"]));
    const given = new Set(shed(atlas, membershipOf({ w1: total, w2: 0 }, held), "w1", regions)!.regions);
    const share = regions.reduce((sum, { id, load }) => sum + (given.has(id) ? load : 0), 0) / total;
    const cuts = field.flatMap(([column, row]) =>
      [idOf(column + 1, row), idOf(column, row + 1)].filter(
        (next) => next in held && given.has(next) !== given.has(idOf(column, row)),
      ),
    );
    expect(share).toBeGreaterThanOrEqual(3 / 8);
    expect(share).toBeLessThanOrEqual(1 / 2);
    expect(cuts.length).toBeLessThanOrEqual(shorter + 2);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a region that is too heavy to give does not keep the lighter ones from going", () => {
  const regions = [9, 1, 1, 1].map((load, column) => ({ id: idOf(column, 0), load }));
  const held = Object.fromEntries(regions.map(({ id }) => [id, "w1"]));
  const plan = shed(atlas, membershipOf({ w1: 12, w2: 0 }, held), "w1", regions);
  expect(plan?.regions.sort()).toEqual([idOf(1, 0), idOf(2, 0), idOf(3, 0)]);
});
