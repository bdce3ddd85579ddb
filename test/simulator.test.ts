// These run the built code, which is faster than what the test runner makes of the source.

import { afterEach, expect, test, vi } from "vitest";
import { OPTIONAL_SPACES } from "../dist/testing/market/world.js";
import { Process } from "../dist/testing/simulator/process.js";
import { type RunReport, runSimulations, variantOf } from "../dist/testing/simulator/runs.js";
import { Storage } from "../dist/testing/simulator/storage.js";
import { Timeline } from "../dist/testing/simulator/timeline.js";
import { runCli } from "./support/cli.ts";

/** They run the whole game, at 20 ticks a second. */
const WHOLE_GAME_SEEDS = Array.from({ length: 19 }, (_, index) => index + 101);
const FIRST_SEEDS = Array.from({ length: 12 }, (_, index) => index + 1);

afterEach(() => vi.restoreAllMocks());

const reports = new Map<number, RunReport>();

async function reportOf(seed: number): Promise<RunReport> {
  if (!reports.has(seed)) reports.set(seed, await runSimulations({ seed, runs: 1 }));
  return reports.get(seed)!;
}

test("a process hears what came during a pause before what comes at the very end of it", async () => {
  const timeline = new Timeline();
  const process = new Process({ timeline, adminFor: () => ({}) });
  process.member = {};
  const heard = [];
  for (const ms of [10, 5]) timeline.after(ms, () => process.enter(() => heard.push(ms)));
  process.pause(10);
  await timeline.run(20);
  expect(heard).toEqual([5, 10]);
});

function expectSound({ violations, handoffs, crashes }: RunReport): void {
  expect(violations).toEqual([]);
  expect(handoffs).toBeGreaterThanOrEqual(20);
  expect(crashes).toBeGreaterThanOrEqual(1);
}

test.each(FIRST_SEEDS)("seed %i breaks no guarantee", async (seed) => expectSound(await reportOf(seed)));

test.each(WHOLE_GAME_SEEDS)("seed %i of the whole game breaks no guarantee", async (seed) => {
  expectSound(await runSimulations({ seed, runs: 1, variant: { tickRate: 20, annexes: OPTIONAL_SPACES } }));
});

test("the command repeats a seed's history in another process, and another seed has another", async () => {
  const { status, stdout } = await runCli(["simulate", "--seed", "7", "--json"]);
  expect([status, JSON.parse(stdout)]).toEqual([0, await reportOf(7)]);
  expect((await reportOf(8)).hash).not.toBe((await reportOf(7)).hash);
});

test("the first 20 seeds draw tick rates from 5 to 60", () => {
  const rates = Array.from({ length: 20 }, (_, index) => variantOf(index + 1).tickRate);
  expect([Math.min(...rates), Math.max(...rates)]).toEqual([5, 60]);
});

test("seeds overload workers until their ticks are late, and gateways until they leave rounds out", async () => {
  const seen = new Set<string>();
  const TICK_MS = 100;
  vi.spyOn(Process.prototype, "timed").mockImplementation((...[what, ms]: unknown[]) => {
    if (what === "tick" && Number(ms) > TICK_MS) seen.add("late tick");
  });
  const { count } = Process.prototype;
  vi.spyOn(Process.prototype, "count").mockImplementation(function (this: Process, counter, by) {
    if (counter === "rounds_shed") seen.add(counter);
    count.call(this, counter, by);
  });
  for (let seed = 1; seed <= 20 && seen.size < 2; seed++) {
    expectSound(await runSimulations({ seed, runs: 1, variant: { tickRate: 1000 / TICK_MS, annexes: [] } }));
  }
  expect([...seen].sort()).toEqual(["late tick", "rounds_shed"]);
});

test("a commit that no store would take is reported with its seed", async () => {
  const { commit } = Storage.prototype;
  let count = 0;
  vi.spyOn(Storage.prototype, "commit").mockImplementation(function (this: Storage, writer, changes, done) {
    commit.call(this, writer, ++count === 500 ? [...changes, changes[0]!] : changes, done);
  });
  const { violations } = await runSimulations({ seed: 1, runs: 1 });
  expect(violations).toContainEqual(
    expect.objectContaining({ seed: 1, guarantee: "failure", message: expect.stringContaining("named twice") }),
  );
});
