import { expect, test } from "vitest";
import { Meadow, upTo } from "../support/meadow.ts";

const HOUR_MS = 3_600_000;

function setBack({ sim: { cluster } }: Meadow, ms = HOUR_MS): void {
  for (const process of [...cluster.workers, ...cluster.gateways]) process.skewMs -= ms;
}

function clockWarnings({ sim }: Meadow) {
  return sim.logs.filter(({ message }) => message.includes("clock")).map(({ details }) => details);
}

test("G4: an action that is on its way when the clock is set back holds up no other", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  ann.me.actions.say({ n: 1 });
  await meadow.sim.until(() => meadow.sim.cluster.gateways[0]!.member!.gauges().queued_commands! > 0);
  setBack(meadow);
  ann.me.actions.say({ n: 2 });
  await meadow.sim.advance(2);
  expect(meadow.seen(ann.me.id, "say")).toEqual([1, 2]);
});

test("G4: actions apply at once on a worker whose clock is far behind", async () => {
  const meadow = new Meadow({ workers: 2 });
  meadow.sim.cluster.workers[0]!.skewMs = -HOUR_MS;
  await meadow.scatter();
  const ann = await meadow.join("ann");
  expect((await meadow.find(ann.me.id, "hero")).worker).toBe(0);
  for (const n of upTo(3)) ann.me.actions.say({ n });
  await meadow.sim.advance(0.3);
  expect(ann.me.state.said).toEqual(upTo(3));
});

test("G7: a commit that waits for the store is repeated after the clock is set back", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const ann = await meadow.join("ann");
  sim.stopStore();
  await meadow.ask(ann, (me) => (me.state.gold = 1));
  await sim.advance(1.1);
  setBack(meadow);
  sim.startStore();
  await sim.advance(2);
  expect(sim.cluster.recoverable(ann.me.id)!.state.gold).toBe(1);
});

test("G7: a dead worker's regions are recovered with nobody near, after the clock is set back", async () => {
  const meadow = new Meadow({ workers: 2 });
  await meadow.scatter();
  setBack(meadow);
  meadow.sim.crashWorker(1);
  await meadow.sim.advance(8);
  expect(meadow.sim.counters.takeovers).toBe(2);
});

test("a login does not time out because the clock is set forward", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  await sim.advance(1);
  sim.stopStore();
  sim.cluster.timeline.after(500, () => setBack(meadow, -HOUR_MS));
  sim.cluster.timeline.after(1000, () => sim.startStore());
  await sim.connect({ token: "ann", reconnectSeconds: 0 });
  expect([sim.counters.logins, sim.counters.logins_refused]).toEqual([1, 0]);
});

test("a player is forgotten and its regions sleep on time, after the clock is set back", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const ann = await sim.connect({ token: "ann", reconnectSeconds: 0 });
  sim.breakConnection(ann);
  await sim.advance(1);
  setBack(meadow);
  await sim.advance(35);
  const [worker, gateway] = [sim.cluster.workers[0]!.member!, sim.cluster.gateways[0]!.member!];
  expect([worker.gauges().regions, gateway.gauges().mirrors]).toEqual([0, 0]);
});

test("G8: a member whose clock is far ahead has the whole directory", async () => {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  await meadow.sim.advance(15);
  const other = meadow.sim.cluster.workers[1 - (await meadow.find(ann.me.id, "hero")).worker]!;
  other.skewMs = HOUR_MS;
  await meadow.sim.advance(0.5);
  expect(other.member!.directory.online()).toHaveLength(1);
});

test("G2: a sleeping region is not forgotten any sooner because the clock is set forward", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  (await meadow.join("ann")).close();
  await sim.until(() => sim.cluster.regionRecord("land@0,0")!.parked, 20);
  setBack(meadow, -HOUR_MS);
  await sim.advance(55);
  expect(sim.cluster.regionRecord("land@0,0")).toBeDefined();
});

test("G6: messages reach a region that was forgotten, and woke again after the clock was set back", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 500, 500)];
  const { id, region } = await meadow.find(bob.me.id, "hero");
  const ping = (n: number) =>
    meadow.ask(ann, (me) => me.send(id as typeof me.id, "ping", { n })).then(() => sim.advance(1));
  await ping(1);
  bob.close();
  await sim.until(() => !sim.cluster.regionRecord(region), 150);
  setBack(meadow);
  await meadow.join("bob");
  await ping(2);
  expect(meadow.seen(id, "ping")).toEqual([1, 2]);
});

test("a member whose clock is behind another's says so, once a minute", async () => {
  const meadow = new Meadow();
  const { workers, gateways } = meadow.sim.cluster;
  workers[0]!.skewMs = 300;
  await meadow.sim.advance(70);
  const warning = { member: gateways[0]!.address, other: workers[0]!.address, aheadMs: expect.closeTo(300, -1) };
  expect(clockWarnings(meadow)).toEqual([warning, warning]);
});

test("a slow bus, a pause or a clock that is nearly right brings no such warning", async () => {
  const meadow = new Meadow({ workers: 2 });
  const { sim } = meadow;
  sim.cluster.workers[0]!.skewMs = 20;
  sim.cluster.network.lags.add(() => 400);
  await sim.advance(2);
  sim.cluster.network.lags.clear();
  sim.pauseWorker(1, 3);
  await sim.advance(5);
  expect(clockWarnings(meadow)).toEqual([]);
});
