import { expect, onTestFinished, test, vi } from "vitest";
import { StoreHealth } from "./readiness.ts";

/** Makes ten calls at a time for half a minute, in a process that is busy for this share of the time. */
function logOf(latencyMs: number, utilization: number): unknown[][] {
  let nowMs = 0;
  vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  vi.spyOn(performance, "eventLoopUtilization").mockReturnValue({ idle: 0, active: 0, utilization });
  onTestFinished(() => void vi.restoreAllMocks());
  const log = vi.fn();
  const health = new StoreHealth(log);
  while (nowMs < 30_000) {
    const calls = Array.from({ length: 10 }, () => health.begin());
    expect(health.gauges()).toEqual({ queued_store_calls: 10 });
    nowMs += latencyMs;
    for (const end of calls) expect(end()).toBe(latencyMs);
  }
  return log.mock.calls;
}

test("a slow store is logged once, with its latency and its queue", () => {
  const details = expect.objectContaining({ meanMs: 500, queued: 9 });
  expect(logOf(500, 0.2)).toEqual([["warn", expect.stringContaining("the store is slow"), details]]);
});

test("the store is blamed neither for its distance nor for a busy process", () => {
  expect([logOf(100, 0.2), logOf(500, 1)]).toEqual([[], []]);
});
