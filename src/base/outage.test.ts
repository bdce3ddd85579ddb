import { expect, test } from "vitest";
import { Outage } from "./outage.ts";

test("an outage begins with a failure, outlasts the answers between failures, and ends once", () => {
  const outage = new Outage();
  const calls = [
    [true, 5000],
    [false, 5100],
    [true, 5200],
    [false, 5900],
    [true, 6800],
    [true, 6900],
    [true, 7000],
  ];
  const changes = calls.flatMap(([answered, ms]) => (outage.note(answered, ms) ? [[ms, outage.on]] : []));
  expect(changes).toEqual([
    [5100, true],
    [6900, false],
  ]);
});
