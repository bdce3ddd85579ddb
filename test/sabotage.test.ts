// Each test removes one safeguard from a copy of the built code, and expects the simulator to notice within 20 seeds.

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { Violation } from "../src/testing/simulator/journal.ts";
import { buildWith, type Sabotage, type SabotagedBuild } from "./support/sabotage.ts";

const MOST_SEEDS = 20;

/** The violation must match `caught`, in the form "guarantee: message". */
type Row = readonly [name: string, caught: RegExp, folder: string, expression: string, replacement: string];

// biome-ignore format: two lines for each row: what is wrong, and how the code is changed
const ROWS: readonly Row[] = [
  ["the store ignores the fence", /^G1: .*(epoch|does not hold)/,
    "adapters/store", "(this.#byKey.get(key)?.version ?? null) !== expect", '!key.startsWith("region/") && $&'],
  ["a claim does not raise generations", /^G1: .*second history/,
    "shard", "RAISE.claimed", "0"],
  ["a link repeats nothing", /^G2/,
    "shard", "steadyMs - link.sentMs >= TIMES.retryMs", "false"],
  ["forwarding addresses do not stop old offers", /^G2/,
    "shard", "isLater(forwarding.get(record.id))", "true"],
  ["the patches of large fields are not stored", /^G2: .*stock/,
    "shard", "unsaved.patches.push(patch)", "0"],
  ["a gateway does not resend commands", /^G4/,
    "gateway", "steadyMs - this.#resentMs >= RESEND_MS", "false"],
  ["a client does not resend commands when it resumes", /^G4/,
    "client", "this.#sent = 0", "resumed || ($&)"],
  ["a region does not deduplicate commands", /^G4/,
    "region", "player.applied + player.commands.length + 1 - input.first", "Math.min(0, $&)"],
  ["a gateway does not deduplicate commands", /^G4/,
    "gateway", "number >= next", "true"],
  ["a logout leaves no zone", /^G5/,
    "region", 'region.leaveZones(entity, "disconnected")', "0"],
  ["a handoff enters zones again", /^G5/,
    "region", "zones.some((member) => member.key === key)", "false"],
  ["a link does not deduplicate messages", /^G6: .*(twice|times)/,
    "shard", "items.slice(link.taken + 1 - first)", "((link.taken -= items.length - $&.length), items)"],
  ["a durable message is read again before its commit has landed", /^G6: .*twice/,
    "shard", "this.#handled.has(key)", "false"],
  ["a message forgets the state of its despawned sender", /^G6: .*from bond.* is a dead letter/,
    "shard", "copyValue(sender.state)", "null"],
  ["a durable message stays after it has taken effect", /^invariant: .*gold is conserved/,
    "shard", "this.#settle(removeDurable(message))", "0"],
  ["an answer does not wait for its commit", /^requests: .*before that was stored/,
    "shard", "outcome.ok && hasUnsavedChanges(call)", "false"],
  ["the outcome of a request is told to nobody", /^invariant: .*ticket/,
    "shard", "outcome ? answerDurable(shard, message, outcome) : removeDurable(message)", "removeDurable(message)"],
  ["the admin object ignores once", /^invariant: .*nugget/,
    "server/admin", "host.hash(once)", "host.secret()"],
  ["the admin object confirms a message that the store has rejected", /^G6: .*was lost/,
    "server/admin", "this.host.store.commit(changes)", "this.host.store.commit(changes).catch(() => [])"],
  ["a login leaves the user's other character in the world", /^G2: .*of one user/,
    "gateway", "current !== chosen && isOnline(current)", "false"],
  ["a login ignores a ban", /^bans/,
    "gateway", "activeBan(ban, this.#member.host.now())", "undefined"],
  ["commits are 3 s apart", /^G7: .*last second/,
    "shard", "TIMES.commitMs", "3000"],
  ["a dead worker is noticed after 10 s", /^G7: .*not back in play/,
    "member", "TIMES.silentHeartbeats", "40"],
  ["changed fields are not published", /^G8/,
    "region", "context.publisher.fields(entry, fields)", "0"],
  ["watchers get no patches", /^G8: .*watched/,
    "gateway", "out.raw(target.patch)", "0"],
  ["visibility rules hide nothing", /^G8/,
    "gateway", "rule(it, viewer) !== true", "false"],
  ["signals pass between any two players", /^voice: .*signal/,
    "gateway/voice", "match !== undefined && !match.entry.pending", "true"],
  ["voice ignores zones", /^voice: .*(group|call|terms)/,
    "space/voice", "zones.items.length > 0", "false"],
  ["private fields are public", /^G9: .*private field/,
    "game", "visibility === wanted", '(visibility === "private" ? "public" : visibility) === wanted'],
  ["alarms wake nobody", /^G13: .*mature of bond.* never fired/,
    "worker", "member.host.now() + TIMES.wakeAheadMs", "0"],
  ["a shard of services does not load those whose timers are due", /^G13: .*dividend of guild.* never fired/,
    "services", "cache.want(serviceOfIndexRow(key))", "0"],
  ["a repeating timer counts from when it fired", /^G13: .*off its schedule/,
    "shard", "Math.floor((nowMs - dueMs) / repeat.everyMs)", "(nowMs - dueMs) / repeat.everyMs"],
  ["a deleted service keeps its index rows", /^indexes/,
    "services", "service.deleteIndexRows(this.ownership.batch.changes)", "0"],
  ["players are announced to nobody", /^directory/,
    "member", "this.#unsent.push(update)", "0"],
  ["a capacity admits everybody", /^invariant: .*capacity/,
    "member", "holders.size < limit", "true"],
  ["an empty instance never closes", /^instances/,
    "worker", "host.steady() < instance.closesMs", "true"],
  ["a spawner forgets an entity that is out of sight", /^spawners/,
    "region", "found.has(keyOf.entity(spawned))", "false"],
  ["a projectile does not spare its shooter", /^projectiles/,
    "region", "[entity.id, ...flight.spares]", "[entity.id]"],
  ["a ray is not rewound", /^G4: .*missed a/,
    "region/queries", "[seenTick, seenTick]", "[region.tick, region.tick]"],
  ["a modified entity does not take its room's slot", /^rooms|^invariant: .*nugget/,
    "region", "takeSlot(region, entity, null)", "0"],
  ["boundaries stop nothing", /^boundaries/,
    "space/movement", "boundaries.length === 0", "true"],
  ["solids stop nothing", /^solids/,
    "region", "isShut(mirror.type.solid, mirror.state)", "false"],
  ["a path search is reused for another goal", /^paths/,
    "space/paths", "this.#trees.get(key)", "this.#trees.values().next().value"],
];

