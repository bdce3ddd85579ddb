import { expect, onTestFinished, test, vi } from "vitest";
import { isGateway } from "../../src/protocol/cluster/packet.ts";
import { indexKeyOf, keyOf } from "../../src/protocol/rows/rows.ts";
import { MessageRouter } from "../../src/shard/messaging/router.ts";
import { Meadow, type Player, STARTING_GOLD, upTo } from "../support/meadow.ts";
import { withholdCommits } from "../support/withholding.ts";

const sorted = (values: unknown[]): number[] => (values as number[]).toSorted((a, b) => a - b);

function pay(meadow: Meadow, from: Player, to: string, gold: number, name: "grant" | "curse" = "grant"): void {
  meadow.order(from, (me) => {
    me.state.gold -= gold;
    me.send(to as Player["me"]["id"], name, { gold });
  });
}

const chases = (["wolf", "mule"] as const).flatMap((type) => [8, 5000].map((x) => ({ type, x })));

test.each(chases)("G6: messages from x = $x each reach a $type that circles a corner, once", async ({ type, x }) => {
  const meadow = new Meadow({ workers: 3, delayMs: 20 });
  await meadow.scatter();
  const [keeper, sender] = [await meadow.join("keeper"), await meadow.join("sender", x, 8)];
  const id = await meadow.orbiter(keeper, type, 0, 0, 3);
  for (const n of upTo(200)) {
    meadow.order(sender, (me) => me.send(id, "ping", { n }));
    await meadow.sim.advance(0.05);
  }
  await meadow.sim.advance(3);
  expect(sorted(meadow.seen(id, "ping"))).toEqual(upTo(200));
  expect(meadow.sim.counters.messages_dropped).toBe(0);
});

test("G6: messages follow a player who keeps travelling between spaces", async () => {
  const meadow = new Meadow({ workers: 3, delayMs: 5 });
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob")];
  for (const n of upTo(100)) {
    if (n % 10 === 0) meadow.order(bob, (me) => me.travel({ space: n % 20 ? "cave" : "land", x: 30 * n, y: 0 }));
    meadow.order(ann, (me) => me.send(bob.me.id, "ping", { n }));
    await meadow.sim.advance(0.05);
  }
  await meadow.sim.advance(3);
  expect(sorted(meadow.seen(bob.me.id, "ping"))).toEqual(upTo(100));
});

test("G6: no message arrives twice while the bus repeats packets", async () => {
  const meadow = new Meadow({ workers: 3 });
  await meadow.scatter();
  const ann = await meadow.join("ann");
  const id = await meadow.orbiter(ann, "mule", 0, 0, 3);
  meadow.storm();
  for (const n of upTo(200)) {
    meadow.order(ann, (me) => me.send(id, "ping", { n }));
    await meadow.sim.advance(0.05);
  }
  await meadow.sim.advance(10);
  const got = meadow.seen(id, "ping");
  expect(new Set(got).size).toBe(got.length);
  expect(got.length + meadow.sim.counters.messages_dropped).toBe(200);
});

test("G6: a message arrives on a later tick, even one to its own sender", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const sentAt = await meadow.ask(ann, (me) => {
    me.send(me.id, "ping", { n: 1 });
    return me.time;
  });
  await meadow.sim.advance(1);
  expect(meadow.calls.find(({ handler }) => handler === "ping")!.time).toBeGreaterThan(sentAt);
});

test.each(["wolf", "mule"] as const)("G6: a message reaches a %s in a sleeping region", async (type) => {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  const id = await meadow.ask(ann, (me) => me.spawn(type as "mule"));
  meadow.order(ann, (me) => me.travel({ x: 5000, y: 0 }));
  await meadow.sim.advance(20);
  expect(meadow.sim.entities(type)).toEqual([]);
  meadow.order(ann, (me) => me.send(id, "ping", { n: 1 }));
  await meadow.sim.advance(6);
  expect(meadow.seen(id, "ping")).toEqual([1]);
});

test("G6: to an offline player, a message is dropped and counted, and a durable one waits", async () => {
  const meadow = new Meadow({ workers: 2 });
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 500, 8)];
  const { id } = bob.me;
  bob.close();
  await meadow.sim.advance(2);
  meadow.order(ann, (me) => me.send(id, "ping", { n: 1 }));
  for (const gold of [1, 2, 4]) pay(meadow, ann, id, gold);
  await meadow.sim.advance(30);
  expect(meadow.sim.counters.messages_dropped).toBe(1);
  expect([...meadow.seen(ann.me.id, "delivered"), ...meadow.seen(ann.me.id, "returned")]).toEqual([]);

  const again = await meadow.join("bob");
  await meadow.sim.advance(8);
  expect(again.me.state.gold).toBe(STARTING_GOLD + 7);
  expect(meadow.seen(id, "ping")).toEqual([]);
  expect(meadow.seen(ann.me.id, "delivered")).toHaveLength(3);
});

