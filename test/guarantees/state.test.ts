import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test } from "vitest";
import { seededRandom } from "../../src/base/random.ts";
import { inOrder, nested, randomEdit, randomValue } from "../support/edits.ts";

const record = t.record(nested);
const { codec } = record;

/** Heroes on 16 m regions, whose action runs a function of the test's. */
function worldOf(state, { start = {}, guards = {}, migrations = [], guard = undefined } = {}) {
  const game = defineGame({
    entities: {
      hero: entity({ player: true, state, movement: walk({ speed: 8 }), actions: { run: { job: t.u32() } } }),
    },
  });
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: { land: { unit: 16, viewRadius: 60, queryRadius: 40, guard } },
    tasks: { count: async ({ bag }) => bag.size },
  });
  const jobs: ((me) => unknown)[] = [];
  const hero = setup.entity("hero", {
    actions: { run: (me, { job }) => void jobs[job]!(me) },
    tasks: { count: (me, { value }) => void Object.assign(me.state, { coins: value }) },
  });
  const join = (_, enter) => enter("hero", { at: { x: 14, y: 8 }, state: start });
  const sim = simulate(setup.world({ entities: [hero], join, guards, migrations }), { workers: 3, gateways: 2 });
  const broken = () => sim.violations.filter(({ message }) => !message.includes(" s, start-up "));
  onTestFinished(() => expect(broken()).toEqual([]));
  const order = (client, job): void => client.me.actions.run({ job: jobs.push(job) - 1 });
  const run = async (client, job): Promise<void> => {
    order(client, job);
    await sim.advance(1.5);
  };
  const logKeys = () =>
    [...sim.cluster.storage.rows.rows()].flatMap(({ key }) => (key.startsWith("field/") ? key : []));
  return { sim, order, run, logKeys };
}

test.each([1, 2, 3, 4, 5, 6])(
  "after any nested changes, the server, its mirrors, the clients and the store are equal (seed %i)",
  async (seed) => {
    const random = seededRandom(seed);
    const start = codec.check(randomValue(codec.descriptor, random, 25));
    const fields = { open: record, own: record.private() };
    const { sim, order, run, logKeys } = worldOf(fields, { start: { open: start, own: start } });
    const [ann, bob] = [await sim.connect({ token: "ann" }), await sim.connect({ token: "bob" })];
    const model = { open: structuredClone(start), own: structuredClone(start) };
    const edit = (state, number: number): void => {
      const edits = seededRandom(`${seed} ${number}`);
      for (const name of ["open", "own", "own"]) state[name] = randomEdit(codec.descriptor, state[name], edits);
    };

    for (let number = 0; number < 150; number++) {
      const throws = random() < 0.1;
      order(ann, (me) => {
        edit(me.state, number);
        if (throws) throw new Error("never mind");
      });
      if (!throws) {
        edit(model, number);
        Object.assign(model, { open: codec.check(model.open), own: codec.check(model.own) });
      }
      if (Math.abs(ann.me.latest.x - 16) > 1.5 || number === 111)
        ann.me.move({ x: Math.sign(16 - ann.me.latest.x), y: 0 });
      if (number === 40) sim.breakConnection(ann);
      if (number === 60) sim.breakConnection(bob);
      if (number === 80) sim.drainWorker(sim.entities("hero").find(({ id }) => id === ann.me.id)?.worker ?? 0);
      if (number === 110) {
        ann.me.move({ x: 0, y: 0 });
        await sim.advance(4);
        sim.crashWorker(sim.entities("hero").find(({ id }) => id === ann.me.id)?.worker ?? 0);
        await sim.advance(6);
      }
      await sim.advance(random() < 0.3 ? 0 : 0.1);
    }
    ann.me.move({ x: 0, y: 0 });
    await sim.advance(4);

    let mirrored: unknown;
    await run(bob, (me) => (mirrored = me.nearest("hero", 40).state.open));
    const expected = inOrder(model);
    expect(inOrder(sim.entities("hero").find(({ id }) => id === ann.me.id)!.state)).toEqual(expected);
    expect(inOrder(sim.cluster.recoverable(ann.me.id)!.state)).toEqual(expected);
    expect(inOrder(ann.me.state)).toEqual(expected);
    expect(inOrder(bob.entities.get(ann.me.id)!.state)).toEqual({ open: expected.open });
    expect(inOrder(mirrored)).toEqual(expected.open);
    expect([sim.counters.handoffs > 5, logKeys().length > 0]).toEqual([true, true]);
  },
);

const item = t.record({ count: t.u16(), name: t.string(24) });
const bagOf = (size: number) =>
  new Map(Array.from({ length: size }, (_, at) => [`item${at}`, { count: 1, name: `Sword of ${at}` }]));
const inventory = { coins: t.u32().private(), bag: t.map(item, 4096).private() };

