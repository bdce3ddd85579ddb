import { expect, test } from "vitest";
import { Meadow, type Player, statusesOf } from "../support/meadow.ts";

async function connected(meadow: Meadow) {
  const { joined, lines } = meadow.sim.cluster.call({ token: "ann" });
  await meadow.sim.advance(2);
  const ann = (await joined) as unknown as Player;
  return { ann, line: lines[0]!, statuses: statusesOf(ann) };
}

test("a playing client tries again when auth throws, and resumes", async () => {
  let calls = 0;
  const meadow = new Meadow({ auth: (id) => (++calls === 2 ? Promise.reject(new Error("no keys")) : { id }) });
  const { ann, line, statuses } = await connected(meadow);
  line.cut();
  ann.me.actions.say({ n: 1 });
  await meadow.sim.advance(3);
  expect([calls, statuses, ann.me.state.said]).toEqual([3, ["reconnecting: unreachable", "connected"], [1]]);
});

test("a proxy that goes away with code 1001 logs nobody out, and loses no action", async () => {
  const meadow = new Meadow();
  const { ann, line } = await connected(meadow);
  line.close(1001);
  ann.me.actions.say({ n: 1 });
  await meadow.sim.advance(3);
  expect(meadow.calls.map(({ handler }) => handler)).toEqual(["login", "say"]);
});

test("a client that has never moved keeps a quiet connection, and leaves a dead one in time to resume", async () => {
  const meadow = new Meadow();
  const { ann, line, statuses } = await connected(meadow);
  await meadow.sim.advance(60);
  expect(statuses).toEqual([]);
  line.stall(60_000);
  await meadow.sim.advance(13);
  expect([statuses, meadow.seen(ann.me.id, "login").length]).toEqual([["reconnecting: unreachable", "connected"], 1]);
});

test.each(["idle", "moving"])("a client that is %s says that the server has stalled, until it answers", async (how) => {
  const meadow = new Meadow();
  const { ann, line, statuses } = await connected(meadow);
  const stalls: boolean[] = [];
  ann.onStall((stalled) => stalls.push(stalled));
  if (how === "moving") ann.me.move({ x: 0.1, y: 0 });
  await meadow.sim.advance(20);
  expect(stalls).toEqual([]);
  line.stall(8000);
  await meadow.sim.advance(how === "moving" ? 3.2 : 5.2);
  expect(ann.stalled).toBe(true);
  await meadow.sim.advance(8);
  expect([stalls, statuses]).toEqual([[true, false], []]);
});
