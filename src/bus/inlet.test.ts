import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { Inlet } from "./inlet.ts";

/** An inlet on a real pipe, in virtual time. A frame here is whole if it ends in a full stop. */
function open() {
  const path = join(scratchFolder(), "pipe");
  execFileSync("mkfifo", [path]);
  const events: string[] = [];
  const inlet = new Inlet(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), (chunk) => {
    events.push(chunk.toString());
    return chunk.toString().endsWith(".");
  });
  const writer = openSync(path, "w");
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    if (!inlet.socket.destroyed) closeSync(writer);
    inlet.socket.destroy();
  });
  /** What has happened since the last look, once the event loop has had a whole turn. */
  const look = async () => {
    await setImmediate();
    await setImmediate();
    return events.splice(0);
  };
  const send = (text) => {
    writeSync(writer, text);
    return look();
  };
  const pass = (ms) => {
    vi.advanceTimersByTime(ms);
    return look();
  };
  return { inlet, writer, look, send, pass, sleep: (ms) => inlet.sleep(ms, () => events.push("wake")) };
}

test("leaves what comes in the pipe, and reads it all just before it wakes", async () => {
  const { sleep, send, pass } = open();
  for (let tick = 0; tick < 3; tick++) {
    sleep(50);
    expect([await send("a."), await pass(49), await send("b.")]).toEqual([[], [], []]);
    expect(await pass(1)).toEqual(["a.b.", "wake"]);
  }
  sleep(50);
  expect(await pass(50)).toEqual(["wake"]);
});

test("reads at once during a long sleep, and when a sleep is called off", async () => {
  const { sleep, send, pass, look } = open();
  sleep(51);
  expect([await send("a."), await pass(51)]).toEqual([["a."], ["wake"]]);
  const cancel = sleep(50);
  expect(await send("b.")).toEqual([]);
  cancel();
  expect([await look(), await pass(50)]).toEqual([["b."], []]);
});

test.each([
  ["a frame that was cut short", 50, ["cut"]],
  ["heavy traffic", 100, Array.from({ length: 3 }, () => ".".repeat(30_000))],
])("stays alert for ten seconds after %s", async (_, ms, chunks) => {
  const { sleep, send, pass } = open();
  sleep(ms);
  for (const chunk of chunks) await send(chunk);
  await pass(ms);
  for (const waitMs of [10_000, 50]) {
    sleep(50);
    expect([await send("a."), await pass(waitMs)]).toEqual([["a."], ["wake"]]);
  }
  sleep(50);
  expect([await send("b."), await pass(50)]).toEqual([[], ["b.", "wake"]]);
});

test("closes when it wakes to find that the other end has", async () => {
  const { inlet, writer, sleep, send, pass } = open();
  sleep(50);
  await send("last.");
  closeSync(writer);
  expect(await pass(50)).toEqual(["last.", "wake"]);
  for (let tick = 0; tick < 2; tick++) {
    sleep(50);
    expect([await pass(50), inlet.socket.destroyed]).toEqual([["wake"], true]);
  }
});
