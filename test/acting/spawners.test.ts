import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { game, Range } from "../support/range.ts";

const zones = [
  { name: "wood", shape: { kind: "circle", x: 16, y: 16, radius: 14 } },
  { name: "far", shape: { kind: "circle", x: 9000, y: 0, radius: 14 } },
] as const;
const wood = { zone: "wood", type: "wolf", count: 8, respawn: 3 } as const;

test("a zone over several workers keeps its count through deaths, and one that nobody is near stores nothing", async () => {
  const range = await new Range({ zones, spawners: [wood, { ...wood, zone: "far" }] }).open();
  const wolves = () => range.sim.entities("wolf");
  expect(wolves().filter(({ x, y }) => Math.hypot(x - 16, y - 16) < 14)).toHaveLength(8);
  expect(new Set(wolves().map(({ region }) => region)).size).toBeGreaterThan(2);
  expect([...range.sim.cluster.storage.rows.rows()].filter(({ key }) => key.includes("far/"))).toEqual([]);
  await range.ask((me) =>
    wolves()
      .slice(0, 3)
      .map(({ id }) => me.send(id, "die")),
  );
  await range.sim.advance(3);
  expect(wolves()).toHaveLength(5);
  await range.sim.advance(2.5);
  expect(wolves()).toHaveLength(8);
});

test.each([1, 2, 3])(
  "there are never more than the count under faults, and as many afterwards (seed %i)",
  async (seed) => {
    const setup = defineSetup(game, {
      spaces: { land: { unit: 16, viewRadius: 32, zones, spawners: [{ ...wood, respawn: 0 }] } },
    });
    let calm = false;
    const wolf = setup.entity("wolf", {
      tick: (me) => {
        me.chase({ x: 16 + 12 * Math.cos(me.time), y: 16 + 12 * Math.sin(me.time) });
        if (!calm && me.random() < 0.02) me.despawn();
      },
    });
    const join = { at: { x: 16, y: 16 } };
    const sim = simulate(setup.world({ entities: [wolf], join: (_, enter) => enter("hero", join) }), {
      seed,
      workers: 3,
      gateways: 2,
    });
    await sim.connect();
    sim.startFaults();
    const seen = new Set<string>();
    for (let step = 0; step < 300; step++) {
      await sim.advance(0.05);
      const wolves = sim.entities("wolf");
      expect(wolves.length).toBeLessThanOrEqual(8);
      for (const { id } of wolves) seen.add(id);
    }
    calm = true;
    sim.heal();
    await sim.until(() => sim.entities("wolf").length === 8, 30);
    expect([seen.size > 8, sim.violations]).toEqual([true, []]);
  },
);

test("one that sleeps far away or in another space still counts", async () => {
  const setup = defineSetup(game, { spaces: { land: { zones, spawners: [wood] }, beyond: {} } });
  let born = 0;
  const wolf = setup.entity("wolf", { start: (me) => me.travel(born++ % 2 ? "beyond" : { x: 5000, y: 0 }) });
  const sim = simulate(setup.world({ entities: [wolf], join: (_, enter) => enter("hero") }));
  await sim.connect();
  await sim.advance(20);
  expect([born, sim.entities("wolf")]).toEqual([8, []]);
});

test("each instance has its own count, and leaves nothing when it closes", async () => {
  const range = new Range({ zones, spawners: [wood], instance: true, closeAfterSeconds: 0, viewRadius: 32 });
  const { sim } = range;
  const clients = [await sim.connect(), await sim.connect()];
  await sim.advance(3);
  const spaces = sim.entities("wolf").map(({ space }) => space);
  expect([...new Set(spaces)].map((space) => spaces.filter((other) => other === space).length)).toEqual([8, 8]);
  for (const client of clients) client.close();
  await sim.advance(40);
  expect([...sim.cluster.storage.rows.rows()].filter(({ key }) => key.includes("wolf"))).toEqual([]);
});

test.each([
  [[{ ...wood, zone: "would" }], /spawner 1 of the space "land": the space has no zone "would"/],
  [[{ ...wood, count: 1.5 }], /count must be whole/],
  [[wood, wood], /spawner 2 .* same zone and type/],
  [[{ ...wood, zone: "far" }], /no free ground/],
])("a mistake stops the world from loading (%#)", (spawners, message) => {
  expect(() => new Range({ zones, spawners, bounds: { minX: 0, minY: 0, maxX: 64, maxY: 64 } })).toThrow(message);
});
