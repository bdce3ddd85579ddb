import { randomInt } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { idMint } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import { servicesToStart } from "../../game/services.ts";
import type { Change, Row, Store } from "../../ports/store.ts";
import { alarmsFor, putAlarm, wakeTimesOf } from "../../protocol/rows/alarms.ts";
import { withRevision } from "../../protocol/rows/revisions.ts";
import { indexKeyOf, regionOfIndexKey, STORE_FORMAT, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { storedRules } from "../admin/registry.ts";
import { migrateParkedMessages, settleShards } from "./awake-shards.ts";
import { checkRevision } from "./check.ts";
import { fenceAwakeRegions } from "./format.ts";
import { identityOf } from "./identity.ts";
import { pagesOfTypes } from "./pages.ts";
import { type Populated, populateWorld } from "./populate.ts";
import { Regrid, regriddedSpaces } from "./regrid.ts";
import { checkSeeds } from "./seeds.ts";
import { startServices } from "./start-services.ts";
import { type Comparison, compareWorld, POPULATED_KEY, type WorldRecord } from "./stored-world.ts";

const MEMBERS_KEY = "members";
/** How often the old processes may get in the way of a deploy, with the commits that they had already sent. */
const MOST_CONFLICTS = 20;

/** Another commit has come first, so the work begins again. */
class Conflict extends Error {
  readonly keys: readonly string[];

  constructor(keys: readonly string[]) {
    super(`a conflict on ${keys[0]}`);
    this.keys = keys;
  }
}

export interface PrepareOptions {
  /** As `Host.secret`. */
  readonly secret: () => string;
  /** Whether other processes are using the store, so that its data must not be upgraded. */
  readonly running?: boolean;
  /** If this condition no longer holds, nothing is written. */
  readonly condition?: Change;
  /** As in `enrol`. */
  readonly step?: number;
}

function nextMember(counter: Row | undefined, step: number): { number: number; change: Change } {
  const number = Number(counter?.version ?? 0) + step;
  const put = { indexKey: indexKeyOf.world, version: String(number), value: null };
  return { number, change: { key: MEMBERS_KEY, expect: counter?.version ?? null, put } };
}

/**
 * Gives a member's number, which is above all that the store has given out. A database that fails over may forget its
 * last commits, so the step is random: with a step of 1, it would give a live member's number out again.
 */
export async function enrol(store: Store, step: number = randomStep()): Promise<number> {
  for (;;) {
    const [counter] = await store.read([MEMBERS_KEY]);
    const { number, change } = nextMember(counter, step);
    if ((await store.commit([change])).length === 0) return number;
  }
}

function randomStep(): number {
  return randomInt(1, 2 ** 24);
}

/**
 * Makes the store fit the rules: creates the world or switches it to a new revision, and places what `populate` has not
 * placed yet. It migrates no row, since that happens when a row is read. Any number of processes may call it at once. It
 * gives warnings for the log.
 */
export async function prepareWorld(store: Store, rules: Rules, options: PrepareOptions): Promise<string[]> {
  for (let conflicts = 0; ; ) {
    try {
      return await prepareOnce(store, rules, options);
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      if (options.condition && error.keys.includes(options.condition.key)) return [];
      const isRival = error.keys.includes(WORLD_KEY) || error.keys.includes(MEMBERS_KEY);
      if (!isRival && ++conflicts > MOST_CONFLICTS) throw inUse();
    }
  }
}

async function prepareOnce(
  store: Store,
  rules: Rules,
  { secret, running, condition, step }: PrepareOptions,
): Promise<string[]> {
  // A service starts with its first message, so it never waits for an alarm to start.
  const startingTypes = rules.catalog.types.flatMap(({ name, stored, isService }) =>
    stored && !isService && rules.world.behaviours.get(name)?.start ? name : [],
  );
  const [row, counter, placed] = await store.read([WORLD_KEY, MEMBERS_KEY, POPULATED_KEY]);
  const comparison = await compareWorld(store, row, rules, running);
  const { stored, isOutdated, after } = comparison;
  // The running processes may have a game without the new name, and they must be able to start again.
  const game = (running && stored?.game) || identityOf(rules);

  // The world row's version stays the same when only `populate` has changed. So it is the member counter that stops
  // two processes from both placing the new entities.
  const member = nextMember(counter, step ?? randomStep());
  const mint = idMint(member.number, secret);
  const present = await storedRules(store, rules);
  const earlier = (placed?.value as Populated | undefined) ?? stored?.populated ?? {};
  const { changes: spawns, populated, warnings } = populateWorld(present, earlier, mint);
  const startedServices = servicesToStart(rules.catalog, rules.world.options.startServices);
  const startedEarlier = new Set(stored?.startedServices);
  const keyedByUser = keyedByUserOf(rules, stored);
  if (
    row?.version === rules.digest &&
    stored?.revisions &&
    spawns.length === 0 &&
    isDeepStrictEqual(
      [stored.game, stored.startingTypes, earlier, [...startedEarlier], stored.keyedByUser ?? []],
      [game, startingTypes, populated, startedServices, keyedByUser],
    )
  )
    return [];

  const seeds = await checkSeeds(store, rules, stored?.seeds ?? {}, after);
  const value: WorldRecord = {
    format: STORE_FORMAT,
    game,
    revisions: after.revisions,
    startingTypes,
    startedServices,
    keyedByUser,
    seeds,
  };
  const starts = startServices(
    startedServices.filter((id) => !startedEarlier.has(id)),
    mint,
  );
  const guards = [member.change, ...(condition ? [condition] : [])];
  const populating = [
    {
      key: POPULATED_KEY,
      expect: placed?.version ?? null,
      put: { indexKey: indexKeyOf.world, version: "", value: populated },
    },
    ...withRevision([...spawns, ...starts], after.current),
  ];
  if (isOutdated) {
    const findings = await checkRevision(store, rules, after);
    const version = await beginSwitch(store, present, row!, comparison, guards, mint);
    const parked = await migrateParkedMessages(store, present, after);
    await commit(store, [putWorld(value, rules.digest, version), ...populating, ...parked]);
    return [...findings.warnings, ...findings.failures.values(), ...warnings];
  }
  // A process that writes the old format may still be running. Its regions are listed before their entities are
  // scanned for alarms, so that any commit which it makes in between causes a conflict.
  const fences = stored && stored.format < STORE_FORMAT ? await fenceAwakeRegions(store) : [];
  const alarms = stored ? await missingAlarms(store, rules, stored, startingTypes, mint) : [];
  await commit(store, [
    putWorld(value, rules.digest, row?.version ?? null),
    ...guards,
    ...populating,
    ...fences,
    ...alarms,
  ]);
  return warnings;
}

/** The rows of a hidden service or a removed template stay, so an erasure must still know whose they are. */
function keyedByUserOf({ world, catalog, atlas }: Rules, stored: WorldRecord | undefined): string[] {
  const lost = stored?.keyedByUser?.filter((name) => !catalog.byName.has(name) && !atlas.spaces.has(name));
  return [...(world.options.keyedByUser ?? []), ...(lost ?? [])];
}

/**
 * Does what must come before the new revision, and gives the world row's version. That version is no digest, so it shuts
 * out every claim and login. Each step can be repeated, by this definition or by the old one, if the process crashes.
 */
async function beginSwitch(
  store: Store,
  rules: Rules,
  row: Row,
  { stored, before, after }: Comparison,
  guards: readonly Change[],
  mint: (prefix: string) => Id,
): Promise<string> {
  const version = `switching to ${rules.digest}`;
  const regridding = [...new Set([...(stored!.regridding ?? []), ...regriddedSpaces(after)])];
  await commit(store, [
    putWorld({ ...stored!, revisions: before.revisions, regridding }, version, row.version),
    ...guards,
  ]);
  const write = async (changes: readonly Change[]): Promise<void> => {
    if (changes.length > 0) await commit(store, [{ key: WORLD_KEY, expect: version }, ...changes]);
  };
  await write(await settleShards(store, rules, before, mint));
  await new Regrid(store, rules, mint, write).run(regridding, after, stored!.regridding !== undefined);
  return version;
}

function putWorld(value: WorldRecord, version: string, expect: string | null): Change {
  return { key: WORLD_KEY, expect, put: { indexKey: indexKeyOf.world, version, value } };
}

async function commit(store: Store, changes: readonly Change[]): Promise<void> {
  const conflicts = await store.commit(changes);
  if (conflicts.length > 0) throw new Conflict(conflicts);
}

/**
 * The alarms that stored entities lack. Format 2 has no alarms at all. In later formats, an entity lacks an alarm if
 * its type had no `start` handler when the entity was placed.
 */
async function missingAlarms(
  store: Store,
  rules: Rules,
  stored: WorldRecord,
  startingTypes: readonly string[],
  mint: (prefix: string) => Id,
): Promise<Change[]> {
  if (stored.startingTypes && startingTypes.every((name) => stored.startingTypes!.includes(name))) return [];
  const entities: Pick<Change, "key" | "put">[] = [];
  const types = rules.catalog.types.flatMap(({ name, player, isService }) => (player || isService ? [] : name));
  for await (const rows of pagesOfTypes(store, types)) {
    for (const row of rows) {
      const value = { ...(row.value as object), state: {} };
      if (regionOfIndexKey(row.indexKey) !== null) entities.push({ key: row.key, put: { ...row, value } });
    }
  }
  if (stored.startingTypes) return alarmsFor(rules, entities, mint);
  return Array.from(wakeTimesOf(rules, entities), ([region, { dueMs }]) =>
    putAlarm(region, dueMs, { region, keys: null }),
  );
}

function inUse(): InputError {
  return new InputError(
    "another process keeps writing to the store while it is being upgraded. Stop every process that uses the store, " +
      "and start again.",
  );
}
