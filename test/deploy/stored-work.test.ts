// What becomes of timers, tasks, messages, services and users across a deploy, in virtual time.
import { defineGame, entity, service, t, walk } from "marchland";
import { defineSetup, type World } from "marchland/server";
import { type Simulation, simulate } from "marchland/testing";
import { describe, expect, test } from "vitest";
import { putEntity } from "../../src/protocol/rows/entities.ts";
import { indexKeyOfService, newServiceRecord } from "../../src/protocol/rows/services.ts";
import { simulatedAdmin } from "../../src/testing/simulator/admin.ts";
import { deployTo } from "../support/deploy.ts";

interface Version {
  /** It has a type of entity, a type of service and a timer that the others lack. */
  readonly hasMore?: boolean;
  readonly unit?: number;
  readonly indexes?: string[];
  readonly migrations?: object[];
  readonly charge?: () => Promise<number>;
}

function worldOf({ hasMore, unit = 16, indexes = [], migrations = [], charge = async () => 0 }: Version = {}): World {
  const state = { gold: t.u32(), heard: t.list(t.string(40)) };
  const [durable, ring] = [{ grant: { gold: t.u32() } }, { ring: { n: t.u8() } }];
  const game = defineGame({
    entities: {
      hero: entity({
        player: true,
        state,
        durable,
        movement: walk({ speed: 4 }),
        actions: { buy: {}, give: {}, wind: {}, earn: {} },
        timers: hasMore ? ring : {},
      }),
      hen: entity({ state }),
      chest: entity({ persistent: true, state, durable }),
      ...(hasMore && { clock: entity({ persistent: true, state, timers: ring }) }),
    },
    services: {
      bank: service({ state, durable, indexes, messages: { buy: {} } }),
      ...(hasMore && { diary: service({ state, durable, timers: ring }) }),
    },
  });
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token || "ann" }),
    tasks: { charge },
    spaces: { land: { unit } },
  });
  const grant = (me, { gold }) => {
    me.state.gold += gold;
  };
  const buy = (me) => me.task("charge");
  const wind = (me) => me.after(3, "ring", { n: 7 });
  const timers = { ring: (me, { n }) => me.state.heard.push(`ring ${n}`) };
  const tasks = { charge: (me, { value, error }) => me.state.heard.push(error ?? `paid ${value}`) };
  const hero = setup.entity("hero", {
    tasks,
    messages: { grant },
    ...(hasMore && { timers }),
    actions: {
      earn: (me) => grant(me, { gold: 1 }),
      buy: (me) => {
        buy(me);
        me.spawn("hen");
        me.send(me.service("bank", "ann"), "buy");
      },
      give: (me) => {
        me.state.gold++;
        for (const to of [me.service("bank", "ann"), me.nearest("chest", 8).id]) me.send(to, "grant", { gold: 1 });
      },
      wind: (me) => {
        wind(me);
        me.spawn("clock");
        me.send(me.service("diary", me.id), "grant", { gold: 1 });
      },
    },
  });
  const more = hasMore
    ? [
        setup.entity("clock", { start: wind, timers }),
        setup.service("diary", { start: wind, timers, messages: { grant } }),
      ]
    : [];
  return setup.world({
    migrations,
    keyedByUser: ["bank"],
    characters: { max: 2 },
    entities: [
      hero,
      setup.entity("hen", { start: buy, tasks }),
      setup.entity("chest", { messages: { grant } }),
      setup.service("bank", { tasks, messages: { grant, buy } }),
      ...more,
    ],
    populate: { land: (land) => void land.spawn("chest", { at: { x: 17, y: 1 } }) },
    join: (_, enter) => enter("hero", { at: { space: "land", x: 14, y: 1 } }),
  });
}

/** Gives the admin object of the new version. */
async function deploy(sim: Simulation, version: Version) {
  deployTo(sim, worldOf(version));
  await sim.until(() => !sim.cluster.deploying);
  await sim.advance(0.5);
  return simulatedAdmin(sim.cluster).admin;
}

const keysIn = ({ cluster }: Simulation, pattern: RegExp) =>
  Array.from(cluster.storage.rows.rows(), ({ key }) => key).filter((key) => pattern.test(key));
const heardBy = (sim: Simulation) =>
  Object.fromEntries(
    [...sim.entities(), ...sim.services()].flatMap(({ type, state }) =>
      type === "chest" ? [] : [[type, state.heard]],
    ),
  );
const failingFor = (type: string, gold: number) => [{ [type]: (old) => (old.gold === gold ? old.no.such : old) }];