const SABOTAGES = ROWS.map(([name, caught, folder, expression, replacement]) => {
  return { name, caught, folder, expression, replacement } satisfies Sabotage & Record<string, unknown>;
});

let build: SabotagedBuild;
let runs: typeof import("../src/testing/simulator/runs.ts");

beforeAll(async () => {
  build = buildWith(SABOTAGES);
  runs = await build.load("testing/simulator/runs.js");
});
afterAll(() => build.remove());

/** Runs seeds until a violation matches, and then stops in the middle of the run. */
async function firstViolation(caught: RegExp): Promise<Violation | undefined> {
  const { Journal } =
    await build.load<typeof import("../src/testing/simulator/journal.ts")>("testing/simulator/journal.js");
  const { Timeline } = await build.load<typeof import("../src/testing/simulator/timeline.ts")>(
    "testing/simulator/timeline.js",
  );
  const [{ violateWithStack }, { run }] = [Journal.prototype, Timeline.prototype];
  onTestFinished(() => {
    Object.assign(Journal.prototype, { violateWithStack });
    Object.assign(Timeline.prototype, { run });
  });
  let found: Violation | undefined;
  Journal.prototype.violateWithStack = function (...violation) {
    violateWithStack.apply(this, violation);
    found ??= this.violations.find(({ guarantee, message }) => caught.test(`${guarantee}: ${message}`));
  };
  Timeline.prototype.run = function (ms, condition) {
    return run.call(this, ms, () => found ?? condition?.());
  };
  for (let seed = 1; seed <= MOST_SEEDS && !found; seed++) await runs.runSimulations({ seed, runs: 1 });
  return found;
}

test("with no sabotage chosen, the copy breaks no guarantee", async () => {
  build.choose(null);
  expect((await runs.runSimulations({ seed: 1, runs: 2 })).violations).toEqual([]);
});

test("a sabotage whose expression has gone is an error", () => {
  const outdated = { folder: "shard", expression: "noSuchSafeguard()", replacement: "0" };
  const other = buildWith([outdated]);
  onTestFinished(other.remove);
  expect(() => other.choose(outdated)).toThrow(/no longer has `noSuchSafeguard\(\)`/);
});

test.for(SABOTAGES.map((each) => [each.name, each] as const))(
  "the simulator notices that %s",
  async ([, sabotage], { annotate }) => {
    build.choose(sabotage);
    const violation = await firstViolation(sabotage.caught);
    expect(violation).toBeDefined();
    await annotate(`seed ${violation?.seed}`);
  },
);
