import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { memoryBus } from "../src/adapters/bus/memory.ts";
import { restore } from "../src/adapters/store/backup.ts";
import { openLmdbStore } from "../src/adapters/store/lmdb.ts";
import { memoryStore } from "../src/adapters/store/memory.ts";
import { loadWorldFile } from "../src/cli/world-file.ts";
import { connect } from "../src/client/index.ts";
import { EVERYONE } from "../src/ports/bus.ts";
import { indexKeyOf, STORE_FORMAT, WORLD_KEY } from "../src/protocol/rows/rows.ts";
import { joinWorld } from "../src/server/processes/cluster.ts";
import { checkFirstReleaseStopped } from "../src/server/processes/first-release.ts";
import { runCli, startServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";

// Release 0.1.0 ran this folder's world. Bob logged in and out. Ann used `play` with Bob as her friend, built in her house,
// came back and walked east past x = 30. Then the server was backed up, and killed.
const FOLDER = "test/support/release";
const WORLD = `${FOLDER}/world.ts`;
const PATIENT = { timeout: 20_000, interval: 20 };

const sources = {
  "data folder": (data) => writeFileSync(join(data, "data.mdb"), gunzipSync(readFileSync(`${FOLDER}/data.mdb.gz`))),
  backup: async (data) => expect((await runCli(["restore", `${FOLDER}/world.backup`, "--data", data])).status).toBe(0),
};

async function keysIn(store): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of store.scan()) if (/^(entity|user|zone|terrain|venue)\//.test(key)) keys.push(key);
  return keys;
}

test.each([
  ["data folder", []],
  ["backup", []],
  ["data folder", ["--unit", "32"]],
])("G12: the %s of release 0.1.0 opens whole %j", async (source, flags) => {
  const data = scratchFolder();
  await sources[source](data);
  const store = await openLmdbStore(data);
  onTestFinished(() => store.close());
  expect(await store.read([WORLD_KEY])).toMatchObject([{ value: { format: 2 } }]);
  const before = (await keysIn(store)).filter((key) => !key.startsWith("entity/hen"));

  await (await startServer([WORLD, "--data", data, ...flags])).stop();
  expect(await keysIn(store)).toEqual(expect.arrayContaining(before));
  const server = await startServer([WORLD, "--data", data, ...flags], { env: { WELLS: "10,20,30" } });
  onTestFinished(async () => void (await server.stop()));
  const [ann, bob] = [await connect(server.url, { token: "ann" }), await connect(server.url, { token: "bob" })];
  onTestFinished(() => [ann.close(), bob.close()].length);

  // The bond's timer was overdue in a sleeping region, and Bob's payment was waiting for him.
  await expect.poll(() => [ann.me.state.gold, bob.me.state.gold], PATIENT).toEqual([5100, 7]);
  expect(ann.me.state.bag).toEqual(new Map([["main", [{ name: "axe", wear: 0.5 }]]]));
  expect(ann.me.latest.x).toBeGreaterThan(20);
  const wells = () => [...ann.entities.values()].flatMap(({ type, x }) => (type === "well" ? Math.round(x) : []));
  await expect.poll(() => wells().sort(), PATIENT).toEqual([10, 20, 30]);
  await expect.poll(() => ann.heightAt(4, 4), PATIENT).toBeCloseTo(3, 1);
  ann.me.actions.go({ to: "house" });
  await expect.poll(() => [ann.space.name, wells()], PATIENT).toEqual(["house", [0]]);
  expect(await store.read([WORLD_KEY])).toMatchObject([{ value: { format: STORE_FORMAT } }]);
  expect(server.logs().filter(({ level }) => level !== "info")).toEqual([]);
});

test("G12: another game is refused a store of release 0.1.0", async () => {
  const data = scratchFolder();
  sources["data folder"](data);
  const { status, stderr } = await runCli(["serve", "examples/town/world.ts", "--data", data]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("holds another game")]);
});

/** The release's data, with what a process of that release would need to go on: its digest, and a region that it holds. */
async function runningRelease() {
  const store = memoryStore();
  await restore(`${FOLDER}/world.backup`, store);
  const [[world], [region]] = [await store.read([WORLD_KEY]), await store.list([indexKeyOf.awake])];
  const { rules } = await loadWorldFile(WORLD);
  const commitRegion = () =>
    store.commit([{ key: region.key, expect: region.version, put: { ...region, version: "next" } }]);
  const join = () =>
    joinWorld({ store, rules, roles: ["gateway", "worker"], lock: null, deployId: null, log: () => {} });
  return { store, world, region, commitRegion, join };
}

test("a shared store that release 0.1.0 is still writing to is refused, and left as it is", async () => {
  const { store, world, commitRegion, join } = await runningRelease();
  setTimeout(commitRegion, 100);
  await expect(join()).rejects.toThrow("Marchland 0.1.0 is still running on this store");
  expect(await store.read([WORLD_KEY])).toEqual([world]);
});

test("so is a store whose release 0.1.0 only sends heartbeats", async () => {
  const { store, world } = await runningRelease();
  const bus = memoryBus();
  setTimeout(() => bus.send(EVERYONE, { from: "w2" }), 100);
  const openBus = async (name: string) => (name === world.value.id ? bus : memoryBus());
  await expect(checkFirstReleaseStopped(store, openBus)).rejects.toThrow("still running");
});

test("an idle process of release 0.1.0 can neither commit, claim nor log in after the upgrade", async () => {
  const { store, world, region, commitRegion, join } = await runningRelease();
  await join();
  expect(await commitRegion()).toEqual([region.key]);
  expect(await store.commit([{ key: WORLD_KEY, expect: world.version }])).toEqual([WORLD_KEY]);
  // The game is the same, so the region is kept for recovery and not erased by a full upgrade.
  expect(await store.read([region.key])).toMatchObject([{ value: { worker: region.value.worker } }]);
});
