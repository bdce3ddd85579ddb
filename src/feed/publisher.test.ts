import { expect, test } from "vitest";
import { Publisher } from "./publisher.ts";

/** The number of the last watch that is followed after these, each given as its session and number. */
function followed(...watches: [number, number][]): number {
  const batches = [];
  const publisher = new Publisher({ post: (_, batch) => batches.push(batch) } as never, "w1", 50);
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
