import fc from "fast-check";
import { expect, test } from "vitest";
import { Walls } from "../../geometry/walls.ts";
import { Grid } from "./grid.ts";
import { outerWallsOf } from "./outer-walls.ts";

const SEEDED = { seed: 1, numRuns: 200 };
const UNIT = 256;
const SPAN = 40;

/** In units. */
type Square = { name: string; column: number; row: number; units: number };

const cellsOf = ({ column, row, units }: Square, rim = 0): string[] =>
  Array.from({ length: (units + 2 * rim) ** 2 }, (_, at) => {
    return `${column - rim + (at % (units + 2 * rim))},${row - rim + Math.floor(at / (units + 2 * rim))}`;
  });
const inMetres = ({ name, column, row, units }: Square) => ({
  name,
  x: column * UNIT,
  y: row * UNIT,
  size: units * UNIT,
});
const names = (regions: Iterable<{ name: string } | undefined>): string[] =>
  [...new Set([...regions].flatMap((region) => region?.name ?? []))].sort();

/** The oracle paints every unit square with its region. A square that would cover paint is a clash. */
const layouts = fc
  .tuple(
    fc.constantFrom(0, -20, 1000, 7812),
    fc.array(fc.tuple(fc.nat(SPAN), fc.nat(SPAN), fc.constantFrom(1, 1, 1, 2, 3, 4, 5, 8, 32)), {
      minLength: 1,
      maxLength: 150,
      size: "max",
    }),
  )
  .map(([origin, wanted]) => {
    const paint = new Map<string, Square>();
    const [squares, clashes]: [Square[], Square[]] = [[], []];
    wanted.forEach(([column, row, units], index) => {
      const square = { name: `Region ${index}`, column: origin + column, row: origin + row, units };
      const free = cellsOf(square).every((cell) => !paint.has(cell));
      if (free) for (const cell of cellsOf(square)) paint.set(cell, square);
      (free ? squares : clashes).push(square);
    });
    const at = (x: number, y: number) => paint.get(`${Math.floor(x / UNIT) + 0},${Math.floor(y / UNIT) + 0}`);
    return { origin, paint, squares, clashes, at, grid: new Grid("land", UNIT, null, squares.map(inMetres)) };
  });

/** In units: mostly on a line, or a hair to one side of it. */
const coordinates = fc
  .tuple(fc.integer({ min: -2, max: SPAN + 8 }), fc.constantFrom(0, 2 ** -20, -(2 ** -20), 0.5, 0.3))
  .map(([line, offset]) => line + offset);
const points = fc.array(fc.tuple(coordinates, coordinates), { minLength: 30, maxLength: 30 });

test("the region at a point, and the local position in it, match a painted map", () => {
  const property = fc.property(layouts, points, ({ grid, origin, at }, some) => {
    for (const [x, y] of some.map((point) => point.map((units) => (origin + units) * UNIT) as [number, number])) {
      const truth = at(x, y);
      const local = grid.toLocal({ x, y });
      expect([grid.regionAt(x, y)?.name, grid.contains(x, y)]).toEqual([truth?.name, truth !== undefined]);
      expect(names(grid.regions!.filter((region) => grid.contains(x, y, region)))).toEqual(names([truth]));
      expect(local && [local.x, local.y]).toEqual(truth ? [x - truth.column * UNIT, y - truth.row * UNIT] : null);
      if (local) expect(grid.toWorld(local.region, local)).toEqual({ x, y });
      expect(grid.toMetres(grid.toUnits({ x, y })).x).toBe(Math.floor(x / UNIT) * UNIT + 0);
    }
  });
  fc.assert(property, SEEDED);
});

test("neighbours are the regions on the ring of squares around one, and a range has those that it covers", () => {
  const property = fc.property(layouts, fc.nat(SPAN), fc.nat(SPAN), fc.nat(12), (layout, column, row, units) => {
    const { grid, paint, squares, origin } = layout;
    for (const square of squares) {
      const ring = cellsOf(square, 1).map((cell) => paint.get(cell));
      expect(names(grid.neighbours(grid.byName(square.name)!))).toEqual(names(ring.filter((on) => on !== square)));
    }
    const range = { name: "", column: origin + column, row: origin + row, units };
    const { x, y, size } = inMetres(range);
    const found = grid.regionsIn({ minX: x, minY: y, maxX: x + size, maxY: y + size });
    expect(found.map(({ name }) => name).sort()).toEqual(names(cellsOf(range).map((cell) => paint.get(cell))));
  });
  fc.assert(property, SEEDED);
});

test("a region is found by its name in any case, its id and its handle", () => {
  const property = fc.property(layouts, ({ grid }) => {
    for (const region of grid.regions!) {
      expect([grid.byName(region.name.toUpperCase()), grid.byId(region.id)]).toEqual([region, region]);
      const handle = grid.handleOf(region);
      expect(handle === null).toBe(region.x < 0 || region.y < 0);
      if (handle !== null) expect(grid.byHandle(handle)).toBe(region);
    }
    expect([grid.byName("nowhere"), grid.byId("land@-99,-99")]).toEqual([null, null]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 30 });
  const grid = new Grid("land", UNIT, null, [{ name: "Home", x: 256_000, y: 256_000, uuid: "AB-12" }]);
  expect(grid.handleOf(grid.byId("ab-12")!)).toBe(1099511628032000n);
});

test("an overlap or a duplicate name is refused, and the error names both", () => {
  const property = fc.property(layouts, ({ squares, clashes, paint }) => {
    for (const clash of clashes.slice(0, 3)) {
      const under = names(cellsOf(clash).map((cell) => paint.get(cell))).join("|");
      expect(() => new Grid("land", UNIT, null, [...squares, clash].map(inMetres))).toThrow(
        new RegExp(`"${clash.name}".* overlaps the region "(${under})"`),
      );
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 50 });
  const twins = [
    { name: "Home", x: 0, y: 0 },
    { name: "HOME", x: 512, y: 0 },
  ];
  expect(() => new Grid("land", UNIT, null, twins)).toThrow(/"HOME".* takes the name of the region "Home"/);
});

test.each([
  [{ size: 300 }, 'the size of the region "A" must be a multiple of the space\'s unit, 256 m, not 300'],
  [{ size: 8448 }, 'the size of the region "A" must be'],
  [{ x: 100 }, 'x of the region "A" must be a multiple'],
  [{ landing: { x: 256, y: 0 } }, "must lie within its 256 m"],
  [{ capacity: 1.5 }, "must be a whole number"],
  [{ sise: 512 }, "sise"],
])("the region %j is refused", (fault, message) => {
  expect(() => new Grid("land", UNIT, null, [{ name: "A", x: 0, y: 0, ...fault }])).toThrow(message);
});

test("a step towards the next square is stopped exactly where that square has no region", () => {
  const ways = [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ] as const;
  const property = fc.property(layouts, ({ grid, paint, at }) => {
    const walls = new Walls(outerWallsOf(grid), null);
    for (const cell of [...paint.keys()].slice(-100)) {
      const [x, y] = cell.split(",").map((units) => (Number(units) + 0.5) * UNIT) as [number, number];
      for (const [dx, dy] of ways) {
        const body = { x, y };
        walls.slide(body, dx * UNIT, dy * UNIT, 1);
        const metres = at(x + dx * UNIT, y + dy * UNIT) ? UNIT : UNIT / 2 - 1;
        expect(Math.hypot(body.x - x, body.y - y)).toBeCloseTo(metres, 1);
      }
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 20 });
});
