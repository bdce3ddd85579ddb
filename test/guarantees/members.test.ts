import { expect, test, vi } from "vitest";
import { isGateway } from "../../src/protocol/cluster/packet.ts";
import { indexKeyOf, keyOf, OUTDATED, WORLD_KEY } from "../../src/protocol/rows/rows.ts";
import { corner } from "../support/corner.ts";
import { Meadow, type MeadowOptions, statusesOf, TICK_SECONDS, upTo } from "../support/meadow.ts";
import { withholdAnswers, withholdCommits } from "../support/withholding.ts";

async function neighbours(options: MeadowOptions = {}) {
  const { meadow, sim, ann, bob, worker } = await corner(options);
  const isTakenOver = (): boolean =>
    sim.entities("hero").some((hero) => hero.id === ann.me.id && hero.worker !== worker);
  return { meadow, sim, ann, bob, first: sim.cluster.workers[worker]!, isTakenOver };
}

test("G1: a worker that is cut off from the bus learns of its takeover from the store, with nothing to commit", async () => {
  const { sim, first, isTakenOver } = await neighbours();
  sim.cluster.network.cuts.add((from, to) => from === first.address || to === first.address);
  withholdCommits(sim.cluster, (_, writer) => writer === first.address);
  await sim.until(isTakenOver);
  await sim.advance(2.5);
  expect(first.member!.records()).toEqual([]);
});

test("G1: a worker that is cut off from the store learns of its takeover from the bus", async () => {
  const { sim, first, isTakenOver } = await neighbours();
  sim.cluster.network.cuts.add((from) => from === first.address);
  for (const call of ["read", "list", "commit"] as const) vi.spyOn(first, call).mockImplementation(() => {});
  await sim.until(isTakenOver);
  await sim.advance(0.5);
  expect(first.member!.records()).toEqual([]);
});

test("G7: a worker that starts while the others are slow to be heard takes nothing from them", async () => {
  const { meadow, sim } = await neighbours();
  const { workers, network } = sim.cluster;
  const newcomer = workers[sim.addWorker()]!;
  network.cuts.add((from, to) => to === newcomer.address && from !== to);
  await sim.advance(0.1);
  const need = { kind: "need", regions: [sim.entities("hero")[0]!.region], near: true, forwarded: true };
  meadow.deliver(newcomer, need);
  await sim.advance(1);
  expect(sim.counters.takeovers).toBe(0);
});

test("a packet from a member with another game definition is ignored", async () => {
  const { meadow, sim, first } = await neighbours();
  const { rules } = sim.cluster;
  const asked = (digest: string): number => {
    meadow.deliver(first, { kind: "drain", draining: true }, digest);
    return sim.logs.filter(({ message }) => message.startsWith("draining")).length;
  };
  expect([asked("another"), asked(rules.digest)]).toEqual([0, 1]);
});

test.each(["gateways", "workers"] as const)("%s that missed an upgrade stop, and store nothing", async (kind) => {
  const meadow = new Meadow();
  const { storage, journal, [kind]: members } = meadow.sim.cluster;
  await meadow.sim.advance(1);
  const { key, indexKey, version, value } = storage.rows.peek(WORLD_KEY)!;
  storage.rows.commit([{ key, expect: version, put: { indexKey, version: "newer", value } }]);
  const before = [...storage.rows.rows()];
  if (kind === "workers") await meadow.scatter();
  else meadow.sim.cluster.openRaw().send(JSON.stringify({ protocol: 2, token: "ann" }));
  await meadow.sim.until(() => !members[0]!.alive);
  expect(journal.violations.splice(0)).toMatchObject([{ message: expect.stringContaining(OUTDATED) }]);
  expect([...storage.rows.rows()]).toEqual(before);
});

test("G7: a drain does not wait for a neighbour's commit that is slow to land", async () => {
  const { meadow, sim, first, bob } = await neighbours();
  const { release } = withholdCommits(sim.cluster, (_, writer) => writer !== first.address);
  meadow.order(bob, (me) => me.travel({ x: 8, y: 8 }));
  await sim.until(() => sim.cluster.residents().some(({ held }) => held));
  first.drain();
  await sim.until(() => !first.alive, 5);
  release();
  expect(await meadow.ask(bob, (me) => me.x)).toBe(8);
});

test("G6: a message that is sent in its region's last tick on a worker arrives on the next worker", async () => {
  const { meadow, sim, first, ann } = await neighbours();
  for (const n of upTo(20)) {
    if (n === 10) first.drain();
    meadow.order(ann, (me) => me.send(me.id, "ping", { n }));
    await sim.advance(TICK_SECONDS);
  }
  await sim.advance(2);
  expect([first.alive, meadow.seen(ann.me.id, "ping")]).toEqual([false, upTo(20)]);
});

