import fc from "fast-check";
import { expect, test } from "vitest";
import { Reader, Writer } from "../../base/bytes.ts";
import { COURSE_SIZE, readCoordinate, writeCoordinate } from "./course.ts";

function send(values: number[]) {
  const [out, sender, receiver] = [new Writer(), new Float64Array(COURSE_SIZE), new Float64Array(COURSE_SIZE)];
  for (const value of values) writeCoordinate(out, sender, 1, value);
  const bytes = out.take();
  const from = new Reader(bytes);
  return { size: bytes.length, received: values.map(() => readCoordinate(from, receiver, 1)) };
}

const walk = (start: number, step: number) =>
  Array.from({ length: 100 }).reduce<number[]>((all) => [...all, all.at(-1)! + step], [start]);

test("every course arrives exactly", () => {
  const metres = fc.double({ min: -1e8, max: 1e8, noNaN: true });
  const property = fc.property(
    fc.array(metres),
    metres,
    fc.double({ min: -9, max: 9, noNaN: true }),
    (any, start, step) => {
      const values = [...any, ...walk(start, step)];
      expect(send(values).received).toEqual(values);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("a steady one takes about a byte a step", () => {
  expect(send(walk(203.7, 0.1873)).size).toBeLessThan(130);
});
