import { expect, onTestFinished, test, vi } from "vitest";
import { Publisher } from "../../src/feed/publisher.ts";
import { PacketWriter } from "../../src/protocol/cluster/packet-writer.ts";
import { indexKeyOf, keyOf } from "../../src/protocol/rows/rows.ts";
import { Meadow, SPEED, UNIT } from "../support/meadow.ts";
import { withholdCommits } from "../support/withholding.ts";

const EAST = "land@0,0";

/** Ann is about to walk into the region `EAST`. */
async function atBorder(workers: number) {
  const meadow = new Meadow({ workers });
  const ann = await meadow.join("ann", -2, 8);
  await meadow.sim.advance(2);
  const copies = () => [...meadow.sim.cluster.residents()].filter(({ record }) => record.id === ann.me.id);
  return { meadow, sim: meadow.sim, ann, copies };
}

test("G2: the source's word ends a hold, without a look at the store", async () => {
  const { sim, ann, copies } = await atBorder(2);
  const query = vi.spyOn(sim.cluster.storage, "query").mockImplementation(() => {});
  onTestFinished(() => query.mockRestore());
  ann.me.move({ x: 1, y: 0 });
  await sim.until(() => copies()[0]?.held);
  await sim.until(() => !copies()[0]!.held, 0.3);
  expect(copies()).toMatchObject([{ region: EAST }]);
});

test("G2: a hold outlasts a commit that has not landed", async () => {
  const { sim, ann, copies } = await atBorder(2);
  sim.stopStore();
  ann.me.move({ x: 1, y: 0 });
  await sim.advance(3);
  expect(copies()).toMatchObject([{ held: true }]);
  sim.startStore();
  await sim.until(() => !copies()[0]!.held, 2);
});

test.each([0, 1, 2])("G2: with all word of it lost, a row alone brings one that left %i s later", async (seconds) => {
  const { meadow, sim, ann } = await atBorder(1);
  const { post } = PacketWriter.prototype;
  const posts = vi.spyOn(PacketWriter.prototype, "post").mockImplementation(function (this: PacketWriter, to, message) {
    if (!("region" in message && message.region === EAST)) post.call(this, to, message);
  });
  onTestFinished(() => posts.mockRestore());
  const id = await meadow.ask(ann, (me) => me.spawn("mule"));
  await sim.advance(seconds);
  meadow.tell(ann, id, (me) => me.travel({ x: 8, y: 8 }));
  await sim.until(() => sim.cluster.storage.rows.peek(keyOf.entity(id))?.indexKey === indexKeyOf.arrivals(EAST));
  await sim.until(() => sim.entities("mule")[0]?.region === EAST, 3.3);
});

test.each([0, 1, 2])(
  "G7: after %i s, arrivals that could not be listed are listed again within a second",
  async (seconds) => {
    const { meadow, sim } = await atBorder(1);
    const worker = sim.cluster.workers[0]!;
    const list = worker.list.bind(worker);
    await sim.advance(seconds);
    let reads = 0;
    vi.spyOn(worker, "list").mockImplementation((indexKeys, done, skip) => {
      const fails = indexKeys.includes(indexKeyOf.arrivals(EAST)) && ++reads === 1;
      list(indexKeys, (rows) => done(fails ? null : rows), skip);
    });
    meadow.deliver(worker, { kind: "fetch", region: EAST });
    await sim.until(() => reads === 2, 1.2);
  },
);

test.each([
  ["the forwarding address has expired", false, 70],
  ["the region has moved", true, 3],
])("G2: a late offer of one that came by its row, and went on, brings no copy after %s", async (_, moves, seconds) => {
  const { sim, ann, copies } = await atBorder(moves ? 2 : 1);
  const { post } = PacketWriter.prototype;
  let withholding = true;
  const posts = vi.spyOn(PacketWriter.prototype, "post").mockImplementation(function (this: PacketWriter, to, message) {
    if (!(withholding && message.kind === "items" && message.region === EAST)) post.call(this, to, message);
  });
  onTestFinished(() => posts.mockRestore());
  ann.me.move({ x: 1, y: 0 });
  await sim.until(() => copies()[0]?.region === EAST);
  const { worker } = copies()[0]!;
  await sim.until(() => ann.me.latest.x > UNIT + 4);
  ann.me.move({ x: 0, y: 0 });
  if (moves) sim.drainWorker(worker);
  await sim.advance(seconds);

  withholding = false;
  posts.mockClear();
  const arrivals: unknown[] = [];
  sim.cluster.tracers.add((step) => step.kind === "arrive" && arrivals.push(step));
  await sim.advance(2);
  expect(posts.mock.calls.map(([, message]) => message)).toContainEqual(
    expect.objectContaining({ kind: "taken", by: EAST }),
  );
  expect(arrivals).toEqual([]);
  expect(copies()).toMatchObject([{ region: "land@1,0", held: false }]);
});