test.each([
  ["during the pause", 0.06, { unit: 8 }],
  ["after the switch", 2, {}],
  ["long after its regions have been resized", 7, { unit: 8 }],
])("G14: a task that finishes %s gives its result to its entity, once", async (_, seconds, next) => {
  const { promise, resolve } = pending();
  const sim = simulate(worldOf({ charge: () => promise }), { workers: 2 });
  const client = await sim.connect();
  client.me.actions.buy();
  await sim.advance(1);
  deployTo(sim, worldOf(next));
  await sim.advance(seconds);
  resolve(42);
  const paid = { hero: ["paid 42"], hen: ["paid 42"], bank: ["paid 42"] };
  await sim.advance(2.5);
  expect(heardBy(sim)).toEqual(paid);
  await sim.until(() => keysIn(sim, /task/).length === 0, 15);
  expect([heardBy(sim), sim.violations]).toEqual([paid, []]);
  expect(sim.cluster.workers.map(({ alive }) => alive)).toEqual([false, false, true, true]);
});

test.each([
  ["online", { unit: 8 }],
  ["offline", { migrations: [{ hero: (old) => old }] }],
])("G14: the admin object of a replaced process still pays a player who is %s, and bans", async (how, next) => {
  const sim = simulate(worldOf());
  const client = await sim.connect();
  if (how === "offline") client.close();
  await sim.advance(1);
  const doubled = [...(next.migrations ?? []), { "hero.grant": ({ gold }) => ({ gold: 2 * gold }) }];
  const admin = await deploy(sim, { ...next, migrations: doubled });
  await sim.settle(admin.read(client.me.id));
  const old = sim.admin;
  const pay = async (options) => old.send(await old.player("ann"), "grant", { gold: 5 }, options);
  const sent = [{ once: "order" }, { once: "order" }, {}].map(pay);
  expect((await sim.settle(Promise.all(sent))).sort()).toEqual([false, true, true]);
  await expect(sim.settle(old.send("chest.none.0", "grant"))).rejects.toThrow("there is no entity");
  await sim.settle(old.ban("bob"));
  await expect(sim.connect({ token: "bob" })).rejects.toThrow("banned");
  expect(await sim.settle(old.unban("bob"))).toBe(true);
  await sim.advance(3);
  const { me } = how === "offline" ? await sim.connect() : client;
  await sim.advance(2);
  expect([me.state.gold, keysIn(sim, /^mail/), sim.violations]).toEqual([20, [], []]);
});

