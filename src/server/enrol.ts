import { InputError } from "../base/errors.ts";
import { idMint } from "../base/ids.ts";
import type { Change, Row, Store } from "../ports/store.ts";
import { STORE_FORMAT, shelfOf, WORLD_KEY } from "../protocol/rows.ts";
import type { Rules } from "../world/rules.ts";
import { type Counts, populateWorld } from "./populate.ts";
import { storedRules } from "./registry.ts";
import { checkSeeds } from "./seeds.ts";
import { type StoredShape, shapeOf } from "./shape.ts";
import { upgrade } from "./upgrade.ts";

const MEMBERS_KEY = "members";

interface WorldRecord {
  readonly format: number;
  readonly id: string;
  readonly shape: StoredShape;
  /** How many of the game's migrations the data has been through. */
  readonly migrations: number;
  readonly populated: Counts;
  /** By space, as `seedOf` gives them. That of a space which is gone stays, since its rows do. */
  readonly seeds: Readonly<Record<string, string>>;
}

export interface PrepareOptions {
  /** Names the world, if the store is empty. */
  readonly makeId: () => string;
  /** Asked before data is upgraded. Leave it out if nobody else can be using the store. */
  readonly isRunning?: (worldId: string) => Promise<boolean>;
}

function nextMember(counter: Row | undefined): { number: number; change: Change } {
  const number = Number(counter?.tag ?? 0) + 1;
  const put = { shelf: shelfOf.world, tag: String(number), value: null };
  return { number, change: { key: MEMBERS_KEY, expect: counter?.tag ?? null, put } };
}

/** Gives a member's number, which this store never gives out again. */
export async function enrol(store: Store): Promise<number> {
  for (;;) {
    const [counter] = await store.read([MEMBERS_KEY]);
    const { number, change } = nextMember(counter);
    if ((await store.commit([change])).length === 0) return number;
  }
}

/**
 * Makes the store fit the rules, in one commit: creates the world or upgrades it, and places what `populate` has not
 * placed yet. Any number of processes may do so at once.
 */
export async function prepareWorld(store: Store, rules: Rules, options: PrepareOptions): Promise<{ worldId: string }> {
  const migrations = rules.world.options.migrations ?? [];
  for (;;) {
    const [row, counter] = await store.read([WORLD_KEY, MEMBERS_KEY]);
    const stored = row?.value as WorldRecord | undefined;
    if (stored) checkFormat(stored);
    const outdated = stored !== undefined && row?.tag !== rules.digest;
    if (outdated) await checkUpgradable(stored, migrations.length, options);

    // The world's tag stays the same when only its counts change, so it is the counter that stops a second populating.
    const member = nextMember(counter);
    const present = await storedRules(store, rules);
    const { changes: spawns, counts } = populateWorld(present, stored?.populated ?? {}, idMint(member.number));
    if (stored?.format === STORE_FORMAT && !outdated && spawns.length === 0) return { worldId: stored.id };

    const seeds = await checkSeeds(store, rules, stored?.seeds ?? {});
    const upgrades = outdated ? await upgrade(store, present, stored.shape, migrations.slice(stored.migrations)) : [];
    const value: WorldRecord = {
      format: STORE_FORMAT,
      id: stored?.id ?? options.makeId(),
      shape: shapeOf(rules.catalog),
      migrations: migrations.length,
      populated: counts,
      seeds,
    };
    const world: Change = {
      key: WORLD_KEY,
      expect: row?.tag ?? null,
      put: { shelf: shelfOf.world, tag: rules.digest, value },
    };
    const conflicts = await store.commit([world, member.change, ...upgrades, ...spawns]);
    if (conflicts.length === 0) return { worldId: value.id };
    if (!conflicts.includes(WORLD_KEY) && !conflicts.includes(MEMBERS_KEY)) throw mismatch();
  }
}

function checkFormat({ format }: WorldRecord): void {
  if (format <= STORE_FORMAT) return;
  throw new InputError(
    `the stored world has format ${format}, and this Marchland reads only up to format ${STORE_FORMAT}. ` +
      "Use the newer release that wrote it.",
  );
}

async function checkUpgradable(stored: WorldRecord, migrations: number, { isRunning }: PrepareOptions): Promise<void> {
  if (await isRunning?.(stored.id)) throw mismatch();
  if (migrations >= stored.migrations) return;
  throw new InputError(
    `the stored world has been through ${stored.migrations} migrations, but the game lists ${migrations}. ` +
      "Use the newer game, and only ever add to its list.",
  );
}

function mismatch(): InputError {
  return new InputError(
    "this game definition does not match the one that the cluster is running: its entities, spaces, regions, walls, unit or " +
      "migrations differ. Use the same world and --unit, or stop every process of the cluster to change them.",
  );
}
