import fc from "fast-check";
import { expect, test } from "vitest";
import { Writer } from "../base/bytes.ts";
import { ChangeLog } from "./change-log.ts";

const cell = fc.nat(5);
const ticks = fc.array(
  fc.record({
    operations: fc.array(fc.tuple(cell, fc.uint8Array({ minLength: 1, maxLength: 90 })), { maxLength: 60 }),
    watchers: fc.array(fc.option(fc.uniqueArray(cell))),
  }),
);

test("each watcher gets the operations of its cells, in order, and no others", () => {
  const property = fc.property(ticks, (all) => {
    const cells = Array.from({ length: 6 }, () => ({ place: -1 }));
    const log = new ChangeLog<(typeof cells)[number]>();
    for (const { operations, watchers } of all) {
      for (const [index, bytes] of operations) log.in(cells[index]!).raw(bytes);
      for (const watched of watchers) {
        const out = new Writer();
        log.copy(out, watched && new Set(watched.map((index) => cells[index]!)));
        const wanted = operations.filter(([index]) => watched?.includes(index) ?? true);
        expect([...out.take()]).toEqual(wanted.flatMap(([, bytes]) => [...bytes]));
      }
      expect(log.clear().map((each) => cells.indexOf(each))).toEqual([...new Set(operations.map(([index]) => index))]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
