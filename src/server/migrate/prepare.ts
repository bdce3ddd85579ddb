import { randomInt } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { idMint } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { Change, Row, Store } from "../../ports/store.ts";
import { alarmsFor, putAlarm, wakeTimesOf } from "../../protocol/rows/alarms.ts";
import { indexKeyOf, nameIn, regionOfIndexKey, STORE_FORMAT, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { storedRules } from "../admin/registry.ts";
import { checkFormat, fenceAwakeRegions, isSameDefinition } from "./format.ts";
import { checkSameGame, type GameIdentity, identityOf, identityOfRows } from "./identity.ts";
import { checkMigrationKeys } from "./migrate.ts";
import { type Populated, populateWorld } from "./populate.ts";
import { checkSeeds } from "./seeds.ts";
import { type StoredShape, shapeOf } from "./shape.ts";
import { upgrade } from "./upgrade.ts";

const MEMBERS_KEY = "members";
const POPULATED_KEY = "populated";

interface WorldRecord {
  readonly format: number;
  /** Format 2 has no `game`, and has `populated` here in place of a row of its own. */
  readonly game?: GameIdentity;
  readonly populated?: Populated;
  /** The types that are stored, and those that have a `start` handler. Format 2 has neither list. */
  readonly storedTypes?: readonly string[];
  readonly startingTypes?: readonly string[];
  readonly shape: StoredShape;
  /** How many of the game's migrations the data has been through. */
  readonly migrations: number;
  /**
   * By space, as `seedOf` gives them. The seed of a space that has been removed is kept, since the space's rows are
   * kept too.
   */
  readonly seeds: Readonly<Record<string, string>>;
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
 * Makes the store fit the rules, in one commit: creates the world or upgrades it, and places what `populate` has not
 * placed yet. Any number of processes may do so at once. It gives warnings for the log.
 */
export async function prepareWorld(
  store: Store,
  rules: Rules,
  { secret, running, condition, step }: PrepareOptions,
): Promise<string[]> {
  const migrations = rules.world.options.migrations ?? [];
  const storedTypes = rules.catalog.types.flatMap(({ name, stored }) => (stored ? name : []));
  // A service starts with its first message, so it never waits for an alarm to start.
  const startingTypes = storedTypes.filter(
    (name) => rules.world.behaviours.get(name)?.start && !rules.catalog.byName.get(name)!.isService,
  );
  for (;;) {
    const [row, counter, placed] = await store.read([WORLD_KEY, MEMBERS_KEY, POPULATED_KEY]);
    const stored = row?.value as WorldRecord | undefined;
    const outdated = stored !== undefined && !isSameDefinition(row!.version, rules.digest);
    if (stored) checkFormat(stored.format);
    if (stored?.game || outdated) checkSameGame(stored!.game ?? (await identityOfRows(store)), identityOf(rules));
    // The running processes may have a game without the new name, and they must be able to start again.
    const game = (running && stored?.game) || identityOf(rules);
    if (outdated) checkUpgradable(stored, migrations.length, running);
    const pending = migrations.slice(stored?.migrations);
    checkMigrationKeys(rules.catalog, stored?.shape ?? null, pending);

    // The world row's version stays the same when only `populate` has changed. So it is the member counter that stops
    // two processes from both placing the new entities.
    const member = nextMember(counter, step ?? randomStep());
    const mint = idMint(member.number, secret);
    const present = await storedRules(store, rules);
    const earlier = (placed?.value as Populated | undefined) ?? stored?.populated ?? {};
    const { changes: spawns, populated, warnings } = populateWorld(present, earlier, mint);
    if (
      row?.version === rules.digest &&
      spawns.length === 0 &&
      isDeepStrictEqual([stored?.game, stored?.startingTypes, earlier], [game, startingTypes, populated])
    )
      return [];

    const seeds = await checkSeeds(store, rules, stored?.seeds ?? {});
    const upgraded = outdated
      ? await upgrade(store, present, { shape: stored.shape, storedTypes: stored.storedTypes ?? [] }, pending, mint)
      : null;
    // A process that writes the old format may still be running. Its regions are listed before their entities are
    // scanned for alarms, so that any commit which it makes in between causes a conflict.
    const fences = stored && !outdated && stored.format < STORE_FORMAT ? await fenceAwakeRegions(store) : [];
    const alarms = stored && !outdated ? await missingAlarms(store, rules, stored, startingTypes, mint) : [];
    const value: WorldRecord = {
      format: STORE_FORMAT,
      game,
      storedTypes,
      startingTypes,
      shape: shapeOf(rules.catalog),
      migrations: migrations.length,
      seeds,
    };
    const conflicts = await store.commit([
      {
        key: WORLD_KEY,
        expect: row?.version ?? null,
        put: { indexKey: indexKeyOf.world, version: rules.digest, value },
      },
      member.change,
      ...(condition ? [condition] : []),
      {
        key: POPULATED_KEY,
        expect: placed?.version ?? null,
        put: { indexKey: indexKeyOf.world, version: "", value: populated },
      },
      ...(upgraded?.changes ?? [...fences, ...alarms]),
      ...spawns,
    ]);
    if (conflicts.length === 0) return [...(upgraded?.warnings ?? []), ...warnings];
    if (condition && conflicts.includes(condition.key)) return [];
    if (!conflicts.includes(WORLD_KEY) && !conflicts.includes(MEMBERS_KEY)) {
      throw outdated ? mismatch() : inUse();
    }
  }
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
  for await (const row of store.scan()) {
    if (nameIn(row.key, "entity") !== null && regionOfIndexKey(row.indexKey) !== null)
      entities.push({ key: row.key, put: row });
  }
  if (stored.startingTypes) return alarmsFor(rules, entities, mint);
  return Array.from(wakeTimesOf(rules, entities), ([region, { dueMs }]) =>
    putAlarm(region, dueMs, { region, keys: null }),
  );
}

function checkUpgradable(stored: WorldRecord, migrations: number, running: boolean | undefined): void {
  if (running) throw mismatch();
  if (migrations >= stored.migrations) return;
  throw new InputError(
    `the stored world has been through ${stored.migrations} migrations, but the game lists ${migrations}. ` +
      "Use the newer game, and only ever add to its list.",
  );
}

function inUse(): InputError {
  return new InputError(
    "another process wrote to the store while it was being upgraded. Stop every process that uses the store, " +
      "and start again. The data is unchanged.",
  );
}

function mismatch(): InputError {
  return new InputError(
    "this game definition does not match the one that the cluster is running: its entities, spaces, regions, walls, unit or " +
      "migrations differ. Use the same world and --unit, or stop every process of the cluster to change them.",
  );
}
