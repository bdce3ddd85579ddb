import { expect, test } from "vitest";
import { TIMES } from "../base/limits.ts";
import { TimerQueue } from "../base/timer-queue.ts";
import { Presence } from "./presence.ts";

test("an entry that is handed to a new member expires there when it does everywhere else", () => {
  let steadyMs = 0;
  const posted = [];
  const host = { now: () => 0, steady: () => steadyMs };
  const timers = new TimerQueue(host.steady);
  const packets = { post: (_, message) => posted.push(message) };
  const [oldest, newcomer] = ["w1", "w2"].map((address) => new Presence({ address, host, timers, packets }, {}));
  oldest.assert({ id: "hero.1.0", generation: 0, hop: 0, space: "land", profile: { name: "Ann", avatar: null } });
  steadyMs = TIMES.presenceExpiryMs - 1;
  oldest.receive("w2", { kind: "presenceRequest" });
  newcomer.receive("w1", posted[0]);
  const counts = [steadyMs, TIMES.presenceExpiryMs].map((ms) => {
    steadyMs = ms;
    timers.runDue();
    return newcomer.directory.online().length;
  });
  expect(counts).toEqual([1, 0]);
});