test("G6: a durable message that is put by while its recipient is logging in still reaches that login", async () => {
  const meadow = new Meadow({ workers: 2 });
  const { sim } = meadow;
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 500, 8)];
  const { id } = bob.me;
  bob.close();
  await sim.advance(2);
  const login = withholdCommits(sim.cluster, ({ key }, writer) => key === keyOf.entity(id) && isGateway(writer));
  const { joined } = sim.cluster.call({ token: "bob" });
  await sim.until(() => login.withheld.length > 0);
  pay(meadow, ann, id, 5);
  await sim.until(() => sim.cluster.storage.rows.list([indexKeyOf.offlineMessages(id)]).length > 0);
  await sim.advance(1);
  login.release();
  await sim.advance(5);
  expect((await joined).me.state.gold).toBe(STARTING_GOLD + 5);
});

test("G6: a durable message whose nudges are lost gets another each second", async () => {
  const meadow = new Meadow();
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob")];
  const takes = vi.spyOn(MessageRouter.prototype, "take").mockImplementation(() => {});
  onTestFinished(() => takes.mockRestore());
  meadow.order(ann, (me) => me.send(bob.me.id, "grant", { gold: 5 }));
  await meadow.sim.advance(6);
  expect(takes.mock.calls.filter(([{ kind }]) => kind === "nudge").length).toBeGreaterThanOrEqual(5);
  takes.mockRestore();
  await meadow.sim.until(() => bob.me.state.gold === STARTING_GOLD + 5, 1.5);
});

test("G6: a durable message gives its sender one receipt", async () => {
  const meadow = new Meadow({ workers: 3 });
  const ann = await meadow.join("ann");
  const to = await meadow.orbiter(ann, "mule", 0, 0, 3);
  pay(meadow, ann, to, 5);
  await meadow.sim.advance(8);
  expect(meadow.seen(to, "grant")).toEqual([5]);
  expect(meadow.seen(ann.me.id, "delivered")).toEqual([{ to, name: "grant", payload: { gold: 5 } }]);
  expect(meadow.seen(ann.me.id, "returned")).toEqual([]);
});

test("G6: a durable message returns if its target has despawned", async () => {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  const to = await meadow.orbiter(ann, "mule", 0, 0);
  await meadow.sim.advance(1);
  meadow.tell(ann, to, (me) => me.despawn());
  pay(meadow, ann, to, 5);
  await meadow.sim.advance(10);
  expect(meadow.seen(ann.me.id, "returned")).toEqual([{ to, name: "grant", payload: { gold: 5 } }]);
  expect(ann.me.state.gold).toBe(STARTING_GOLD);
});

test("G6: a durable message returns if its handler throws, and the target keeps none of it", async () => {
  const meadow = new Meadow({ workers: 2 });
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 500, 8)];
  pay(meadow, ann, bob.me.id, 5, "curse");
  await meadow.sim.advance(8);
  expect(meadow.seen(ann.me.id, "returned")).toEqual([{ to: bob.me.id, name: "curse", payload: { gold: 5 } }]);
  expect([ann.me.state.gold, bob.me.state.gold]).toEqual([STARTING_GOLD, STARTING_GOLD]);
  expect(meadow.sim.counters.handler_errors).toBe(1);
});

test("G6: a returned message waits for a sender who has logged out", async () => {
  const meadow = new Meadow({ workers: 2 });
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob", 500, 8)];
  pay(meadow, ann, bob.me.id, 5, "curse");
  await meadow.sim.advance(0.03);
  ann.close();
  await meadow.sim.advance(30);
  const again = await meadow.join("ann");
  await meadow.sim.advance(5);
  expect(meadow.seen(again.me.id, "returned")).toHaveLength(1);
  expect(again.me.state.gold).toBe(STARTING_GOLD);
});

test("G6: a durable message reaches an entity spawned by the same handler in a sleeping region", async () => {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  const id = await meadow.ask(ann, (me) => {
    const mule = me.spawn("mule", { at: { x: 5000, y: 0 } });
    me.send(mule, "grant", { gold: 5 });
    return mule;
  });
  await meadow.sim.advance(10);
  expect(meadow.seen(id, "grant")).toEqual([5]);
});

