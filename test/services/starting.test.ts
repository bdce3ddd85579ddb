import { expect, test } from "vitest";
import { defineGame, entity, service, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { simulate } from "../../src/testing/index.ts";
import { simulatedAdmin } from "../../src/testing/simulator/admin.ts";
import { deploy } from "../../src/testing/simulator/deploys.ts";
import { restart } from "../support/restart.ts";

/** Each start of a clock is noted by the log. The clock "brief" deletes itself at once. */
function worldOf(startServices, state = {}) {
  const game = defineGame({
    entities: { hero: entity({ player: true }) },
    services: {
      clock: service({ state, durable: { wind: {} } }),
      log: service({ state: { keys: t.list(t.string(9)) }, durable: { note: { key: t.string(9) } } }),
    },
  });
  const setup = defineSetup(game, { spaces: { land: {} } });
  const clock = setup.service("clock", {
    start: (me) => {
      me.send(me.service("log", "all"), "note", { key: me.key });
      if (me.key === "brief") me.despawn();
    },
    messages: { wind: () => {} },
  });
  const log = setup.service("log", { messages: { note: (me, { key }) => me.state.keys.push(key) } });
  return setup.world({ entities: [clock, log], join: (_, enter) => enter("hero"), startServices });
}

async function startsIn(sim, seconds = 6): Promise<string[]> {
  await sim.advance(seconds);
  // After a deploy, `sim.admin` has the old definition.
  const { admin } = simulatedAdmin(sim.cluster);
  const log = await sim.settle(admin.read(admin.service("log", "all")));
  expect([sim.violations, sim.cluster.storage.rows.peekAll((key) => key.startsWith("mail/"))]).toEqual([[], []]);
  return log.state.keys.toSorted();
}

test("listed services start once with nobody online, through restarts and a deploy that crashes", async () => {
  const first = worldOf({ clock: ["a", "brief", "a"] });
  let sim = simulate(first, { workers: 2 });
  await sim.settle(sim.admin.send(sim.admin.service("clock", "old"), "wind"));
  expect(await startsIn(sim, 3)).toEqual(["a", "brief", "old"]);
  sim = restart(sim, first);
  expect(await startsIn(sim)).toEqual(["a", "brief", "old"]);
  deploy(sim.cluster, loadRules(worldOf({ clock: ["a", "b", "brief", "old"] })).rules);
  expect(await startsIn(sim)).toEqual(["a", "b", "brief", "old"]);
  deploy(sim.cluster, loadRules(worldOf({ clock: ["brief", "c"] }, { extra: t.u8() })).rules, 1);
  expect(await startsIn(sim)).toEqual(["a", "b", "brief", "c", "old"]);
});

test.each([0, 0.1, 0.3, 0.6])(
  "a service starts once if all crashes after %d s, and its type changes",
  async (seconds) => {
    const sim = simulate(worldOf({ clock: ["a"] }));
    await sim.advance(seconds);
    expect(await startsIn(restart(sim, worldOf({ clock: ["a"] }, { extra: t.u8() })))).toEqual(["a"]);
  },
);

test("a wrong list is an error", () => {
  expect(() => worldOf({ hero: ["a"] })).toThrow('has no "hero"; it has clock, log');
  expect(() => worldOf({ clock: "a" })).toThrow("startServices.clock must be a list of keys");
  expect(() => worldOf({ clock: [""] })).toThrow("key");
});

test("a simulation begins at its startTime", async () => {
  const sim = simulate(worldOf({}), { startTime: new Date("2001-02-03T04:05:06Z") });
  const client = await sim.connect();
  expect(new Date(1000 * client.time).toISOString()).toMatch(/^2001-02-03T04:05:0/);
  expect(() => simulate(worldOf({}), { startTime: new Date("soon") })).toThrow("startTime must be a Date");
  expect(() => simulate(worldOf({}), { startTime: new Date(), beside: sim })).toThrow("takes no startTime");
});
