import { defineGame, entity, projectile, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { expect, test } from "vitest";
import { game, mapWith, Range } from "../support/range.ts";

const SPEEDS = [15, 40, 333, 5000, 100_000];

test.each([1, 70])("shots cross borders and hit once at any speed, with %i ms of delay", async (delayMs) => {
  const range = await new Range({ map: mapWith([49.2, 0, 49.2, 10]) }, { delayMs }).open();
  // Just past a border, and just past where a shot waits for the next region.
  const posts = await range.ask((me) => [17.2, 40.6].map((x, i) => me.spawn("post", { at: { x, y: 6 + 2 * i } })));
  await range.sim.advance(1);
  const expected = await range.ask((me) =>
    (["arrow", "spear"] as const).flatMap((type) =>
      SPEEDS.flatMap((speed) =>
        [49.2, 16.7, 40.1].map((face, lane) => {
          const id = me.spawn(type, { at: { x: 4, y: 4 + 2 * lane }, velocity: [speed, 0, 0] });
          const x = face - (type === "spear" ? 0.1 : 0);
          return { id, x: expect.closeTo(x, 2), distance: expect.closeTo(x - 4, 2), target: posts[lane - 1] ?? null };
        }),
      ),
    ),
  );
  await range.sim.advance(5);
  const byId = (a: { id: string }, b: { id: string }): number => a.id.localeCompare(b.id);
  expect(range.hits.sort(byId)).toMatchObject(expected.sort(byId));
  expect([...range.sim.entities("arrow"), ...range.sim.entities("spear"), ...range.sim.violations]).toEqual([]);
});

test("a shot that is held while the store is down hits once", async () => {
  const range = await new Range().open();
  const post = await range.ask((me) => me.spawn("post", { at: { x: 30, y: 4 } }));
  await range.sim.advance(1);
  range.sim.stopStore();
  await range.ask((me) => me.spawn("spear"));
  await range.sim.advance(1);
  expect(range.hits).toMatchObject([{ target: post }]);
  range.sim.startStore();
  await range.sim.advance(3);
  expect([range.hits.length, range.sim.entities("spear")]).toEqual([1, []]);
});

test("a target that covers many times its width in a tick does not jump over a shot", async () => {
  const range = await new Range().open();
  const hares: string[] = [];
  for (let x = 12; x < 22; x += 0.7) {
    const hare = await range.ask((me) => {
      me.spawn("arrow", { at: { x, y: 8 }, velocity: [30, 0, 0] });
      return me.spawn("hare", { at: { x: 44, y: 8 }, state: { goal: [-1, 0] } });
    });
    hares.push(hare);
    await range.sim.advance(1);
  }
  expect(range.hits.map(({ target }) => target)).toEqual(hares);
});

test("a shot spares its shooter, keeps its pace over borders, and goes at the end of its range", async () => {
  const range = await new Range({ viewRadius: 160 }).open();
  await range.ask((me) => me.spawn("arrow"));
  await range.sim.advance(2);
  expect(Math.abs(range.sim.entities("arrow")[0]!.x - 84)).toBeLessThanOrEqual(2);
  await range.sim.advance(2);
  expect([range.hits, range.sim.entities("arrow")]).toEqual([[], []]);
});

test("a shot that flies out of everyone's sight is not stored", async () => {
  const range = await new Range().open();
  await range.ask((me) => me.spawn("arrow"));
  await range.sim.advance(8);
  const keys = Array.from(range.sim.cluster.storage.rows.rows(), ({ key }) => key);
  expect([range.sim.entities("arrow"), keys.filter((key) => key.includes("arrow"))]).toEqual([[], []]);
});

test("a thrown stone lands where its parabola meets the ground", async () => {
  const range = await new Range({ terrain: () => 2 }).open();
  await range.ask((me) => me.spawn("stone", { pitch: Math.PI / 4 }));
  await range.ask((me) => me.spawn("stone", { velocity: [0, 0, 20] }));
  await range.sim.advance(5);
  expect(range.hits).toMatchObject(
    [44, 4].map((x) => ({ x: expect.closeTo(x, 1), z: expect.closeTo(2), target: null })),
  );
});

test("a shot goes round a wrapping space", async () => {
  const rooms = { size: 8, extent: { x: [0, 3], y: [0, 3] }, wrap: true, biome: () => "cave", generate() {} } as const;
  const range = await new Range({ rooms }).open();
  const post = await range.ask((me) => me.spawn("post", { at: { x: 31, y: 4 } }));
  await range.sim.advance(0.5);
  await range.ask((me) => me.spawn("arrow", { velocity: [-500, 0, 0] }));
  await range.sim.advance(1);
  expect(range.hits).toMatchObject([{ target: post, distance: expect.closeTo(4.5) }]);
});

test("mistakes are named", () => {
  const setup = defineSetup(game, { spaces: { land: {} } });
  expect(() => setup.entity("wolf", { hit: () => {} })).toThrow(/needs movement: projectile/);
  // @ts-expect-error: there is no such entity
  expect(() => setup.entity("arrow", { hits: ["wulf"] })).toThrow(/no entity "wulf"/);
  expect(() => projectile({ speed: 0 })).toThrow(/speed/);
  const twice = defineGame({ entities: { cow: entity({ radius: 1, movement: walk({ speed: 1 }) }) } });
  expect(() => defineSetup(twice, { spaces: { land: {} } })).toThrow(/its radius belongs there/);
});
