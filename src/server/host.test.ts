import { expect, test } from "vitest";
import { secret } from "./host.ts";

test("secrets are whole and different, also when their pool has been refilled", () => {
  const secrets = Array.from({ length: 1000 }, secret);
  expect(secrets.filter((each) => !/^[0-9a-f]{32}$/.test(each))).toEqual([]);
  expect(new Set(secrets).size).toBe(secrets.length);
});