function pending() {
  let resolve = (_: number): void => {};
  const promise = new Promise<number>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

test("G14: durable messages that are in flight at the switch are delivered exactly once", async () => {
  const sim = simulate(worldOf(), { workers: 2 });
  const client = await sim.connect();
  await sim.advance(1);
  let given = 0;
  const stop = sim.cluster.timeline.every(50, () => {
    client.me.actions.give();
    given++;
  });
  await sim.advance(0.5);
  deployTo(sim, worldOf({ unit: 8, migrations: [{ chest: (old) => old }] }));
  await sim.until(() => !sim.cluster.deploying);
  const waiting = Array.from(sim.cluster.storage.rows.rows()).filter(({ indexKey }) => indexKey.startsWith("post/"));
  expect(waiting.length).toBeGreaterThan(0);
  stop();
  await sim.advance(5);
  const gold = keysIn(sim, /^entity\//).map((key) => sim.cluster.storage.rows.peek(key).value.state.gold);
  expect([gold, sim.violations]).toEqual([[given, given, given], []]);
});

test("G12: timers whose name or type is hidden by going back fire once when it returns", async () => {
  const sim = simulate(worldOf());
  await deploy(sim, { hasMore: true });
  const client = await sim.connect();
  client.me.actions.wind();
  await sim.until(() => keysIn(sim, /^entity\/(clock|diary)/).length === 2);
  await sim.advance(0.5);
  await deploy(sim, {});
  await sim.advance(5);
  // The page has closed, since this version lacks types that it knows.
  await sim.connect();
  expect(heardBy(sim)).toEqual({ hero: [] });
  await deploy(sim, { hasMore: true });
  await sim.advance(6);
  expect(heardBy(sim)).toEqual({ hero: ["ring 7"], clock: ["ring 7"], diary: ["ring 7"] });
  expect(sim.counters.migrations_failed).toBe(0);
});

test("G14: a service whose migration fails stays as it was, and takes its messages once it is mended", async () => {
  const sim = simulate(worldOf());
  const [good, bad] = ["bank.@good", "bank.@bad"];
  const grant = (admin, to: string, gold: number) => sim.settle(admin.send(to, "grant", { gold }));
  const gold = () => Object.fromEntries(sim.services().map(({ key, state }) => [key, state.gold]));
  await grant(sim.admin, good, 1);
  await grant(sim.admin, bad, 13);
  await sim.advance(1);
  const admin = await deploy(sim, { migrations: failingFor("bank", 13) });
  const before = sim.cluster.storage.rows.read([`entity/${bad}`]);
  for (const to of [good, bad]) await grant(admin, to, 100);
  await sim.advance(4);
  expect([gold(), sim.cluster.storage.rows.read([`entity/${bad}`])]).toEqual([{ good: 101 }, before]);
  expect((await sim.settle(admin.list("bank"))).map(({ key }) => key)).toEqual(["good"]);
  expect(sim.logs).toContainEqual(expect.objectContaining({ level: "error", details: { row: `entity/${bad}` } }));
  await deploy(sim, { migrations: [{ bank: (old) => old }] });
  await sim.until(() => gold().bad === 113);
  expect(sim.violations).toEqual([]);
});

test.each([30, 1100])("admin.list never gives part of an index that is being built, of %i services", async (count) => {
  const sim = simulate(worldOf());
  await sim.advance(0.1);
  const records = Array.from({ length: count }, (_, gold) =>
    newServiceRecord(`bank.@${1e4 + gold}`, { gold, heard: [] }),
  );
  sim.cluster.storage.rows.commit(records.map((record) => putEntity(record, indexKeyOfService(record.id), null)));
  const admin = await deploy(sim, { indexes: ["gold"] });
  const richest = async () =>
    (await sim.settle(admin.list("bank", { by: "gold", descending: true, limit: 2 }))).map(({ state }) => state.gold);
  expect(keysIn(sim, /^index\//)).toEqual([]);
  if (count > 1000) {
    await expect(richest()).rejects.toThrow("the index bank.gold is still being built");
    expect(await sim.settle(admin.list("bank", { limit: 2 }))).toHaveLength(2);
    await sim.advance(4);
  }
  expect(await richest()).toEqual([count - 1, count - 2]);
});

describe("a user whose character was online at a deploy, and then failed its migration", () => {
  async function stranded() {
    const sim = simulate(worldOf({ indexes: ["gold"] }));
    const [ann] = [await sim.connect({ character: { name: "Ann" } }), await sim.connect({ token: "bob" })];
    ann.me.actions.earn();
    for (const [key, gold] of Object.entries({ ann: 1, bob: 2 }))
      await sim.settle(sim.admin.send(`bank.@${key}`, "grant", { gold }));
    await sim.advance(1);
    const migrations = [...failingFor("hero", 1), ...failingFor("bank", 1)];
    const admin = await deploy(sim, { indexes: ["gold"], migrations });
    await sim.until(() => ann.status === "closed");
    const row = sim.cluster.storage.rows.peek(`entity/${ann.me.id}`);
    expect(row.indexKey).toMatch(/^at\//);
    return { sim, admin, id: ann.me.id };
  }

  test("can be kicked, exported and erased, with a service that has failed too", async () => {
    const { sim, admin, id } = await stranded();
    await sim.settle(admin.kick("ann"), 1);
    expect(await sim.settle(admin.exportUser("ann"))).toMatchObject({
      characters: [{ id, online: false, state: { gold: 1 } }],
      services: [{ key: "ann", state: { gold: 1 } }],
    });
    await sim.settle(admin.eraseUser("ann"), 1);
    expect([keysIn(sim, new RegExp(`ann|${id}`)), sim.violations]).toEqual([[], []]);
  });

  test("can play another character, and the first again once it is mended", async () => {
    const { sim, id } = await stranded();
    await sim.connect({ character: { name: "Other" } });
    await deploy(sim, { indexes: ["gold"], migrations: [{ hero: (old) => old }, { bank: (old) => old }] });
    const { me } = await sim.connect({ character: { name: "Ann" } });
    expect([me.id, me.state.gold, sim.violations]).toEqual([id, 1, []]);
  });
});

test("an erasure finds the user's services whose type is hidden by going back", async () => {
  const sim = simulate(worldOf());
  await deploy(sim, { hasMore: true });
  (await sim.connect()).me.actions.wind();
  await sim.until(() => keysIn(sim, /^entity\/diary/).length === 1);
  const admin = await deploy(sim, {});
  await sim.settle(admin.eraseUser("ann"));
  expect(keysIn(sim, /diary/)).toEqual([]);
});

test("a client that resumes on another gateway while its player's handoff is unsaved plays again at once", async () => {
  const sim = simulate(worldOf(), { gateways: 2 });
  const { storage, workers, gateways } = sim.cluster;
  const client = await sim.connect();
  await sim.advance(1);
  const [{ id, region }] = sim.entities("hero");
  client.me.move({ x: 1, y: 0 });
  await sim.until(() => sim.entities("hero")[0].x > 15.6);
  // The store goes on naming the region that the player has left.
  storage.lagsMs.set(workers[0].address, 5000);
  await sim.until(() => sim.entities("hero").some((hero) => hero.region !== region));
  sim.crashGateway(gateways.findIndex(({ member }) => member.gauges().players === 1));
  client.me.actions.earn();
  await sim.until(() => client.me.state.gold === 1, 0.4);
  expect(storage.rows.peek(`entity/${id}`).indexKey).toBe(`at/${region}`);
});
