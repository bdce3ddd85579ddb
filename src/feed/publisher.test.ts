import { expect, test } from "vitest";
import { TimerQueue } from "../base/timer-queue.ts";
import { Publisher } from "./publisher.ts";

/** The number of the last watch that is followed after these, each given as its session and number. */
function followed(...watches: [number, number][]): number {
  const batches = [];
  const packets = { post: (_, batch) => batches.push(batch) };
  const publisher = new Publisher({ packets, address: "w1", timers: new TimerQueue(() => 0) } as never);
  for (const [session, number] of watches)
    publisher.watch("g2", { kind: "watch", session, number, add: [], remove: [] });
  publisher.flush(1, 0);
  return batches[0].watched;
}

test("G8: watches are followed once each and in order, so one that has overtaken another waits to be sent again", () => {
  expect([followed([1, 1], [1, 3]), followed([1, 1], [1, 1]), followed([1, 1], [1, 2], [1, 3])]).toEqual([1, 1, 3]);
});

test("G8: a late watch of an earlier session is not taken for the next of this one", () => {
  expect(followed([1, 1], [2, 1], [1, 2])).toBe(1);
});
