import fc from "fast-check";
import { expect, test } from "vitest";
import { Writer } from "../../base/bytes.ts";
import { EventWriter } from "./event-writer.ts";

test("runs of shared bytes give the same section as writing each event and cursor by itself", () => {
  const event = fc.record({
    worker: fc.nat(1),
    serialStep: fc.integer({ min: -1, max: 3 }),
    tick: fc.constantFrom(5, 5, 5, 5, 4, 6),
    bytes: fc.uint8Array({ minLength: 1, maxLength: 40 }),
    isHeard: fc.constantFrom(true, true, true, false),
  });
  const property = fc.property(
    fc.array(fc.array(event, { maxLength: 200, size: "max" }), { maxLength: 3 }),
    (frames) => {
      const writer = new EventWriter();
      const serials = [2, 0];
      writer.restore(0, 2);
      for (const events of frames) {
        const sources = [new Writer(), new Writer()];
        const heard: typeof events = [];
        const cursors = new Map<number, number>();
        for (const { worker, serialStep, tick, bytes, isHeard } of events) {
          const source = sources[worker]!;
          source.raw(bytes);
          if (!isHeard) continue;
          expect(writer.advance(worker, serials[worker]! + serialStep)).toBe(serialStep > 0);
          if (serialStep <= 0) continue;
          serials[worker]! += serialStep;
          cursors.set(worker, serials[worker]!);
          heard.push({ worker, serialStep, tick, bytes, isHeard });
          writer.add(tick, { source, start: source.length - bytes.length, end: source.length });
        }
        const [actual, expected] = [new Writer(), new Writer()];
        expected.uint(heard.length);
        for (const { bytes } of heard.sort((a, b) => a.tick - b.tick)) expected.raw(bytes);
        for (const number of [cursors.size, ...[...cursors].flat()]) expected.uint(number);
        expect(writer.hasUnsent).toBe(heard.length > 0);
        writer.write(actual);
        expect(actual.take().join()).toBe(expected.take().join());
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 50 });
});
