import { expect, test, vi } from "vitest";
import { SlowStore } from "../../test/support/slow-store.ts";

const CREATE = [{ key: "a", expect: null, put: { indexKey: "i", version: "1", value: 7 } }];

test("a passing failure is retried with a wait that doubles up to a second, and the caller sees only the answer", () => {
  const store = new SlowStore();
  const done = vi.fn();
  store.client.read(["a"], done);
  const waits = Array.from({ length: 6 }, () => {
    const failedMs = store.nowMs;
    store.calls.pop()!.fail();
    while (store.calls.length === 0 && store.nowMs < 60_000) store.advance(1);
    return store.nowMs - failedMs;
  });
  expect(waits).toEqual([125, 250, 500, 1000, 1000, 1000]);
  expect([done.mock.calls, store.client.outage.on]).toEqual([[], true]);
  store.calls.pop()!.answer();
  expect(done.mock.calls.map(([rows]) => rows)).toEqual([[undefined]]);
  expect([store.client.outage.on, store.failureCount, store.fatalErrors]).toEqual([false, 6, []]);
});

test("a commit says whether it was retried, since it may then conflict with its own first attempt", () => {
  const store = new SlowStore();
  const done = vi.fn();
  store.client.commit(CREATE, done);
  store.calls.pop()!.fail();
  store.advance(1000);
  store.calls.pop()!.answer();
  store.client.commit(CREATE, done);
  store.calls.pop()!.answer();
  expect(done.mock.calls).toEqual([
    [["a"], true],
    [["a"], false],
  ]);
});

test("a permanent failure ends the member with its cause, and is not retried", () => {
  const store = new SlowStore();
  const done = vi.fn();
  store.client.commit(CREATE, done);
  store.calls.pop()!.fail("the key is too long");
  store.advance(60_000);
  expect([store.calls, done.mock.calls]).toEqual([[], []]);
  expect(store.fatalErrors).toEqual([expect.stringContaining("the key is too long")]);
});

test("a call that is no longer wanted is not retried", () => {
  const store = new SlowStore();
  let wanted = true;
  const done = vi.fn();
  store.client.list(["i"], done, () => wanted);
  store.calls.pop()!.fail();
  store.advance(1000);
  store.calls.pop()!.fail();
  wanted = false;
  store.advance(60_000);
  expect([store.calls, done.mock.calls]).toEqual([[], []]);
});
