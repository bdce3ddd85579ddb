import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import type { EntityRecord } from "../../src/protocol/rows/entities.ts";

const CORNER = 256_000;
const SEATS = [1, -1];

const game = defineGame({
  entities: {
    hero: entity({ player: true, movement: walk({ speed: 5 }), actions: { board: { seat: t.i8() } } }),
    wagon: entity({ persistent: true, movement: walk({ speed: 15 }) }),
  },
});

const regions = [
  { name: "Small", x: CORNER - 256, y: CORNER - 256 },
  { name: "Middling", x: CORNER, y: CORNER - 512, size: 512 },
  { name: "Large", x: CORNER, y: CORNER, size: 1024 },
  { name: "Another", x: CORNER - 256, y: CORNER },
];
const setup = defineSetup(game, {
  spaces: { land: { regions, terrain: (x, y) => 20 + 3 * Math.sin(x / 9) * Math.cos(y / 7) } },
});
const at = { space: "land", x: CORNER + 12, y: CORNER + 2 } as const;
const world = setup.world({
  entities: [
    setup.entity("hero", {
      actions: { board: (me, { seat }) => me.ride(me.nearest("wagon", 8)!.id, { offset: { x: seat, z: 1 } }) },
    }),
    setup.entity("wagon", {
      tick: (me) => {
        const [x, y] = [me.x - CORNER, me.y - CORNER];
        const outwards = (12 - Math.hypot(x, y)) / 4;
        me.move(me.riders.length === 2 ? { x: x * outwards - y, y: y * outwards + x } : { x: 0, y: 0 });
      },
    }),
  ],
  join: (_, enter) => enter("hero", { at }),
  populate: { land: (land) => void land.spawn("wagon", { at }) },
});

const seeds = Array.from({ length: Number(process.env.LAP_SEEDS ?? 5) }, (_, index) => index + 1);

test.each(seeds)("G2: a wagon laps a four-way corner under faults, and nobody falls off (seed %i)", async (seed) => {
  const sim = simulate(world, { seed, workers: 2, gateways: 2 });
  const riders = [await sim.connect(), await sim.connect()];
  await sim.advance(1);
  for (const [index, { me }] of riders.entries()) me.actions.board({ seat: SEATS[index]! });
  await sim.until(() => sim.entities("hero").filter(({ vehicle }) => vehicle).length === 2);
  await sim.advance(2);

  // The store is the history that survives, and no commit may leave the party apart in it.
  const { storage } = sim.cluster;
  const visits: string[] = [];
  const falls: string[] = [];
  storage.watchers.add(() => {
    const rows = [...storage.rows.rows()].filter(({ value }) => (value as EntityRecord | null)?.whereabouts);
    const places = new Set(rows.map(({ indexKey }) => indexKey.replace(/^(at|to)\//, "")));
    const seated = rows.filter(({ value }) => (value as EntityRecord).whereabouts.ride).length;
    if (rows.length !== 3 || places.size !== 1 || seated !== 2) falls.push(`${seated} seated, in ${[...places]}`);
    for (const place of places) if (place !== visits.at(-1)) visits.push(place);
  });
  sim.startFaults();
  await sim.advance(60);
  sim.heal();
  await sim.advance(15);
  const before = visits.length;
  await sim.advance(10);

  expect([falls.slice(0, 3), sim.violations]).toEqual([[], []]);
  expect(new Set(visits).size).toBe(4);
  expect(before).toBeGreaterThan(16);
  expect(visits.length - before).toBeGreaterThanOrEqual(7);
  for (const { me, entities } of riders) {
    const wagon = [...entities.values()].find(({ type }) => type === "wagon")!;
    expect(Math.hypot(wagon.x - me.x, wagon.y - me.y, wagon.z + 1 - me.z)).toBeCloseTo(1, 1);
  }
});
