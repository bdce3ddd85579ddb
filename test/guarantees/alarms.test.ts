import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

test("G13: an entity starts though the worker that sent it away had its clock an hour ahead, and died", async () => {
  const game = defineGame({
    entities: {
      hero: entity({ player: true, actions: { sow: {} } }),
      seed: entity({ persistent: true, state: { sprouted: t.bool() } }),
    },
  });
  const setup = defineSetup(game, { spaces: { land: {}, field: {} } });
  const sim = simulate(
    setup.world({
      entities: [
        setup.entity("hero", { actions: { sow: (me) => me.spawn("seed", { at: { space: "field", x: 9, y: 9 } }) } }),
        setup.entity("seed", { start: ({ state }) => void Object.assign(state, { sprouted: true }) }),
      ],
      join: (_, enter) => enter("hero", { at: { x: 9, y: 9 } }),
    }),
  );
  const { me } = await sim.connect();
  const { workers, storage } = sim.cluster;
  workers[0]!.skewMs = 3_600_000;
  await sim.advance(1);
  storage.watchers.add(({ changes }) => {
    if (changes.some(({ key }) => key.startsWith("entity/seed"))) sim.crashWorker(0);
  });
  // The worker dies before it has woken the field's region.
  const { commit } = storage;
  storage.commit = (writer, changes, done) => {
    if (!changes.some(({ key }) => key.startsWith("region/field"))) commit.call(storage, writer, changes, done);
  };
  me.actions.sow();
  await sim.until(() => !workers[0]!.alive);
  expect(storage.rows.peekAll((key) => key.startsWith("entity/seed"))[0]?.indexKey).toMatch(/^to\/field/);
  storage.commit = commit;
  sim.addWorker();
  await sim.until(() => sim.entities("seed")[0]?.state.sprouted, 15);
  expect(sim.violations).toEqual([]);
});