test("G2: a listing that took longer than a forwarding address lasts brings no copy of one that has gone on", async () => {
  const { meadow, sim, ann, copies } = await atBorder(1);
  const worker = sim.cluster.workers[0]!;
  const { list } = worker;
  const late: (() => void)[] = [];
  vi.spyOn(worker, "list").mockImplementation((indexKeys, done) =>
    list(indexKeys, (rows) => {
      if (late.length === 0 && rows!.some(({ indexKey }) => indexKey === `to/${EAST}`)) late.push(() => done(rows));
      else done(rows);
    }),
  );
  sim.cluster.timeline.every(50, () => meadow.deliver(worker, { kind: "fetch", region: EAST }));
  ann.me.move({ x: 1, y: 0 });
  await sim.until(() => ann.me.latest.x > UNIT + 4);
  ann.me.move({ x: 0, y: 0 });
  await sim.advance(70);
  late[0]!();
  await sim.advance(0.1);
  expect(copies()).toMatchObject([{ region: "land@1,0" }]);
});

test("G2: a player who logs out while held goes offline only after its source's commit", async () => {
  const { sim, ann, copies } = await atBorder(2);
  const { release } = withholdCommits(sim.cluster, ({ put }) => put?.indexKey === `to/${EAST}`);
  ann.me.move({ x: 1, y: 0 });
  await sim.until(() => copies()[0]?.held);
  ann.close();
  await sim.advance(1);
  release();
  await sim.advance(1);
  const { indexKey } = sim.cluster.storage.rows.peek(`entity/${ann.me.id}`)!;
  expect([indexKey, sim.counters.regions_abandoned]).toEqual(["offline", 0]);
});

/** Ann has just crossed into `EAST`, and walks on slowly. `indexKeys` gets the index key of each later write of her row. */
async function justArrived() {
  const scene = await atBorder(2);
  const { sim, ann, copies } = scene;
  ann.me.move({ x: 1, y: 0 });
  await sim.until(() => ann.me.latest.x > 0);
  ann.me.move({ x: 1 / SPEED, y: 0 });
  await sim.until(() => copies()[0]?.region === EAST && !copies()[0]!.held);
  const indexKeys: string[] = [];
  sim.cluster.storage.watchers.add(({ changes }) =>
    indexKeys.push(...changes.flatMap(({ key, put }) => (key === keyOf.entity(ann.me.id) ? put!.indexKey : []))),
  );
  return { ...scene, indexKeys };
}

test("G7: a crash soon after a handoff costs a walker at most a second", async () => {
  const { sim } = await justArrived();
  await sim.advance(5);
  const [{ x, worker }] = sim.entities("hero");
  sim.crashWorker(worker);
  await sim.until(() => sim.counters.takeovers > 0 && sim.entities("hero").length > 0);
  expect(sim.entities("hero")[0]!.x).toBeGreaterThanOrEqual(x - 1);
});

test("the next region writes the row of a handoff again at once, and then only its progress", async () => {
  const { sim, indexKeys } = await justArrived();
  await sim.advance(0.5);
  expect(indexKeys).toEqual([indexKeyOf.residents(EAST)]);
  await sim.advance(5);
  expect(indexKeys).toEqual([indexKeyOf.residents(EAST)]);
});

test.each([
  ["comes, the gateway asks for none", false, 0],
  ["is lost, the gateway asks for it", true, 1],
])("G8: when the new region's first owner update %s", async (_, lost, greetings) => {
  const { sim, ann, copies } = await atBorder(2);
  ann.me.move({ x: 0.25, y: 0 });
  await sim.advance(0.5);
  const posts = vi.spyOn(PacketWriter.prototype, "post");
  const { sendOwnerUpdate } = Publisher.prototype;
  let toLose = Number(lost);
  const reports = vi.spyOn(Publisher.prototype, "sendOwnerUpdate").mockImplementation(function (
    this: Publisher,
    to,
    sent,
  ) {
    if (!(sent.full && toLose-- > 0)) sendOwnerUpdate.call(this, to, sent);
  });
  onTestFinished(() => void [posts, reports].map((spy) => spy.mockRestore()));
  await sim.until(() => copies()[0]?.region === EAST);
  await sim.advance(1);
  expect(posts.mock.calls.filter(([, message]) => message.kind === "input" && message.full)).toHaveLength(greetings);
  expect(reports.mock.calls.filter(([, { full }]) => full)).toHaveLength(1 + greetings);
});