test("G7: a task that ends while its region is between two workers still gives its result", async () => {
  let finish = (_: number): void => {};
  const { meadow, sim, first, ann } = await neighbours({ work: () => new Promise((resolve) => (finish = resolve)) });
  await meadow.ask(ann, (me) => me.task("work", 0));
  const { release } = withholdCommits(sim.cluster, (_, writer) => writer !== first.address);
  first.drain();
  await sim.until(() => first.member!.records().length === 0);
  await sim.advance(0.3);
  finish(42);
  await sim.advance(0.5);
  release();
  await sim.advance(2);
  expect(meadow.seen(ann.me.id, "work")).toEqual([{ ok: true, value: 42 }]);
});

test("G7: a client whose actions wait for a worker stays on its gateway, however long that takes", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const statuses = statusesOf(ann);
  meadow.sim.crashWorker(0);
  await meadow.sim.advance(8);
  ann.me.actions.say({ n: 1 });
  await meadow.sim.advance(30);
  meadow.sim.addWorker();
  await meadow.sim.advance(5);
  expect([statuses, ann.me.state.said]).toEqual([[], [1]]);
});

test("G6: a late nudge does not give the recipient of a durable message the receipt that is meant for its sender", async () => {
  const { meadow, sim, first, ann, bob } = await neighbours();
  const { withheld, release } = withholdCommits(
    sim.cluster,
    ({ key, expect }) => key.startsWith("mail/") && expect === "1",
  );
  meadow.order(bob, (me) => me.send(ann.me.id, "grant", { gold: 5 }));
  await sim.until(() => withheld.length > 0);
  const { key } = [...sim.cluster.storage.rows.rows()].find(({ key }) => key.startsWith("mail/"))!;
  const { region } = await meadow.find(ann.me.id, "hero");
  meadow.deliver(first, { kind: "outcome", region, result: { kind: "nudge", key, to: ann.me.id, hops: 0 } });
  await sim.advance(0.5);
  release();
  await sim.advance(2);
  expect([ann, bob].map(({ me }) => meadow.seen(me.id, "delivered").length)).toEqual([0, 1]);
});

test("G8: what a slow worker says of a player who has been and gone changes no view", async () => {
  const { meadow, sim, first, ann, bob } = await neighbours({
    onAlarm: (me) => {
      Object.assign(me.state, { gold: 2, pin: "back" });
      me.travel({ x: -5, y: 8 });
    },
  });
  sim.cluster.network.lags.add((from, to) => (from === first.address && isGateway(to) ? 900 : 0));
  await meadow.ask(bob, (me) => {
    Object.assign(me.state, { gold: 1, pin: "away" });
    me.travel({ x: 8, y: 8 });
    me.after(0.2, "alarm");
  });
  const seen = (): string => `${ann.entities.get(bob.me.id)?.state.gold} ${bob.me.state.pin}`;
  await sim.until(() => seen() === "2 back");
  const since = new Set<string>();
  for (const client of [ann, bob]) client.onFrame(() => since.add(seen()));
  await sim.advance(3);
  expect([...since]).toEqual(["2 back"]);
});

test("G8: a late copy of a feed's first watch does not begin that feed a second time", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const { network, workers, gateways } = sim.cluster;
  const watches: unknown[] = [];
  network.cuts.add(
    (_from, _to, packet) => packet.messages.some(({ kind }) => kind === "watch") && !watches.push(packet),
  );
  const ann = await meadow.join("ann");
  // As if the worker had missed the gateway's heartbeats for a while.
  meadow.deliver(workers[0]!, { kind: "gone", member: gateways[0]!.address });
  workers[0]!.enter((worker) => worker.receive(watches[0]));
  await meadow.ask(ann, (me) => (me.state.gold = 1));
  await sim.advance(5);
  expect(ann.me.state.gold).toBe(1);
});

test("G8: packets that come twice begin no feed anew", async () => {
  const { meadow, sim, ann, bob } = await neighbours();
  const resets = sim.counters.feed_resets;
  sim.cluster.network.faults = { ...sim.cluster.network.faults, duplication: 1 };
  meadow.circle(ann, 0, 0);
  for (const n of upTo(3)) await meadow.ask(ann, (me) => (me.state.gold = n));
  await sim.advance(3);
  expect([sim.counters.feed_resets, bob.entities.get(ann.me.id)!.state.gold]).toEqual([resets, 3]);
});

const FAR_X = -488;

/** Ann's worker and Bob's have nothing near each other, so neither has mirrors of the other's entities. */
async function strangers() {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  await meadow.sim.advance(0.3);
  const bob = await meadow.join("bob", FAR_X);
  await meadow.sim.advance(1);
  expect(meadow.sim.cluster.workers.map(({ member }) => member!.records().length)).toEqual([1, 1]);
  return { meadow, sim: meadow.sim, ann, bob };
}

test.each([
  { where: "in sight", pair: neighbours, seconds: 5 },
  { where: "far away", pair: strangers, seconds: 2 },
])("G6: a durable message from $where waits for a new entity whose row is late", async ({ pair, seconds }) => {
  const { meadow, sim, ann, bob } = await pair();
  const { release } = withholdCommits(sim.cluster, ({ key, put }) => put && key.includes("mule"));
  const mule = await meadow.ask(ann, (me) => me.spawn("mule", { at: { x: 2, y: 5 } }));
  meadow.order(bob, (me) => me.send(mule, "grant", { gold: 5 }));
  await sim.advance(seconds);
  release();
  await sim.advance(3);
  expect([meadow.seen(mule, "grant"), meadow.seen(bob.me.id, "returned")]).toEqual([[5], []]);
});

