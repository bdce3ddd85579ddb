import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test, vi } from "vitest";
import { LIMITS, TIMES } from "../../src/base/limits.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { CLOSE_CODES } from "../../src/protocol/wire/constants.ts";
import { game, Meadow, type MeadowOptions, statusesOf, upTo } from "../support/meadow.ts";

const never = (): Promise<never> => new Promise(() => {});

async function rawLogin({ sim }: Meadow, hello: object, gateway = 0) {
  const raw = sim.cluster.openRaw(gateway);
  raw.send(JSON.stringify({ protocol: 2, ...hello }));
  await sim.until(() => raw.received.length + raw.closes.length > 0);
  return { raw, welcome: JSON.parse(String(raw.received[0] ?? "{}")) };
}

test.each<[string, MeadowOptions, string]>([
  ["auth gives null", { auth: () => null }, "refused"],
  ["auth throws", { auth: (token) => Promise.reject(new Error(`no table for ${token}`)) }, "login_failed"],
  ["auth never answers", { auth: never }, "login_failed"],
  ["auth gives too long an id", { auth: () => ({ id: "x".repeat(LIMITS.userIdLength + 1) }) }, "login_failed"],
  ["join throws", { beforeJoin: () => Promise.reject(new Error("no table")) }, "login_failed"],
  ["join never answers", { beforeJoin: never }, "login_failed"],
])("a login fails by its deadline, and gives nothing away, if %s", async (_, options, code) => {
  const { sim } = new Meadow(options);
  const start = sim.time;
  const error = await sim.connect({ token: "secret-token" }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code, message: expect.not.stringContaining("table") });
  expect(sim.time - start).toBeLessThan(TIMES.hookMs / 1000 + 0.5);
  expect(JSON.stringify(sim.logs)).not.toContain("secret-token");
  expect(sim.counters.logins_refused).toBe(1);
  expect(sim.entities()).toEqual([]);
});

test("a login times out while the store is down, and works once it is back", async () => {
  const meadow = new Meadow();
  await meadow.sim.advance(1);
  meadow.sim.stopStore();
  await expect(meadow.join("ann")).rejects.toMatchObject({ code: "login_timeout" });
  meadow.sim.startStore();
  const ann = await meadow.join("ann");
  expect(await meadow.ask(ann, (me) => me.userId)).toBe("ann");
});

test("a guest's key finds its character again, and another guest gets another", async () => {
  const world = defineSetup(game, { spaces: { land: {} } }).world({
    entities: [],
    join: (user, enter) => enter("hero", { state: { name: user.name, note: user.id.slice(0, 40) } }),
  });
  const sim = simulate(world, { gateways: 2 });
  const kept = new Map<string, string>();
  const storage = { getItem: (key: string) => kept.get(key) ?? null, setItem: kept.set.bind(kept) };
  const first = await sim.connect({ name: " Ann\n", storage });
  first.close();
  await sim.advance(20);
  const [other, again] = [await sim.connect({ name: "Ann" }), await sim.connect({ storage })];
  expect(again.me).toMatchObject({ id: first.me.id, state: { name: "Ann" } });
  expect(other.me.id).not.toBe(first.me.id);
  expect(JSON.stringify(sim.entities())).not.toContain([...kept.values()][0]);
});

test.each([1, 2])("a second login replaces the first, with %i gateways", async (gateways) => {
  const meadow = new Meadow({ gateways, workers: 2 });
  const first = await meadow.join("ann");
  const statuses = statusesOf(first);
  first.me.actions.say({ n: 1 });
  first.me.move({ x: 1, y: 0 });
  await meadow.sim.advance(1);
  const second = await meadow.join("ann");
  second.me.actions.say({ n: 2 });
  await meadow.sim.advance(1);
  const { x } = second.me.latest;
  await meadow.sim.advance(20);
  expect(statuses).toEqual(["closed: replaced"]);
  expect(second.status).toBe("connected");
  expect(meadow.sim.entities()).toMatchObject([{ id: first.me.id, x, state: { said: [1, 2] } }]);
});

test.each(upTo(4))("two first logins of one user at once make one character, seed %i", async (seed) => {
  const { sim } = new Meadow({ gateways: 2, workers: 2, seed });
  const lines = [0, 1].map((gateway) => sim.cluster.openRaw(gateway));
  for (const line of lines) line.send(JSON.stringify({ protocol: 2, token: "ann" }));
  await sim.advance(5);
  expect(sim.entities()).toHaveLength(1);
  expect(lines.flatMap(({ closes }) => closes)).toMatchObject([{ code: CLOSE_CODES.replaced }]);
});

