import { expect, test } from "vitest";
import { Meadow, upTo } from "../support/meadow.ts";

const HOUR_MS = 3_600_000;

function setBack({ sim: { cluster } }: Meadow): void {
  for (const process of [...cluster.workers, ...cluster.gateways]) process.skewMs -= HOUR_MS;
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