test("G6: a message finds a player whom each of two regions last knew to be in the other", async () => {
  const { meadow, sim, ann, bob } = await strangers();
  // A worker has mirrors of all its own entities, so she must end on a third.
  sim.addWorker();
  await sim.advance(0.5);
  const cay = await meadow.join("cay", FAR_X);
  const steps = [
    [ann, 8],
    [bob, 500],
    [ann, null],
  ] as const;
  for (const [n, [sender, x]] of steps.entries()) {
    meadow.order(sender, (me) => me.send(cay.me.id, "ping", { n }));
    await sim.advance(1);
    if (x === null) break;
    meadow.order(cay, (me) => me.travel({ x, y: 8 }));
    // Until its forwarding address has expired.
    await sim.advance(65);
  }
  expect(meadow.seen(cay.me.id, "ping")).toEqual([0, 1, 2]);
});

test("G6: a message from where a player logged out finds her once she is back elsewhere", async () => {
  const { meadow, sim, ann } = await strangers();
  const cay = await meadow.join("cay");
  const { rows } = sim.cluster.storage;
  ann.close();
  await sim.advance(2);
  const { key, indexKey, version, value } = rows.peek(keyOf.entity(ann.me.id))!;
  rows.commit([
    { key, expect: version, put: { indexKey, version, value: { ...value, body: value.body.with(0, FAR_X) } } },
  ]);
  expect((await meadow.join("ann")).me.latest.x).toBe(FAR_X);
  meadow.order(cay, (me) => me.send(ann.me.id, "ping", { n: 1 }));
  await sim.advance(2);
  expect(meadow.seen(ann.me.id, "ping")).toEqual([1]);
});

test("G6: a durable message that has turned back from an entity with no row does not also reach it", async () => {
  const { meadow, sim, ann, bob } = await strangers();
  const { release } = withholdCommits(sim.cluster, ({ key, put }) => put && key.includes("mule"));
  const mule = await meadow.ask(ann, (me) => me.spawn("mule"));
  meadow.order(bob, (me) => me.send(mule, "grant", { gold: 5 }));
  await sim.until(() => meadow.seen(bob.me.id, "returned").length > 0);
  release();
  await sim.advance(3);
  expect([meadow.seen(mule, "grant"), sim.counters.regions_abandoned]).toEqual([[], 0]);
});

test("G7: a worker that is passed a region while it is looking at the old row claims it again at once", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const { region } = await meadow.find((await meadow.join("ann")).me.id, "hero");
  const [first, heir] = [sim.cluster.workers[0]!, sim.cluster.workers[sim.addWorker()]!];
  await sim.advance(0.3);
  const late = withholdAnswers(heir, () => late.length === 0);
  meadow.deliver(heir, { kind: "need", regions: [region], near: true, forwarded: true });
  // Or the gateway would soon ask for it anew.
  sim.cluster.network.cuts.add(isGateway);
  await sim.until(() => late.length > 0);
  first.drain();
  await sim.until(() => !first.alive);
  await sim.advance(0.1);
  expect(heir.member!.records({ region })).toEqual([]);
  late[0]!();
  await sim.advance(0.1);
  expect(heir.member!.records({ region })).toHaveLength(1);
});

test("a move that waits too long for an arrival's commit is called off, and the arrival stays", async () => {
  const { meadow, sim, first, bob } = await neighbours();
  const { release } = withholdCommits(sim.cluster, (_, writer) => writer !== first.address);
  meadow.order(bob, (me) => me.travel({ x: 8, y: 8 }));
  await sim.until(() => sim.cluster.residents().some(({ held }) => held));
  for (const draining of [true, false]) {
    meadow.deliver(first, { kind: "drain", draining });
    await sim.advance(0.1);
  }
  await sim.advance(4);
  expect(first.member!.records().filter(({ held }) => held)).toMatchObject([{ record: { id: bob.me.id } }]);
  release();
  expect(await meadow.ask(bob, (me) => me.x)).toBe(8);
});

test.each([0, 0.5])("a region whose move is called off lists its arrivals at once (at +%f s)", async (seconds) => {
  const { meadow, sim, first, bob } = await neighbours();
  withholdCommits(sim.cluster, (_, writer) => writer !== first.address);
  meadow.order(bob, (me) => me.travel({ x: 8, y: 8 }));
  await sim.until(() => sim.cluster.residents().some(({ held }) => held));
  await sim.advance(seconds);
  meadow.deliver(first, { kind: "drain", draining: true });
  await sim.advance(0.1);
  meadow.deliver(first, { kind: "drain", draining: false });
  // A move is called off after 3 s.
  await sim.advance(2.8);
  const { region } = first.member!.records().find(({ held }) => held)!;
  const list = vi.spyOn(first, "list");
  await sim.advance(0.25);
  expect(list.mock.calls.flatMap(([indexKeys]) => indexKeys)).toContain(indexKeyOf.arrivals(region));
});
