import { expect, test } from "vitest";
import { LIMITS } from "../base/limits.ts";
import { seededRandom } from "../base/random.ts";
import { SignalStream } from "./signal-stream.ts";

/** Each session, an end writes these. One is longer than a frame, and full of what JSON escapes. */
const linesOf = (id: string): string[] => [`${id} first`, '"\\'.repeat(10_000), `${id} last`];

test.each([1, 2, 3, 4, 5])("lines arrive once and in order over a bad link, also after a reload (seed %i)", (seed) => {
  const random = seededRandom(seed);
  let [nowMs, signalsSent] = [0, 0];
  let inFlight: { to: number; signal: string; dueMs: number }[] = [];
  const received: string[][] = [[], []];
  const endOf = (side: number, id: string): SignalStream => {
    const stream = new SignalStream(id, {
      send(signal) {
        expect(JSON.stringify({ signal: ["x".repeat(80), signal] }).length).toBeLessThan(LIMITS.clientFrameBytes);
        expect(signal.length).toBeLessThan(LIMITS.signalLength);
        signalsSent++;
        for (const _ of [1, 2])
          if (random() < 0.4) inFlight.push({ to: 1 - side, signal, dueMs: nowMs + random() * 900 });
        return true;
      },
      opened() {
        received[side] = [];
        for (const line of linesOf(id)) stream.write(line);
      },
      message: (line) => received[side]!.push(line),
    });
    return stream;
  };
  const ends = [endOf(0, "ann"), endOf(1, "bob")];
  const run = (ms: number): void => {
    for (const endMs = nowMs + ms; nowMs < endMs; nowMs += 100) {
      const due = inFlight.filter(({ dueMs }) => dueMs <= nowMs);
      inFlight = inFlight.filter(({ dueMs }) => dueMs > nowMs);
      for (const { to, signal } of due) ends[to]!.receive(signal, nowMs);
      for (const end of ends) end.flush(nowMs);
    }
  };
  run(90_000);
  expect(received).toEqual([linesOf("bob"), linesOf("ann")]);

  ends[1] = endOf(1, "bob2");
  run(90_000);
  for (const junk of ["", "x", "bob ann 0 0 old\n", "bob2 ann 99999 99999 far\n"]) ends[0]!.receive(junk, nowMs);
  run(1000);
  expect(received).toEqual([linesOf("bob2"), linesOf("ann")]);
  signalsSent = 0;
  run(10_000);
  expect(signalsSent).toBe(0);
});

test("a peer that acknowledges nothing gets only the start of a backlog", () => {
  let sent = 0;
  const send = (signal: string): boolean => {
    sent += signal.length;
    return true;
  };
  const stream = new SignalStream("own", { send, opened() {}, message() {} });
  stream.receive("peer own 0 0 ", 0);
  stream.write("x".repeat(500_000));
  stream.flush(0);
  expect(sent / 1000).toBeCloseTo(16, 0);
});
