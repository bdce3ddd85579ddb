import { expect, test } from "vitest";
import { TimerQueue } from "./timer-queue.ts";

test("timers run in the order of their times, unless they are cancelled, and never within the call that set them", () => {
  let now = 0;
  const [timers, ran] = [new TimerQueue(() => now), []];
  const at = (ms) => {
    now = ms;
    timers.runDue();
    return ran.splice(0);
  };
  const repeating = timers.every(10, () => ran.push("every"), 4);
  const doomed = timers.after(6, () => ran.push("doomed"));
  timers.after(5, () => [ran.push("five"), doomed.cancel(), timers.after(0, () => ran.push("next"))]);
  expect([at(3), at(7), at(7), at(16), at(17)]).toEqual([[], ["every", "five"], ["next"], [], ["every"]]);
  repeating.cancel();
  expect(at(100)).toEqual([]);
});
