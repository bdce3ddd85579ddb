import { expect, test } from "vitest";
import { Quota } from "./quota.ts";

test("each greedy originator gets half of what is left, and room that is given back can be taken again", () => {
  const quota = new Quota(100);
  const fill = (originator: string): number => {
    while (quota.admit(originator));
    return quota.heldBy(originator);
  };
  expect([fill("a"), fill("b"), fill("c"), quota.hasRoom("d")]).toEqual([50, 25, 13, true]);
  quota.add("a", -50);
  expect([fill("b"), quota.total]).toEqual([44, 57]);
});

test("only an originator with more than half is over its share", () => {
  const quota = new Quota(100);
  quota.add("a", 50);
  expect(quota.overShare).toBeUndefined();
  quota.add("b", 51);
  expect(quota.overShare).toBe("b");
  quota.add("b", -1);
  expect(quota.overShare).toBeUndefined();
});
