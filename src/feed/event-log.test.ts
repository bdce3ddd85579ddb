import { expect, test } from "vitest";
import type { Id } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { EventLog } from "./event-log.ts";

const TICK_MS = 50;
const PATH = [{ space: "land", x: 0, y: 0, z: 0, tick: 0, hop: 0, jumped: false }];
const idOf = (number: number) => `hero.1.${number}` as Id;

function logged() {
  const log = new EventLog();
  let serial = 0;
  const send = (player: number, bytes: number, ms: number, originator = "everybody") => {
    const event = { to: { kind: "player", id: idOf(player) }, forms: [new Uint8Array(bytes)], tick: 1 } as const;
    log.add({ ...event, serial: ++serial }, { depth: 0, shapes: [] }, originator, ms);
    log.enforceSizeLimit(ms);
  };
  const replay = (player: number) =>
    log.answer({ kind: "replay", id: idOf(player), login: 2, session: 1, type: 0, after: 0, path: PATH });
  return { log, send, replay };
}

test("events and paths are forgotten once nobody can resume from before them", () => {
  const { log, send, replay } = logged();
  log.paths.note(idOf(0), 1, PATH[0]!, 0);
  send(0, 1, 0);
  const keptAt = (ms: number) => {
    log.dropExpired(ms, TICK_MS);
    log.enforceSizeLimit(ms);
    return [replay(0).events.length, log.paths.of(idOf(0), 1).length];
  };
  expect([keptAt(TIMES.replayMs - 1), keptAt(TIMES.replayMs + TIMES.pollMs)]).toEqual([
    [1, 1],
    [0, 0],
  ]);
});

test("G10: a flood for one player costs another nothing, and a flood for all keeps the newest within the limit", () => {
  const { send, replay } = logged();
  const [bytes, count] = [10_000, 1000];
  send(0, 1, 0);
  for (let ms = 0; ms < count; ms++) send(1, bytes, ms);
  expect([replay(0).events.length, replay(0).complete, replay(1).complete]).toEqual([1, true, false]);

  for (let player = 0; player < count; player++) send(player, bytes, count + player);
  const kept = Array.from({ length: count }, (_, player) => replay(player).events).flat();
  expect(kept.length * bytes).toBeLessThan(LIMITS.eventLogBytes);
  expect([replay(0).complete, replay(count - 1).events.length]).toEqual([false, 1]);
});

test.each([
  ["one audience", () => 0],
  ["many audiences", (ms: number) => 1 + ms],
])("G10: one originator's flood for %s does not push out another's events", (_, audienceAt) => {
  const { send, replay } = logged();
  send(0, 7, 0, "ann");
  for (let ms = 1; ms < 1000; ms++) send(audienceAt(ms), 10_000, ms, "rude");
  const { events } = replay(0);
  expect(events.at(-1)!.forms[0]).toHaveLength(7);
  expect(events.length * 10_000).toBeLessThan(LIMITS.eventBytesPerClient + 10_000);
  expect([replay(audienceAt(1)).complete, replay(audienceAt(999)).events.length > 0]).toEqual([false, true]);
});

test("a straight walk is kept as two points, and a turn as a third", () => {
  const { log } = logged();
  for (let tick = 0; tick <= 100; tick++) {
    log.paths.note(idOf(0), 1, { ...PATH[0]!, tick, x: Math.min(tick, 60), y: Math.max(0, tick - 60) }, 0);
  }
  expect(log.paths.of(idOf(0), 1).map(({ tick }) => tick)).toEqual([0, 60, 100]);
});
