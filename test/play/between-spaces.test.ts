import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

const game = defineGame({
  entities: { spy: entity({ player: true, state: { hidden: t.bool() }, actions: { leave: {}, hide: {} } }) },
});
const setup = defineSetup(game, { spaces: { land: {}, cave: {} } });
const spy = setup.entity("spy", {
  visible: ({ state }) => !state.hidden,
  actions: {
    leave: (me) => me.travel({ space: "cave", x: 9, y: 9 }),
    hide: (me) => {
      me.state.hidden = true;
    },
  },
});
const world = setup.world({
  entities: [spy],
  join: ({ name }, enter) => enter("spy", { at: { space: name === "hermit" ? "cave" : "land", x: 9, y: 9 } }),
});

test("G9: an entity that hides while a viewer is between two spaces does not leak to that viewer", async () => {
  const sim = simulate(world, { workers: 2 });
  const [ann, bob] = [await sim.connect(), await sim.connect()];
  await sim.connect({ name: "hermit" });
  await sim.until(() => ann.entities.has(bob.me.id));
  let leaked = false;
  ann.onChange("spy", ({ state }) => {
    leaked ||= state.hidden;
  });
  // The cave's worker is stalled, so the viewer stays between the spaces.
  sim.pauseWorker(sim.entities().find(({ space }) => space === "cave")!.worker, 1.4);
  ann.me.actions.leave();
  await sim.until(() => sim.entities("spy").length === 2);
  expect(ann.entities.has(bob.me.id)).toBe(true);
  bob.me.actions.hide();
  await sim.until(() => bob.me.state.hidden);
  expect([ann.space.name, ann.entities.has(bob.me.id), leaked]).toEqual(["land", false, false]);
  await sim.until(() => ann.space.name === "cave");
});
