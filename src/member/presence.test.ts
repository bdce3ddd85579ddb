import { expect, test } from "vitest";
import { TIMES } from "../base/limits.ts";
import { Presence } from "./presence.ts";

test("an entry that is handed to a newcomer lapses there when it does everywhere else", () => {
  let steadyMs = 0;
  const posted = [];
  const host = { now: () => 0, steady: () => steadyMs };
  const packets = { post: (_, message) => posted.push(message) };
  const [eldest, newcomer] = ["w1", "w2"].map((address) => new Presence(host, packets, {}, address));
  eldest.assert({ id: "hero.1.0", generation: 0, hop: 0, space: "land", profile: { name: "Ann", avatar: null } });
  steadyMs = TIMES.listingMs - 1;
  eldest.hear("w2", { as: "request", listings: [] });
  newcomer.hear("w1", posted[0]);
  const counts = [steadyMs, TIMES.listingMs].map((ms) => {
    newcomer.pump(ms);
    return newcomer.directory.online().length;
  });
  expect(counts).toEqual([1, 0]);
});
