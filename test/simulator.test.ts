// These run the built code, which is faster than what the test runner makes of the source.

import { afterEach, expect, test, vi } from "vitest";
import { StoreClient } from "../dist/ports/store-client.js";
import { PacketWriter } from "../dist/protocol/cluster/packet-writer.js";
import { DurableMessages } from "../dist/shard/messaging/durable.js";
import { OPTIONAL_SPACES } from "../dist/testing/market/world.js";
import { type RunReport, runSimulations } from "../dist/testing/simulator/runs.js";
import { Storage } from "../dist/testing/simulator/storage.js";
import type { Change } from "../src/ports/store.ts";
import type { Items } from "../src/protocol/cluster/shard.ts";
import { keyOf, type ShardRecord } from "../src/protocol/rows/rows.ts";
import type { Violation } from "../src/testing/simulator/journal.ts";
import { runCli } from "./support/cli.ts";

/** They run the whole game, at 20 ticks a second. */
const WHOLE_GAME_SEEDS = Array.from({ length: 19 }, (_, index) => index + 101);
const FIRST_SEEDS = Array.from({ length: 12 }, (_, index) => index + 1);

const isRegion = ({ key }: Change): boolean => key.startsWith(keyOf.region(""));
const epochOf = (row: Change["put"]): number => (row?.value as ShardRecord | undefined)?.epoch ?? Number.NaN;

afterEach(() => vi.restoreAllMocks());

/** The first violation of one of these guarantees that a few seeds show. */
async function firstViolation(...guarantees: string[]): Promise<Violation | undefined> {
  for (const seed of FIRST_SEEDS) {
    const { violations } = await runSimulations({ seed, runs: 1 });
    const found = violations.find(({ guarantee }) => guarantees.includes(guarantee));
    if (found) return found;
  }
  return undefined;
}

const reports = new Map<number, RunReport>();

async function reportOf(seed: number): Promise<RunReport> {
  if (!reports.has(seed)) reports.set(seed, await runSimulations({ seed, runs: 1 }));
  return reports.get(seed)!;
}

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

/** Has the store ignore the conditions that `waived` picks from each commit. */
function waive(waived: (change: Change, stale: boolean) => boolean): void {
  const { commit } = Storage.prototype;
  vi.spyOn(Storage.prototype, "commit").mockImplementation(function (this: Storage, writer, changes, done) {
    const rows = this.rows.read(changes.map(({ key }) => key));
    const stale = changes.some((change, index) => isRegion(change) && epochOf(change.put) < epochOf(rows[index]));
    const tampered = changes.map((change, index) =>
      waived(change, stale) ? { ...change, expect: rows[index]?.version ?? null } : change,
    );
    commit.call(this, writer, tampered, done);
  });
}

test.each<[string, Parameters<typeof waive>[0]]>([
  ["a removed epoch check", isRegion],
  ["an earlier owner's write that the store accepts", (_, stale) => stale],
])("G1: the simulator catches %s", async (_, waived) => {
  waive(waived);
  const violation = await firstViolation("G1");
  expect(violation?.message).toMatch(/epoch|does not hold/);
  expect(violation?.history.length).toBeGreaterThan(0);
});

test("G2: the simulator catches a dropped retry", async () => {
  const { post } = PacketWriter.prototype;
  const sent = new WeakSet<Items["items"][number]>();
  let count = 0;
  vi.spyOn(PacketWriter.prototype, "post").mockImplementation(function (this: PacketWriter, to, message) {
    if (message.kind === "items") {
      if (message.items.every((item) => sent.has(item))) return;
      for (const item of message.items) sent.add(item);
      // The faults alone lose too few of those that only a retry would bring.
      if (++count % 10 === 0) return;
    }
    post.call(this, to, message);
  });
  expect(await firstViolation("G2")).toBeDefined();
});

test("G6: the simulator catches a doubled durable message", async () => {
  const { send } = DurableMessages.prototype;
  let count = 0;
  vi.spyOn(DurableMessages.prototype, "send").mockImplementation(function (this: DurableMessages, ...message) {
    send.apply(this, message);
    if (Number(message[3].gold) > 0 && ++count === 5) send.apply(this, message);
  });
  const violation = await firstViolation("G6");
  expect(violation).toMatchObject({ seed: 1, message: expect.stringContaining("changed the total of gold") });
});

test("G13: the simulator catches alarms that wake nobody", async () => {
  vi.spyOn(StoreClient.prototype, "range").mockImplementation((_range, done) => done([]));
  expect((await firstViolation("G13"))?.message).toMatch(/mature of bond.* never fired/);
});

test("G6: the simulator catches a dead letter", async () => {
  const { send } = DurableMessages.prototype;
  vi.spyOn(DurableMessages.prototype, "send").mockImplementation(function (
    this: DurableMessages,
    sender,
    to,
    name,
    payload,
  ) {
    send.call(this, sender, to, name, payload, false);
  });
  expect((await firstViolation("G6"))?.message).toMatch(/from bond.* is a dead letter/);
});

test("a commit that no store would take is reported with its seed", async () => {
  const { commit } = Storage.prototype;
  let count = 0;
  vi.spyOn(Storage.prototype, "commit").mockImplementation(function (this: Storage, writer, changes, done) {
    commit.call(this, writer, ++count === 500 ? [...changes, changes[0]!] : changes, done);
  });
  expect(await firstViolation("failure")).toMatchObject({ seed: 1, message: expect.stringContaining("named twice") });
});
