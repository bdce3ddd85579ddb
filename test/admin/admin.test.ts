import { inspect } from "node:util";
import { expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { shop } from "../support/shop-world.ts";

const ADA = "ada/'; -- 🦉.@%#x";
const rowsOf = (sim) => sim.cluster.storage.rows.peekAll();
const FULL = { depth: null, maxArrayLength: null, maxStringLength: null };
/** The keys of the rows that have this text in their key, index key, version or value. */
const tracesOf = (sim, text: string) =>
  rowsOf(sim).flatMap((row) => (inspect(row, FULL).includes(text) ? row.key : []));

async function loggedOut(sim, options) {
  const client = await sim.connect(options);
  client.close();
  await sim.advance(2);
  return client.me.id;
}

test("a send reaches an online player within three ticks, an offline player, a sleeping region and a service", async () => {
  const sim = simulate(shop(), { workers: 2 });
  const { admin } = sim;
  const bob = await loggedOut(sim, { token: "bob" });
  const ada = await sim.connect({ token: ADA });
  await sim.advance(1);
  expect(await sim.settle(admin.player(ADA))).toBe(ada.me.id);
  expect(await sim.settle(admin.player("nobody"))).toBeNull();
  expect(await sim.settle(admin.send(ada.me.id, "grant", { gold: 5 }))).toBe(true);
  await sim.until(() => ada.me.state.gold === 5, 0.15);

  await sim.settle(Promise.all([1, 2, 3].map((gold) => admin.send(bob, "grant", { gold }))));
  const chest = rowsOf(sim).find(({ key }) => key.startsWith("entity/chest")).value.id;
  await sim.settle(admin.send(chest, "grant", { gold: 7 }));
  await sim.settle(admin.send(admin.service("account", ADA), "earn", { points: 4 }));
  await sim.advance(0.8);
  expect(await sim.settle(admin.read(chest))).toEqual({ id: chest, type: "chest", state: { gold: 7 } });
  const { state } = await sim.settle(admin.read(admin.service("account", ADA)));
  expect([state.points, state.notes.length]).toEqual([4, 20]);
  expect(await sim.settle(admin.read(admin.service("guild", "none")))).toBeNull();
  expect(await sim.settle(admin.list("account", { by: "points", descending: true }))).toMatchObject([
    { key: ADA },
    { key: "bob" },
  ]);
  const back = await sim.connect({ token: "bob" });
  await sim.until(() => back.me.state.gold === 6, 1);
  expect(sim.violations).toEqual([]);
});

test("a send arrives though the bus loses all that the admin object says", async () => {
  const sim = simulate(shop());
  sim.cluster.network.cuts.add((from) => from === "admin");
  await sim.settle(sim.admin.send(sim.admin.service("account", "ada"), "earn", { points: 4 }));
  await sim.until(() => sim.services("account")[0]?.state.points === 4, 3);
});

test("once pays once, when sends race and the store leaves outcomes unknown, and the same seed gives the same history", async () => {
  const run = async () => {
    const sim = simulate(shop(), { workers: 2, seed: 3 });
    const account = sim.admin.service("account", "ada");
    await sim.advance(1);
    sim.cluster.storage.rejectionRate = 0.3;
    const orders = Array.from({ length: 100 }, (_, i) =>
      sim.admin.send(account, "earn", { points: 1 }, { once: `order-${i % 10}` }),
    );
    const results = await sim.settle(Promise.all(orders));
    sim.cluster.storage.rejectionRate = 0;
    await sim.advance(6);
    expect([results.filter(Boolean).length, sim.services("account")[0].state.points, sim.violations]).toEqual([
      10,
      10,
      [],
    ]);
    return sim.cluster.journal.hash;
  };
  expect(await run()).toBe(await run());
});

test("a once key is remembered for 30 days, and then deleted", async () => {
  const sim = simulate(shop());
  const send = () => sim.settle(sim.admin.send(sim.admin.service("guild", "owls"), "enlist", {}, { once: "order" }));
  await send();
  for (const [days, sent] of [
    [29.9, false],
    [30.1, true],
  ]) {
    sim.cluster.workers[0].skewMs = days * 86_400_000;
    await sim.advance(65);
    expect(await send()).toBe(sent);
  }
});

test("auth, join and tasks get the admin object", async () => {
  const sim = simulate(shop());
  await sim.settle(sim.admin.send(sim.admin.service("account", "mallory"), "earn", { points: 666 }));
  await sim.settle(sim.admin.send(sim.admin.service("account", "ada"), "earn", { points: 40 }));
  await sim.advance(2);
  await expect(sim.connect({ token: "mallory" })).rejects.toMatchObject({ code: "refused" });
  const { me } = await sim.connect({ token: "ada" });
  me.actions.order();
  await sim.until(() => me.state.gold === 43);
});

test("bad input is named, and changes nothing", async () => {
  const sim = simulate(shop());
  const { admin } = sim;
  const ada = await loggedOut(sim, { token: "ada" });
  const writers = new Set();
  sim.cluster.storage.senders.add((writer) => writers.add(writer));
  const cases = {
    'no service "gild"': async () => admin.service("gild", "x"),
    "the key of a guild must be text of 1 to 128": async () => admin.service("guild", "x".repeat(129)),
    'no durable message "grunt"': () => admin.send(ada, "grunt"),
    'no durable message "poke"': () => admin.send(ada, "poke"),
    "grant.gold must be": () => admin.send(ada, "grant", { gold: -1 }, { once: "a" }),
    "is null": () => admin.send(null, "grant", { gold: 1 }),
    'no entity "hero.9.9"': () => admin.send("hero.9.9", "grant", { gold: 1 }, { once: "a" }),
    '"account.1.1" is not the id': () => admin.send("account.1.1", "earn"),
    "once must be text of 1 to 256": () => admin.send(ada, "grant", {}, { once: "x".repeat(257) }),
    "not undefined": () => admin.send(ada, "grant", {}, { once: undefined }),
    "moth is not persistent": () => admin.read("moth.1.1"),
    '"notes"': () => admin.list("account", { by: "notes" }),
    "not 17": () => admin.player(17),
    'no user "a"': () => admin.kick("a"),
    'no user "b"': () => admin.exportUser("b"),
    'no user "c"': () => admin.eraseUser("c"),
  };
  for (const [message, call] of Object.entries(cases)) await expect(sim.settle(call())).rejects.toThrow(message);
  expect(writers).not.toContain("admin");
  sim.stopStore();
  await expect(sim.settle(admin.read(ada), 5)).rejects.toThrow("the store does not answer");
});

test.each(["nothing", "a crash", "a broken connection", "a silent worker"])(
  "a kick gives its reason, despite %s",
  async (fault) => {
    const sim = simulate(shop(), { workers: 2 });
    const ada = await sim.connect({ token: "ada" });
    let reason: unknown;
    ada.onStatus((_, why) => (reason = why));
    await sim.advance(1);
    if (fault === "a crash") sim.crashWorker(sim.entities("hero")[0].worker);
    if (fault === "a broken connection") sim.breakConnection(ada);
    if (fault === "a silent worker") sim.cluster.network.cuts.add((_, to) => to.startsWith("g"));
    await sim.settle(sim.admin.kick("ada", "banned"), 6);
    expect(sim.entities("hero")).toEqual([]);
    await sim.until(() => ada.status === "closed");
    expect(reason).toEqual({ code: "kicked", message: "banned" });
    sim.cluster.network.cuts.clear();
    expect((await sim.connect({ token: "ada" })).me.id).toBe(ada.me.id);
    expect(sim.violations).toEqual([]);
  },
);

const USER = "zq-7731";

/** The user is online in its house, and has left its id in every kind of row. */
async function settledUser() {
  const sim = simulate(shop(), { workers: 2 });
  const { admin } = sim;
  const away = await loggedOut(sim, { token: "away" });
  const spare = await loggedOut(sim, { token: USER, character: "Spare" });
  const [user, guest, past] = [
    await sim.connect({ token: USER, character: "Main" }),
    await sim.connect({ token: "guest" }),
    await sim.connect({ token: "past" }),
  ];
  await sim.settle(admin.send(guest.me.id, "grant", { gold: 20 }));
  await sim.settle(admin.send(user.me.id, "curse", { by: USER }));
  await sim.settle(admin.send(admin.service("account", USER), "treat", { to: away }, { once: `order of ${USER}` }));
  user.me.actions.write();
  for (const { me } of [user, guest, past]) me.actions.visit({ house: USER });
  await sim.advance(2);
  guest.me.actions.pay({ to: spare, gold: 15 });
  past.close();
  const hangs = [USER, "other"].map((subject) => ({ subject, message: "", ms: 0 }));
  const put = { indexKey: "hangs", version: "1", value: { handler: "join", transient: false, hangs } };
  sim.cluster.storage.rows.commit([{ key: "hangs/join", expect: null, put }]);
  await sim.advance(3);
  return { sim, user, guest, spare };
}

test("an export has the user's characters, services and messages", async () => {
  const { sim, spare } = await settledUser();
  const data = await sim.settle(sim.admin.exportUser(USER));
  expect(data).toMatchObject({
    user: USER,
    characters: [
      { id: spare, name: "Spare", online: false },
      { name: "Main", online: true, state: { secret: USER } },
    ],
    services: [{ type: "account", key: USER, timers: [{ name: "renew" }] }],
  });
  expect(data.characters[1].state.diary).toHaveLength(20);
  expect(data.messages.map(({ name, dead }) => `${name} ${dead}`).sort()).toEqual(["curse true", "grant false"]);
});

test("erasing an online user leaves no trace of its id, and takes nothing from others", async () => {
  const { sim, user } = await settledUser();
  const kinds = new Set(tracesOf(sim, USER).map((key) => key.split("/")[0]));
  expect([...kinds]).toEqual(
    expect.arrayContaining(["user", "entity", "field", "index", "mail", "venue", "region", "hangs"]),
  );
  const before = sim.violations.length;
  expect(await sim.settle(sim.admin.eraseUser(USER))).toEqual({ mentionedBy: [] });
  expect([tracesOf(sim, USER), user.status]).toEqual([[], "closed"]);
  expect(tracesOf(sim, "other")).toEqual(["hangs/join"]);

  const others = [
    await sim.connect({ token: "guest" }),
    await sim.connect({ token: "away" }),
    await sim.connect({ token: "past" }),
  ];
  await sim.advance(2);
  expect(others.map(({ me, space }) => `${space.name} ${me.state.gold}`)).toEqual(["land 20", "land 9", "land 0"]);
  await sim.connect({ token: "newcomer", character: "Main" });
  expect([tracesOf(sim, USER), sim.violations.slice(before), sim.counters.regions_abandoned]).toEqual([[], [], 0]);
});

test("a sleeping region does not keep the name of an erased instance", async () => {
  const { sim, user, guest } = await settledUser();
  for (const { me } of [user, guest]) me.actions.leave();
  await sim.advance(2);
  await sim.settle(sim.admin.eraseUser(USER));
  guest.close();
  await sim.advance(16);
  expect([sim.entities(), tracesOf(sim, USER)]).toEqual([[], []]);
});

test.each([1, 3, 5, 7])("an erasure whose process dies after %i commits is finished", async (commits) => {
  const { sim } = await settledUser();
  const dying = sim.cluster.workers[0];
  let count = 0;
  sim.cluster.storage.watchers.add(({ changes }) => {
    if (changes.some(({ key }) => key === `user/${USER}`) && ++count === commits) sim.crashWorker(0);
  });
  void dying.admin.eraseUser(USER);
  await sim.until(() => !dying.alive, 30);
  if (commits === 3) await sim.until(() => !sim.cluster.storage.rows.peek(`user/${USER}`), 150);
  else await sim.settle(Promise.all([sim.admin.eraseUser(USER), sim.admin.eraseUser(USER)]));
  expect(tracesOf(sim, USER)).toEqual([]);
});

test("the game's own fields are reported and kept, and so is a service that keyedByUser leaves out", async () => {
  const sim = simulate(shop({ keyedByUser: ["account"] }));
  await loggedOut(sim, { token: "17" });
  for (const [key, user] of [
    ["17", "x"],
    ["owls", "17"],
  ])
    await sim.settle(sim.admin.send(sim.admin.service("guild", key), "enlist", { user }));
  await sim.advance(2);
  expect(await sim.settle(sim.admin.eraseUser("17"))).toEqual({ mentionedBy: ["guild.@owls"] });
  expect(
    sim
      .services()
      .map(({ id }) => id)
      .sort(),
  ).toEqual(["guild.@17", "guild.@owls"]);
  expect(() => shop({ keyedByUser: ["acount"] })).toThrow('"acount"');
});

test("a guest expires that long after it has left, and only the guests who are due are read", async () => {
  const sim = simulate(shop({ guestExpirySeconds: 20 }, { guests: true }));
  const { rows } = sim.cluster.storage;
  const users = () =>
    rowsOf(sim)
      .filter(({ key }) => key.startsWith("user/guest"))
      .map(({ key }) => key.slice(5));
  const stored = (id, indexKey) => ({
    key: `user/${id}`,
    expect: null,
    put: { indexKey, version: "1", value: { entity: "hero.9.9", login: 1 } },
  });
  const client = await sim.connect();
  const [id] = users();
  // As the release stored them.
  rows.commit([stored(`guest:${"a".repeat(32)}`, "users"), stored("ann", "users")]);
  rows.commit(
    Array.from({ length: 2000 }, (_, i) => stored(`later ${i}`, i % 2 ? "accounts" : "guest/009000000000000")),
  );
  let mostRead = 0;
  for (const method of ["range", "list", "read", "rows"]) {
    const original = rows[method].bind(rows);
    rows[method] = (...args) => {
      const found = [...original(...args)];
      mostRead = Math.max(mostRead, found.filter((row) => row?.key.startsWith("user/")).length);
      return found;
    };
  }
  await sim.advance(19);
  expect(users()).toHaveLength(2);
  await sim.advance(20);
  expect([users(), client.status]).toEqual([[id], "connected"]);
  client.close();
  await sim.advance(19);
  expect(users()).toEqual([id]);
  await sim.advance(10);
  expect([tracesOf(sim, id), rows.peek("user/ann").indexKey, sim.violations]).toEqual([[], "accounts", []]);
  expect(mostRead).toBe(2);
});