test("G6: one handler reaches 1,500 distant entities", async () => {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  const at = (n) => ({ x: 5000 + 16 * (n % 20), y: 0 });
  const ids = await meadow.ask(ann, (me) => upTo(1500).map((n) => me.spawn("mule", { at: at(n) })));
  const bob = await meadow.join("bob", -900, 0);
  await meadow.sim.advance(10);
  meadow.order(bob, (me) => ids.map((id) => me.send(id, "ping", { n: 1 })).length);
  await meadow.sim.advance(4);
  expect(new Set(meadow.calls.filter(({ handler }) => handler === "ping").map(({ id }) => id)).size).toBe(1500);
  expect(meadow.sim.counters.messages_dropped).toBe(0);
});

test("G6: a message that meets a full queue is logged", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  for (const _ of upTo(6)) meadow.order(ann, (me) => upTo(9500).map((n) => me.send(me.id, "ping", { n })).length);
  await meadow.sim.advance(1);
  expect(meadow.sim.counters.messages_dropped).toBe(7000);
  expect(meadow.sim.logs).toMatchObject([{ level: "warn", message: expect.stringContaining("dropped") }]);
});

test("a task that runs out of time is aborted, and its late result is logged and not delivered", async () => {
  let finish = (_value: number) => {};
  const signals: AbortSignal[] = [];
  const work = (_n, signal) => {
    signals.push(signal);
    return new Promise((resolve) => {
      finish = resolve;
    });
  };
  const meadow = new Meadow({ work });
  const ann = await meadow.join("ann");
  meadow.order(ann, (me) => me.task("work", 1));
  await meadow.sim.advance(9);
  expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
  await meadow.sim.advance(2);
  expect(signals[0]!.reason.name).toBe("TimeoutError");
  finish(5);
  await meadow.sim.advance(1);
  expect(meadow.seen(ann.me.id, "work")).toEqual([{ ok: false, error: "no answer within 10 s" }]);
  expect(meadow.sim.logs).toMatchObject([{ message: expect.stringMatching(/task work .* has since succeeded/) }]);
});

test("promises settle while a simulation runs", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  let echoes = 0;
  void (async () => {
    for (const n of upTo(3)) {
      ann.me.actions.say({ n });
      await new Promise((resolve) => ann.onEvent("echo", resolve));
      echoes++;
    }
  })();
  await meadow.sim.until(() => echoes === 3, 1);
});

test("an id cannot be worked out from the one before", async () => {
  const meadow = new Meadow();
  const ids = await meadow.ask(await meadow.join("ann"), (me) => upTo(200).map(() => me.spawn("stone")));
  const numbers = ids.map((id) => Number.parseInt(id.split(".")[2]!, 36));
  expect(new Set(numbers.map((number, index) => number - (numbers[index - 1] ?? 0))).size).toBe(200);
});

const mishaps: Record<string, (meadow: Meadow, worker: number) => unknown> = {
  "a crash": ({ sim }, worker) => sim.crashWorker(worker),
  "a stall that ends in a takeover": ({ sim }, worker) => sim.pauseWorker(worker, 5),
  "a short stall": ({ sim }, worker) => sim.pauseWorker(worker, 1),
  "a drain": ({ sim }, worker) => sim.drainWorker(worker),
  "commits of unknown outcome": ({ sim }) => Object.assign(sim.cluster.storage, { rejectionRate: 0.3 }),
};

test.each(Object.keys(mishaps))("G6: gold traded by walkers neither doubles nor vanishes in %s", async (name) => {
  const meadow = new Meadow({ workers: 3, delayMs: 5 });
  await meadow.scatter();
  const { sim } = meadow;
  const players: Player[] = [];
  for (const n of upTo(3)) players.push(await meadow.join(`p${n}`, 3 * n - 6, 3));
  for (const player of players) meadow.circle(player, 0, 0);
  for (const n of upTo(90)) {
    if (n === 30) mishaps[name]!(meadow, (await meadow.find(players[0]!.me.id, "hero")).worker);
    pay(meadow, players[n % 3]!, players[(n + 1) % 3]!.me.id, 1 + (n % 3));
    await sim.advance(0.1);
  }
  sim.cluster.storage.rejectionRate = 0;
  await sim.advance(15);
  const purses = players.map(({ me }) => me.state.gold);
  expect(purses.reduce((sum, gold) => sum + gold)).toBe(3 * STARTING_GOLD);
  expect(purses[0]).toBeGreaterThan(STARTING_GOLD + 30);
});
