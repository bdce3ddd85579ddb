import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { addHangs } from "../../src/protocol/rows/hangs.ts";
import { outcomeOf, shop } from "../support/shop.ts";

const SHOP = "shop.@a";

test("of two players who want one name, one gets it, and both are told so once that is stored", async () => {
  const { sim, me, settle, stored } = await shop();
  const rivals = [me, (await sim.connect()).me];
  const claims = rivals.map(({ id, requests }) =>
    requests.rename({ name: "Ada" }).then(({ free }) => [free, stored(id).name]),
  );
  expect((await settle(Promise.all(claims))).sort()).toEqual([
    [false, ""],
    [true, "Ada"],
  ]);
  expect(stored("name.@Ada").starts).toBe(1);
  expect(await settle(me.requests.isFree({ name: "Ada" }))).toEqual({ free: false });
});

test("a request that changes nothing sees a started service, and leaves no row of it", async () => {
  const { sim, me, settle, rows } = await shop();
  for (const _ of [1, 2]) expect(await settle(me.requests.isFree({ name: "Ada" }))).toEqual({ free: true });
  expect(await settle(me.requests.relay({ path: [SHOP], trick: "throw" }))).toBe("failed");
  await sim.advance(2);
  expect([rows(/Ada|shop|mail/), sim.services()]).toEqual([[], []]);
  await settle(me.requests.rename({ name: "Ada" }));
  expect(rows(/Ada/)).toHaveLength(2);
});

test.each(["clerk", "ghost", "shop", "clerk ghost shop", "shop ghost clerk", "ghost ghost", "shop shop clerk"])(
  "the answer comes back through everybody who forwarded the request: %s",
  async (types) => {
    const { sim, me, settle, heard, runs, rows, clerk, ghost } = await shop();
    const path = types.split(" ").map((type) => ({ clerk, ghost, shop: SHOP })[type]);
    expect(await settle(me.requests.relay({ path, trick: "" }), 3)).toEqual({ count: 1 });
    const between = types
      .split(" ")
      .slice(0, -1)
      .reverse()
      .map((by) => ({ by, count: 1 }));
    expect(heard).toEqual([...between, { by: "hero", note: "forwarded", count: 1 }]);
    me.actions.ask({ path, trick: "" });
    await sim.advance(3);
    expect(heard.at(-1)).toEqual({ by: "hero", note: "asked 0", count: 2 });
    expect([runs.length, rows(/mail/), sim.violations]).toEqual([2, [], []]);
  },
);

test("a failure has a name, for the asker as for its client", async () => {
  const { sim, me, settle, heard, stored, clerk, ghost } = await shop();
  const offline = await sim.connect();
  offline.close();
  await sim.advance(1);
  const cases: [path: string[], trick: string, error: string][] = [
    [[clerk], "throw", "failed"],
    [[ghost], "misfit", "failed"],
    [["null"], "", "gone"],
    [["clerk.1.1"], "", "gone"],
    [["ghost.1.1"], "", "gone"],
    [[offline.me.id], "", "gone"],
    [[clerk, "null"], "", "gone"],
    [Array(LIMITS.requestForwards + 1).fill(clerk), "", "too_many"],
  ];
  for (const [path, trick, error] of cases) {
    expect([path, await settle(me.requests.relay({ path, trick }), 9), heard.at(-1).error]).toEqual([
      path,
      error,
      error,
    ]);
  }
  expect([stored(clerk).count, sim.counters.durable_dropped]).toEqual([0, 0]);
});

test.each([
  ["mismatch", /whose answer is of another type/],
  ["both", /must return the result of its me.forward/],
])("a wrong forward sends nothing: %s", async (trick, message) => {
  const { sim, me, settle, runs, clerk } = await shop();
  expect(await settle(me.requests.relay({ path: [clerk], trick }))).toBe("failed");
  await sim.advance(1);
  expect([runs, sim.logs.at(-1).message]).toEqual([[], expect.stringMatching(message)]);
});

