import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { expectedViewOf } from "../../src/testing/audits/expected-view.ts";

const game = defineGame({
  entities: {
    hero: entity({ player: true, movement: walk({ speed: 20 }), actions: { litter: { count: t.u16() } } }),
    crate: entity({}),
  },
});

/** A player's name is its x. Crates are strewn within 10 m of the player that litters. */
function square(viewLimit: number, viewRadius = 60) {
  const setup = defineSetup(game, { spaces: { land: { viewLimit, viewRadius, unit: 4096 } } });
  const hero = setup.entity("hero", {
    actions: {
      litter: (me, { count }) => {
        for (let n = 0; n < count; n++) me.spawn("crate", { at: { x: me.x, y: me.y + 10 * me.random() } });
      },
    },
  });
  const sim = simulate(
    setup.world({ entities: [hero], join: ({ name }, enter) => enter("hero", { at: { x: Number(name), y: 0 } }) }),
  );
  return { sim, join: (x: number) => sim.connect({ name: String(x) }) };
}

test.each([60, 1000])(
  "G10: spawns do not push a friend out of a view of %i m, nor keep one from coming",
  async (radius) => {
    const { sim, join } = square(400, radius);
    const [ann, rude, friend, late] = [await join(0), await join(1), await join(radius - 5), await join(radius + 10)];
    for (let tick = 0; tick < 40; tick++) {
      rude.me.actions.litter({ count: 25 });
      await sim.advance(0.05);
      expect(ann.entities.has(friend.me.id)).toBe(true);
    }
    late.me.move({ x: -1, y: 0 });
    await sim.advance(1.2);
    expect([ann.entities.has(late.me.id), ann.entities.size]).toEqual([true, 401]);
  },
);

test.each([
  { limit: 8, players: 4 },
  { limit: 3, players: 6 },
  { limit: 50, players: 58 },
])("the simulator's audit agrees about a full view: %o", async ({ limit, players }) => {
  const { sim, join } = square(limit);
  const ann = await join(0);
  for (let n = 0; n < players; n++) await join(55 - (40 * n) / players);
  ann.me.actions.litter({ count: 30 });
  await sim.advance(2);
  const records = sim.cluster.residents().map(({ record }) => record);
  const waysOf = expectedViewOf(sim.cluster.rules, records.find(({ id }) => id === ann.me.id)!, records);
  const due = records.filter((record) => waysOf(record).some(({ certain }) => certain));
  const barred = records.filter((record) => waysOf(record).length === 0);
  expect(due.filter(({ id }) => !ann.entities.has(id))).toEqual([]);
  expect(barred.filter(({ id }) => ann.entities.has(id))).toEqual([]);
  expect(due.length).toBeGreaterThan(limit / 2);
  expect(barred.length).toBeGreaterThan(20);
  expect([...ann.entities.values()].some(({ type }) => type === "crate")).toBe(limit !== 3);
});
