// Rows that the running definition cannot use, because their migration has failed or going back has hidden them.
import { defineGame, entity, service, t } from "marchland";
import { defineSetup, type World } from "marchland/server";
import { type Simulation, simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { putEntity } from "../../src/protocol/rows/entities.ts";
import { indexKeyOfService, newServiceRecord } from "../../src/protocol/rows/services.ts";
import { simulatedAdmin } from "../../src/testing/simulator/admin.ts";
import { deployTo } from "../support/deploy.ts";

const USER = "user-4711";

interface Version {
  /** It has each user's diary and attic, and a timer. */
  readonly hasMore?: boolean;
  readonly migrations?: object[];
}

function worldOf({ hasMore, migrations = [] }: Version = {}): World {
  const state = { gold: t.u32(), notes: t.list(t.string(2000)) };
  const game = defineGame({
    entities: {
      hero: entity({
        player: true,
        actions: { visit: { space: t.string(8) }, leave: {}, write: {} },
        timers: hasMore ? { greet: { user: t.string(16) } } : {},
      }),
      chest: entity({ persistent: true, state }),
    },
    services: { bank: service({ state }), ...(hasMore && { diary: service({ state, durable: { note: {} } }) }) },
  });
  const home = { instance: true, persistent: true };
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token || USER }),
    spaces: { land: {}, crypt: { instance: true, closeAfterSeconds: 3 }, house: home, ...(hasMore && { attic: home }) },
  });
  const hero = setup.entity("hero", {
    ...(hasMore && { timers: { greet: () => {} } }),
    actions: {
      visit: (me, { space }) => me.travel(space, { instance: USER }),
      leave: (me) => me.travelBack(),
      write: (me) => {
        me.send(me.service("diary", USER), "note");
        me.after(1000, "greet", { user: USER });
      },
    },
  });
  const diary = hasMore ? [setup.service("diary", { messages: { note: (me) => me.state.gold++ } })] : [];
  // One chest has a large field, and one is in a region that nobody visits.
  const furnish = (space) => {
    for (const x of [1, 500]) space.spawn("chest", { at: { x, y: 1 }, state: { gold: 13 } });
    space.spawn("chest", { at: { x: 2, y: 1 }, state: { gold: 13, notes: ["a".repeat(2000)] } });
  };
  return setup.world({
    migrations,
    keyedByUser: hasMore ? ["house", "diary", "attic"] : ["house"],
    entities: [hero, ...diary],
    populate: {
      land: (land) => void land.spawn("chest", { at: { x: 1, y: 1 } }),
      crypt: furnish,
      house: furnish,
      ...(hasMore && { attic: furnish }),
    },
    join: (_, enter) => enter("hero"),
  });
}

async function deploy(sim: Simulation, version: Version) {
  deployTo(sim, worldOf(version));
  await sim.until(() => !sim.cluster.deploying);
  await sim.advance(0.5);
  return simulatedAdmin(sim.cluster).admin;
}

async function visit(sim: Simulation, space: string) {
  const client = await sim.connect();
  client.me.actions.visit({ space });
  await sim.advance(1);
  client.me.actions.leave();
  await sim.advance(1);
  return client;
}

const keysWith = ({ cluster }: Simulation, pattern: RegExp) =>
  cluster.storage.rows.peekAll().flatMap((row) => (pattern.test(JSON.stringify(row)) ? row.key : []));
const failingFor = (type: string) => [{ [type]: (old) => (old.gold === 13 ? old.no.such : old) }];
const TRACES = new RegExp(`${USER}|aaaaaaaaaaaa`);

test("an instance that closes takes along its entities whose migration has failed", async () => {
  const sim = simulate(worldOf());
  await visit(sim, "crypt");
  await deploy(sim, { migrations: failingFor("chest") });
  await sim.until(() => keysWith(sim, /"key":"ruin/).length > 0, 20);
  await sim.until(() => keysWith(sim, /"key":"ruin/).length === 0, 40);
  expect([keysWith(sim, /"key":"(entity\/chest|field)/).length, sim.violations]).toEqual([1, []]);
});

test("an erasure deletes the entities of the user's instance whose migration has failed", async () => {
  const sim = simulate(worldOf());
  await visit(sim, "house");
  const admin = await deploy(sim, { migrations: failingFor("chest") });
  await sim.settle(admin.eraseUser(USER), 90);
  expect([keysWith(sim, TRACES), sim.violations]).toEqual([[], []]);
});

test("an export and an erasure find what going back has hidden", async () => {
  const sim = simulate(worldOf());
  await deploy(sim, { hasMore: true });
  const client = await visit(sim, "attic");
  client.me.actions.write();
  await sim.advance(1);
  const admin = await deploy(sim, {});
  expect
    .soft(await sim.settle(admin.exportUser(USER)))
    .toMatchObject({ characters: [{ timers: [{ name: "greet" }] }], services: [{ type: "diary" }] });
  await sim.settle(admin.eraseUser(USER), 90);
  expect([keysWith(sim, TRACES), sim.violations]).toEqual([[], []]);
});

test("a migration that is mended before the background has finished is tried again on the rows that have failed", async () => {
  const sim = simulate(worldOf());
  await sim.advance(0.1);
  const { rows } = sim.cluster.storage;
  const banks = Array.from({ length: 400 }, (_, gold) => newServiceRecord(`bank.@${1000 + gold}`, { gold, notes: [] }));
  rows.commit(banks.map((record) => putEntity(record, indexKeyOfService(record.id), null)));
  await deploy(sim, { migrations: failingFor("bank") });
  await sim.until(() => rows.peek("migration")?.value.failures === 1);
  await deploy(sim, { migrations: [{ bank: (old) => old }] });
  expect(rows.peek("migration").value.after).not.toBeNull();
  await sim.until(() => rows.peek("entity/bank.@1013").value.revision === 1, 10);
});