test.each([0, 1])("a resume key takes over at once on gateway %i, while the old socket seems open", async (gateway) => {
  const meadow = new Meadow({ gateways: 2 });
  const old = await rawLogin(meadow, { token: "ann" });
  const start = meadow.sim.time;
  const { welcome } = await rawLogin(meadow, { token: "ann", resume: old.welcome.resume }, gateway);
  expect(meadow.sim.time - start).toBeLessThan(0.5);
  expect(welcome).toMatchObject({ id: old.welcome.id, resumed: true });
  await meadow.sim.advance(20);
  expect(old.raw.closes).toHaveLength(1);
  expect(meadow.calls.map(({ handler }) => handler)).toEqual(["login"]);
});

test("a resume key is no use to another user, or after a second login", async () => {
  const meadow = new Meadow();
  const { raw, welcome } = await rawLogin(meadow, { token: "ann" });
  const bob = await rawLogin(meadow, { token: "bob", resume: welcome.resume });
  expect(bob.welcome.resumed).toBe(false);
  expect(bob.welcome.id).not.toBe(welcome.id);

  raw.cut();
  const second = await meadow.join("ann");
  const late = await rawLogin(meadow, { token: "ann", resume: welcome.resume });
  expect(late.raw.closes).toMatchObject([{ code: CLOSE_CODES.replaced }]);
  await meadow.sim.advance(2);
  expect(second.status).toBe("connected");
});

test.each(["connection", "gateway"])("a player whose %s is gone stops, leaves, and is found later", async (lost) => {
  const meadow = new Meadow({ gateways: 2, workers: 2 });
  const { sim } = meadow;
  const ann = await sim.connect({ token: "ann", reconnectSeconds: 0 });
  const bob = await meadow.join("bob");
  ann.me.actions.say({ n: 1 });
  ann.me.move({ x: 0.2, y: 0 });
  await sim.advance(1);
  if (lost === "gateway") sim.crashGateway(0);
  else sim.breakConnection(ann);
  await sim.advance(3);
  const { x } = await meadow.find(ann.me.id, "hero");
  await sim.advance(TIMES.resumeMs / 1000 - 7);
  expect(bob.entities.has(ann.me.id)).toBe(true);
  await sim.advance(6);
  expect(bob.entities.has(ann.me.id)).toBe(false);
  expect(meadow.seen(ann.me.id, "logout")).toHaveLength(1);

  await sim.advance(30);
  expect((await meadow.join("ann", 500, 500)).me).toMatchObject({ id: ann.me.id, latest: { x }, state: { said: [1] } });
  expect(meadow.seen(ann.me.id, "login")).toHaveLength(2);
});

test("a client that is away too long to resume logs in afresh by itself", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const ann = await meadow.join("ann");
  const { id } = ann.me;
  sim.crashGateway(0);
  await sim.advance(25);
  expect(meadow.seen(id, "logout")).toHaveLength(1);
  sim.cluster.addGateway(0);
  await sim.until(() => ann.status === "connected");
  expect(await meadow.ask(ann, (me) => me.id)).toBe(id);
});

test("a hidden tab, which sends nothing for minutes, stays in the world", async () => {
  const meadow = new Meadow();
  const { raw, welcome } = await rawLogin(meadow, { token: "ann" });
  await meadow.sim.advance(150);
  expect(raw.closes).toEqual([]);
  expect(meadow.sim.entities()).toMatchObject([{ id: welcome.id }]);
});

test("a join that is cancelled at any moment leaves no avatar behind", async () => {
  const meadow = new Meadow({ workers: 2 });
  const { sim } = meadow;
  const bob = await meadow.join("bob");
  let welcomed = 0;
  for (const ms of upTo(60)) {
    const raw = sim.cluster.openRaw();
    raw.send(JSON.stringify({ protocol: 2, token: `p${ms}` }));
    await sim.advance((3 * ms - 3) / 1000);
    raw.close(CLOSE_CODES.left);
    if (raw.received.length > 0) welcomed++;
  }
  await sim.advance(3);
  expect(welcomed).toBeGreaterThan(0);
  expect(sim.entities().map(({ id }) => id)).toEqual([bob.me.id]);
  expect(bob.entities.size).toBe(1);
});

test("a despawned player is told so, and its user gets a new character", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const statuses = statusesOf(ann);
  meadow.order(ann, (me) => me.despawn());
  await meadow.sim.until(() => statuses.length > 0);
  expect(statuses).toEqual(["closed: despawned"]);
  await meadow.sim.advance(1);
  expect((await meadow.join("ann")).me.id).not.toBe(ann.me.id);
});