test.each([
  ["a coin", "private", (me) => me.state.coins++],
  ["one item", "private", (me) => me.state.bag.get("item7").count++],
  ["one item", "public", (me) => me.state.bag.get("item7").count++],
  ["one item and a handoff", "private", (me) => [me.state.bag.get("item7").count++, me.travel({ x: me.x + 16, y: 8 })]],
  ["one item and a handoff", "public", (me) => [me.state.bag.get("item7").count++, me.travel({ x: me.x + 16, y: 8 })]],
])("%s costs a %s bag of 2,000 no more bytes than twice those of a bag of 20", async (_, visibility, change) => {
  const costs = [];
  for (const size of [20, 2000]) {
    const state = visibility === "public" ? { ...inventory, bag: t.map(item, 4096) } : inventory;
    const { sim, run } = worldOf(state, { start: { bag: bagOf(size) } });
    const ann = await sim.connect({ token: "ann" });
    await run(ann, change);
    const sent = sim.counters.bytes_sent;
    let stored = 0;
    sim.cluster.storage.watchers.add(({ changes }) => (stored += JSON.stringify(inOrder(changes)).length));
    await run(ann, change);
    expect(ann.me.state).toEqual(sim.entities("hero")[0]!.state);
    costs.push({ sent: sim.counters.bytes_sent - sent, stored });
  }
  expect(costs[1].sent).toBeLessThan(2 * costs[0].sent);
  expect(costs[1].stored).toBeLessThan(2 * costs[0].stored);
});

test("a log stays short, and goes when its field shrinks or its entity despawns", async () => {
  const { sim, order, run, logKeys } = worldOf(inventory, { start: { bag: bagOf(100) } });
  const ann = await sim.connect({ token: "ann" });
  const lengths = [];
  for (let count = 0; count < 60; count++) {
    order(ann, (me) => me.state.bag.get("item7").count++);
    await sim.advance(0.3);
    lengths.push(logKeys().length);
  }
  expect(Math.max(...lengths)).toBeGreaterThan(5);
  expect(Math.max(...lengths)).toBeLessThan(40);
  await run(ann, (me) => me.state.bag.clear());
  expect(logKeys()).toEqual([]);
  await run(ann, (me) => (me.state.bag = bagOf(100)));
  expect(logKeys()).toHaveLength(1);
  await run(ann, (me) => me.despawn());
  expect(logKeys()).toEqual([]);
});

test("a large optional union is patched in its log, which goes when it becomes null", async () => {
  const hold = t.optional(t.union("kind", { empty: {}, sack: { bag: t.map(item, 4096) } }));
  const { sim, run, logKeys } = worldOf({ hold }, { start: { hold: { kind: "sack", bag: bagOf(100) } } });
  const ann = await sim.connect({ token: "ann" });
  const copies = () => [ann.me.state.hold, sim.cluster.recoverable(ann.me.id)!.state.hold];
  await sim.advance(1);
  await run(ann, (me) => me.state.hold.bag.get("item7").count++);
  expect([logKeys().length, ...copies().map(({ bag }) => bag.get("item7").count)]).toEqual([2, 2, 2]);
  await run(ann, (me) => (me.state.hold = null));
  expect([logKeys(), ...copies()]).toEqual([[], null, null]);
});

test("G12: a large field is whole for a login's guard, and for a migration", async () => {
  const guards = { armed: ({ state }) => state.bag.get("item7").count < 3 };
  const { sim, run } = worldOf(inventory, { start: { bag: bagOf(100) }, guards, guard: "armed" });
  for (const count of [1, 2]) {
    const ann = await sim.connect({ token: "ann" });
    expect(ann.me.state.bag.get("item7").count).toBe(count);
    await run(ann, (me) => me.state.bag.get("item7").count++);
    ann.close();
    await sim.advance(2);
  }
  await expect(sim.connect({ token: "ann" })).rejects.toMatchObject({ code: "refused" });

  const { workers, storage } = sim.cluster;
  for (const worker of workers.keys()) sim.drainWorker(worker);
  await sim.until(() => workers.every(({ alive }) => !alive), 30);
  const migrations = [{ hero: (old) => ({ ...old, coins: old.bag.get("item7").count + old.bag.size }) }];
  const next = worldOf({ ...inventory, level: t.u8() }, { migrations });
  const rows = Array.from(storage.rows.rows(), ({ key, ...put }) => ({ key, expect: null, put }));
  next.sim.cluster.storage.rows.commit(rows);
  await next.sim.advance(sim.time - next.sim.time);
  const { state } = (await next.sim.connect({ token: "ann" })).me;
  await next.sim.advance(2);
  // The migration has not changed the bag, so its log stays: the whole value and one patch.
  expect([state.coins, state.bag.size, next.logKeys().length]).toEqual([103, 100, 2]);
});

test("a task can be given the state, and a map that is kept past its handler says so", async () => {
  const { sim, run } = worldOf(inventory, { start: { bag: bagOf(3) } });
  const ann = await sim.connect({ token: "ann" });
  const kept = [];
  await run(ann, (me) => [me.task("count", me.state), kept.push(me.state.bag)]);
  expect(ann.me.state.coins).toBe(3);
  expect(() => kept[0].size).toThrow("was used after its handler had returned");
});

test("a client's earlier value of a field does not change, and its own changes to that value do no harm", async () => {
  for (const size of [3, 200]) {
    const { sim, run } = worldOf(inventory, { start: { bag: bagOf(size) } });
    const ann = await sim.connect({ token: "ann" });
    const before = ann.me.state.bag;
    before.delete("item1");
    await run(ann, (me) => me.state.bag.get("item2").count++);
    expect([before.get("item2").count, ann.me.state.bag.get("item2").count, ann.me.state.bag.size]).toEqual([
      1,
      2,
      size,
    ]);
  }
});
