import { expect, test, vi } from "vitest";
import { SlowStore } from "../../test/support/slow-store.ts";
import { Partition } from "../ports/partition.ts";
import { removeRow } from "../ports/store.ts";
import { SyncedTable } from "./synced-table.ts";

const POLL_MS = 5000;

/** Each partition keeps the keys of its rows. A row whose key begins with "old" is compacted away. */
function setUp(...indexKeys: string[]) {
  const store = new SlowStore();
  const evicted = vi.fn();
  const table = new SyncedTable<Partition & { keys: string[] }>(store.client, store.timers, {
    pollMs: POLL_MS,
    reduce(partition, rows) {
      partition.keys = rows.map(({ key }) => key);
      return rows.filter(({ key }) => key.startsWith("old")).map(removeRow);
    },
    evicted,
  });
  for (const indexKey of indexKeys) table.partitions.set(indexKey, Object.assign(new Partition(), { keys: [] }));
  const insert = (key: string, indexKey: string) =>
    store.rows.commit([{ key, expect: null, put: { indexKey, version: "", value: null } }]);
  const answerAll = () => {
    while (store.calls.length > 0) store.calls.shift()!.answer();
  };
  return { store, table, evicted, insert, answerAll, partitions: [...table.partitions.values()] };
}

test("partitions share one read, and a second load of them needs none", () => {
  const { store, table, insert, answerAll, partitions } = setUp("a", "b");
  insert("1", "a");
  insert("2", "b");
  const done = vi.fn();
  for (const partition of partitions) table.load([partition], done);
  expect([store.calls.length, done.mock.calls.length]).toEqual([1, 0]);
  answerAll();
  table.load(partitions, done);
  expect([store.calls.length, done.mock.calls.length]).toEqual([0, 3]);
  expect(partitions.map(({ keys }) => keys)).toEqual([["1"], ["2"]]);
});

test("a refresh is not answered by a read that began before it", () => {
  const { table, insert, answerAll, partitions } = setUp("a");
  table.readStale();
  insert("1", "a");
  const seen: string[][] = [];
  table.refresh(() => seen.push(partitions[0]!.keys));
  answerAll();
  expect(seen).toEqual([["1"]]);
});

test("a poll finds a change that was never announced, and evicts a partition that is neither used nor held", () => {
  const { store, table, evicted, insert, answerAll, partitions } = setUp("used", "held", "idle");
  const [used, held, idle] = partitions;
  held!.holders++;
  store.advance(0);
  answerAll();
  insert("1", "held");
  used!.used = true;
  store.advance(POLL_MS);
  answerAll();
  expect([[...table.partitions.keys()], held!.keys, evicted.mock.calls]).toEqual([["used", "held"], ["1"], [[idle]]]);
});

test("neither polls nor compactions pile up while the store fails", () => {
  const { store, insert, partitions } = setUp("a");
  partitions[0]!.holders++;
  for (const failing of ["list", "commit"]) {
    for (let poll = 0; poll < 5; poll++) {
      insert("old", "a");
      store.advance(POLL_MS);
      expect(store.calls.map(({ kind }) => kind)).toEqual(["list"]);
      for (let call = store.calls.shift(); call; call = store.calls.shift()) {
        if (call.kind === failing) call.fail();
        else call.answer();
      }
    }
  }
  expect(store.failureCount).toBe(10);
});