test("an entity waits for only so many transient entities' answers", async () => {
  const { sim, me, heard, ghost } = await shop();
  me.actions.ask({ path: [ghost], times: LIMITS.asksPerEntity + 1 });
  await sim.advance(1);
  expect([heard, sim.logs.at(-1).message]).toEqual([[], expect.stringMatching(/only 256 answers/)]);
});

test.each([
  ["clerk", "shop", { count: 1 }],
  ["shop", "clerk", { count: 1 }],
  ["clerk", "ghost", "timed_out"],
])("a %s that forwards to a %s and despawns leaves nobody waiting", async (first, second, expected) => {
  const { sim, me, settle, rows, clerk, ghost } = await shop();
  const path = [first, second].map((type) => ({ clerk, ghost, shop: SHOP })[type]);
  expect(await settle(me.requests.relay({ path, trick: "vanish" }), 6)).toEqual(expected);
  await sim.advance(1);
  expect([rows(/mail/), rows(new RegExp(`entity/${first}`))]).toEqual([[], []]);
});

test("an asker that has logged out gets its answer at its next login", async () => {
  const { sim, heard, clerk } = await shop();
  const keys = new Map<string, string>();
  const storage = { getItem: (key) => keys.get(key) ?? null, setItem: (key, value) => keys.set(key, value) };
  const client = await sim.connect({ storage });
  client.me.actions.ask({ path: [clerk] });
  client.close();
  await sim.advance(20);
  expect(heard).toEqual([]);
  await sim.connect({ storage });
  await sim.advance(3);
  expect(heard).toEqual([{ by: "hero", note: "asked 0", count: 1 }]);
});

test.each(["clerk", "ghost"])("a request that reaches a %s too late is not run", async (type) => {
  const { sim, me, heard, runs, clerk, ghost } = await shop();
  sim.stopStore();
  me.actions.ask({ path: [{ clerk, ghost }[type]] });
  await sim.advance(12);
  sim.startStore();
  await sim.advance(5);
  expect([heard, runs]).toEqual([[{ by: "hero", note: "asked 0", error: "timed_out" }], []]);
});

test.each(["hero.requests.relay", "clerk.requests.relay", "shop.start"])("%s is quarantined", async (handler) => {
  const { sim, me, settle, runs, clerk } = await shop();
  const hangs = ["a", "b", "c"].map((subject) => ({ subject, message: "", ms: sim.time * 1000 }));
  sim.cluster.storage.rows.commit([addHangs(undefined, { handler, transient: false, hangs }, "1")]);
  await sim.advance(3);
  const path = [handler === "shop.start" ? SHOP : clerk];
  expect([await settle(me.requests.relay({ path, trick: "" })), runs]).toEqual(["quarantined", []]);
});

test.each([1, 2, 3, 4])(
  "under faults, every purchase settles, and is paid for once or refunded, seed %i",
  async (seed) => {
    const { sim, me, settle, stored, rows } = await shop({ seed, workers: 3, gateways: 2 });
    let told = 0;
    const answers: Promise<unknown>[] = [];
    sim.startFaults();
    for (let step = 0; step < 90; step++) {
      me.move({ x: step % 8 < 4 ? 1 : -1, y: 0 });
      const answer = me.requests.order({ shop: String(step % 3) });
      answers.push(
        outcomeOf(answer.then(({ sold }) => (sold && ++told > stored(me.id).items ? "unsaved" : "answered"))),
      );
      await sim.advance(0.3);
    }
    sim.heal();
    const outcomes = await settle(Promise.all(answers));
    await sim.advance(15);
    const { gold, items } = stored(me.id);
    const sales = rows(/entity\/shop/).reduce((sum, { value }) => sum + value.state.sales, 0);
    expect([gold + items, sales, rows(/mail/)]).toEqual([100, items, []]);
    expect(outcomes.filter((outcome) => !["answered", "timed_out", "disconnected"].includes(outcome))).toEqual([]);
    expect([told > 10, sim.violations]).toEqual([true, []]);
  },
);
