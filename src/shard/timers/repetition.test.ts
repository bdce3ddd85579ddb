import { expect, test } from "vitest";
import { checkTimeOfDay, nextDailyMs, nextDueMs } from "./repetition.ts";

test.each([
  ["18:00", undefined, "2030-01-01T18:00Z", ["2030-01-02T18:00Z", "2030-01-03T18:00Z"]],
  ["0:00:30", "asia/kathmandu", "2030-01-01T00:00Z", ["2030-01-01T18:15:30Z"]],
  ["18:00", "Europe/Berlin", "2030-03-30T00:00Z", ["2030-03-30T17:00Z", "2030-03-31T16:00Z"]],
  // The clocks skip this time in spring, and show it twice in autumn.
  ["02:30", "Europe/Berlin", "2030-03-30T12:00Z", ["2030-03-31T01:30Z", "2030-04-01T00:30Z"]],
  ["02:30", "Europe/Berlin", "2030-10-26T12:00Z", ["2030-10-27T00:30Z", "2030-10-28T01:30Z"]],
])("%s in %s, from %s", (time, timeZone, from, expected) => {
  const daily = checkTimeOfDay({ time, timeZone });
  let ms = Date.parse(from);
  for (const next of expected) {
    ms = nextDailyMs(daily, ms);
    expect(new Date(ms)).toEqual(new Date(next));
  }
});

test.each([
  ["24:00", 'not "24:00"'],
  ["6pm", 'not "6pm"'],
  [18, "must be an object, not 18"],
  [{ time: "18:00", zone: "UTC" }, 'has no "zone"'],
  [{ time: "18:00", timeZone: "Europe/Atlantis" }, 'not "Europe/Atlantis"'],
  [{ time: "18:00", timeZone: "+01:00" }, "an IANA name"],
])("%j is refused", (time, message) => expect(() => checkTimeOfDay(time)).toThrow(message));

test("a stored zone that this version of Node lacks repeats after 24 hours", () => {
  expect(nextDueMs({ hour: 0, minute: 0, second: 0, timeZone: "Europe/Atlantis" }, 5, 7)).toBe(86_400_005);
});
