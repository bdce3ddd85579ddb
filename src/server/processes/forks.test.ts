import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { Forks, STATUS_MS, type ToParent } from "./forks.ts";

/** It says whatever the test has it say, and stops when it is told to. */
const PUPPET = `process.on("message", ({ kind, say, exit }) => {
  if (say) process.send(say);
  if (kind === "stop" || exit) process.exit(exit ?? 0);
});`;

/** Real children, watched by a clock that the test winds. */
function forksOf(count: number) {
  const dir = scratchFolder();
  writeFileSync(join(dir, "puppet.cjs"), PUPPET);
  vi.useFakeTimers({ toFake: ["setTimeout", "setInterval", "clearInterval"] });
  const [children, ended] = [[] as ChildProcess[], [] as string[]];
  const plan = { counts: { worker: count, gateway: 0 }, module: pathToFileURL(join(dir, "puppet.cjs")), args: [] };
  const forks = new Forks("worker", plan, { options: {} } as never, {
    log: () => {},
    withheld: () => [],
    bound: () => null,
    forked: (child) => children.push(child),
    ended: (address) => ended.push(address),
  });
  onTestFinished(async () => {
    vi.useRealTimers();
    await forks.stop(false);
  });
  return { forks, children, ended };
}

async function say(child: ChildProcess, message: ToParent): Promise<void> {
  child.send({ say: message });
  await once(child, "message");
}

const sendStatus = (child: ChildProcess, address: string, healthy = true) =>
  say(child, { kind: "status", address, healthy, draining: false });

async function crash(child: ChildProcess): Promise<void> {
  child.send({ exit: 1 });
  await once(child, "exit");
}

test("a child that cannot start fails the start with its own words", async () => {
  const { forks, children } = forksOf(2);
  await sendStatus(children[0]!, "w1");
  await say(children[1]!, { kind: "failed", message: "no such map" });
  await crash(children[1]!);
  await expect(forks.started()).rejects.toThrow("a worker could not start: no such map");
});

test("one that had joined is replaced at once, and those that fail to start at longer and longer waits", async () => {
  const { forks, children, ended } = forksOf(1);
  async function waitAfterCrash(): Promise<number> {
    const count = children.length;
    await crash(children.at(-1)!);
    let waitedMs = 0;
    for (vi.advanceTimersByTime(0); children.length === count; waitedMs += STATUS_MS) vi.advanceTimersByTime(STATUS_MS);
    return waitedMs;
  }
  const waits: number[] = [];
  for (let index = 0; index < 10; index++) {
    if (index === 0 || index === 8) await sendStatus(children.at(-1)!, `w${index}`);
    waits.push(await waitAfterCrash());
  }
  expect(waits).toEqual([0, 250, 500, 1000, 2000, 4000, 8000, 10_000, 0, 250]);
  expect([ended, forks.restarts]).toEqual([["w0", "w8"], 10]);
});

test("a child is killed after 3 s of silence, but has a minute to start", async () => {
  const { children } = forksOf(3);
  const killed = (): boolean[] => children.slice(0, 3).map((child) => child.killed);
  await Promise.all([sendStatus(children[0]!, "w1"), sendStatus(children[1]!, "w2")]);
  vi.advanceTimersByTime(2750);
  await sendStatus(children[1]!, "w2");
  expect(killed()).toEqual([false, false, false]);
  vi.advanceTimersByTime(250);
  expect(killed()).toEqual([true, false, false]);
  vi.advanceTimersByTime(56_750);
  expect(killed()).toEqual([true, true, false]);
  vi.advanceTimersByTime(250);
  expect(killed()).toEqual([true, true, true]);
});

test("they are healthy while one is, and a child that gives no metrics holds nobody up", async () => {
  const { forks, children } = forksOf(2);
  await Promise.all([sendStatus(children[0]!, "w1", false), sendStatus(children[1]!, "w2")]);
  expect(forks.healthy).toBe(true);
  await sendStatus(children[1]!, "w2", false);
  expect(forks.healthy).toBe(false);
  await say(children[1]!, { kind: "metrics", snapshot: ["old"] as never });
  vi.useRealTimers();
  const snapshots = forks.snapshots();
  await say(children[0]!, { kind: "metrics", snapshot: ["new"] as never });
  expect(await snapshots).toEqual([["new"], []]);
});

test("they are unhealthy while one hangs, and while they crash one after another", async () => {
  const { forks, children } = forksOf(2);
  await Promise.all([sendStatus(children[0]!, "w1"), sendStatus(children[1]!, "w2")]);
  vi.advanceTimersByTime(1500);
  await sendStatus(children[0]!, "w1");
  expect(forks.healthy).toBe(false);
  const afterCrashes: boolean[] = [];
  for (const address of ["w3", "w4", "w5"]) {
    await crash(children.at(-1)!);
    vi.advanceTimersByTime(0);
    await sendStatus(children.at(-1)!, address);
    afterCrashes.push(forks.healthy);
  }
  expect(afterCrashes).toEqual([true, true, false]);
  for (let seconds = 0; seconds < 15; seconds++) {
    vi.advanceTimersByTime(1000);
    await Promise.all([sendStatus(children[0]!, "w1"), sendStatus(children.at(-1)!, "w5")]);
  }
  expect(forks.healthy).toBe(true);
});

test("an orderly stop asks those that have joined, kills those that have not, and replaces none", async () => {
  const { forks, children } = forksOf(3);
  await Promise.all([sendStatus(children[0]!, "w1"), sendStatus(children[2]!, "w3")]);
  await crash(children[2]!);
  const stopped = forks.stop(true);
  vi.advanceTimersByTime(0);
  vi.useRealTimers();
  await stopped;
  expect(children.map(({ exitCode, signalCode }) => exitCode ?? signalCode)).toEqual([0, "SIGKILL", 1]);
  expect(forks.restarts).toBe(1);
});