test("an old resume key works again if the welcome that replaced it was lost", async () => {
  const meadow = new Meadow();
  const old = await rawLogin(meadow, { token: "ann" });
  old.raw.cut();
  await meadow.sim.until(() => meadow.seen(old.welcome.id, "logout").length > 0, 30);
  await meadow.sim.advance(1);
  const hello = { token: "ann", resume: old.welcome.resume };
  (await rawLogin(meadow, hello)).raw.cut();
  expect((await rawLogin(meadow, hello)).welcome).toMatchObject({ id: old.welcome.id, resumed: false });
});

test("a replaced login that has not been told so can do nothing, and learns it from the store", async () => {
  const meadow = new Meadow({ gateways: 2 });
  const { network, gateways, workers } = meadow.sim.cluster;
  const first = await meadow.join("ann");
  const statuses = statusesOf(first);
  network.cuts.add((from, to) => from === workers[0]!.address && to === gateways[0]!.address);
  const second = await meadow.join("ann");
  first.me.actions.say({ n: 1 });
  await meadow.sim.advance(0.3);
  second.me.actions.say({ n: 2 });
  await meadow.sim.advance(3);
  expect([meadow.seen(first.me.id, "say"), statuses]).toEqual([[2], ["closed: replaced"]]);
});

test("of two logins on one gateway, the later one stays though the store answers it first", async () => {
  const meadow = new Meadow();
  const { storage } = meadow.sim.cluster;
  const commit = storage.commit.bind(storage);
  let answer: (() => void) | undefined;
  await meadow.sim.advance(1);
  vi.spyOn(storage, "commit").mockImplementationOnce((writer, changes, done) =>
    commit(writer, changes, (conflicts) => (answer = () => done(conflicts))),
  );
  const first = meadow.sim.cluster.openRaw();
  first.send(JSON.stringify({ protocol: 2, token: "ann" }));
  await meadow.sim.until(() => answer);
  const second = await meadow.join("ann");
  answer!();
  await meadow.sim.advance(3);
  expect([first.closes, second.status]).toMatchObject([[{ code: CLOSE_CODES.replaced }], "connected"]);
});

test.each(["user", "entity"] as const)("a failed read of the %s makes no second character", async (kind) => {
  const beforeJoin = vi.fn();
  const meadow = new Meadow({ beforeJoin });
  const { me } = await meadow.join("ann");
  const gateway = meadow.sim.cluster.gateways[0]!;
  const read = gateway.read.bind(gateway);
  const prefix = keyOf[kind]("" as never);
  let failures = 0;
  vi.spyOn(gateway, "read").mockImplementation((keys, done) =>
    read(keys, keys[0]!.startsWith(prefix) && failures++ === 0 ? () => done(null) : done),
  );
  expect((await meadow.join("ann")).me.id).toBe(me.id);
  expect([failures > 1, beforeJoin.mock.calls.length]).toEqual([true, 1]);
});

test("join runs once, though the store is slow to take the character", async () => {
  const beforeJoin = vi.fn();
  const meadow = new Meadow({ beforeJoin });
  const { sim } = meadow;
  await sim.advance(1);
  sim.cluster.storage.full = true;
  const raw = sim.cluster.openRaw();
  raw.send(JSON.stringify({ protocol: 2, token: "ann" }));
  await sim.advance(2);
  sim.cluster.storage.full = false;
  await sim.until(() => raw.received.length > 0);
  expect(beforeJoin).toHaveBeenCalledOnce();
});

test.each(["auth", "join"])("a client that leaves during %s is not signed in", async (hook) => {
  const waiting: (() => void)[] = [];
  const wait = (now: string) => now === hook && new Promise<void>((resolve) => waiting.push(resolve));
  const beforeJoin = vi.fn(() => wait("join"));
  const { sim } = new Meadow({ beforeJoin, auth: async (id) => (await wait("auth")) || { id } });
  const raw = sim.cluster.openRaw();
  raw.send(JSON.stringify({ protocol: 2, token: "ann" }));
  await sim.until(() => waiting.length > 0);
  raw.close();
  await sim.advance(0.2);
  waiting[0]!();
  await sim.advance(1);
  expect(sim.cluster.storage.rows.peek(keyOf.user("ann"))).toBeUndefined();
  expect(beforeJoin).toHaveBeenCalledTimes(Number(hook === "join"));
  expect(sim.cluster.gateways[0]!.member!.gauges().queued_logins).toBe(0);
});

test.each([
  [() => Promise.reject(new Error("no table")), "join failed: no table"],
  [() => ({ type: "hero" }), "join failed: it must give what enter(…) gave"],
])("the log says what is wrong with a join, %#", async (join, message) => {
  const setup = defineSetup(game, { spaces: { land: {} } });
  const sim = simulate(setup.world({ entities: [], join: join as never }));
  await expect(sim.connect()).rejects.toMatchObject({ code: "login_failed" });
  expect(sim.logs.at(-1)?.message).toContain(message);
});
