import { InputError, quote } from "../../base/errors.ts";
import { type Id, nobodyOf } from "../../base/ids.ts";
import { choices } from "../../base/options.ts";
import type { Rules } from "../../game/rules.ts";
import type { Migration } from "../../game/setup.ts";
import { Conversion, Mismatch } from "../../member/migration/conversion.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import { describeRemoval, MigrationError, needsMigration, stepsOf } from "../../member/migration/migrator.ts";
import { type MigratedRows, RowMigration } from "../../member/migration/row-migration.ts";
import { examplesOf, isKeptPath, migrationKeyOf } from "../../member/migration/shape.ts";
import { lastKeyWithPrefix, type Row, type Store } from "../../ports/store.ts";
import { hasRevision, revisionOf } from "../../protocol/rows/revisions.ts";
import { keyOf } from "../../protocol/rows/rows.ts";

/** How many rows of a type are tried from each end of its keys. */
const SAMPLE_ROWS = 50;

/** Tries the migrations of a history's last revision on stored rows, and writes nothing. */
export class Trial {
  readonly #store: Store;
  readonly #migration: RowMigration;

  constructor(store: Store, rules: Rules, history: RevisionHistory) {
    this.#store = store;
    this.#migration = new RowMigration(rules, history, { now: () => 0, mint: (prefix) => prefix as Id });
  }

  get migrator(): RowMigration["migrator"] {
    return this.#migration.migrator;
  }

  /** Gives the rows that fail. */
  async run(given: readonly Row[]): Promise<MigratedRows["unmigrated"]> {
    const rows = given.filter((row) => hasRevision(row) && revisionOf(row) < this.migrator.history.current);
    if (rows.length === 0) return [];
    const related = await this.#store.read(this.#migration.keysFor(rows));
    return this.#migration.migrate(rows, related).unmigrated.filter(({ isHidden }) => !isHidden);
  }
}

export interface Findings {
  readonly warnings: string[];
  /** By key, why each of the rows that were tried cannot be migrated. */
  readonly failures: Map<string, string>;
  /** The changes that are accepted only because no stored value is affected at this moment. */
  readonly risks: string[];
}

/**
 * Throws if the last revision of the history would lose data. It compares the two definitions, and tries a sample of
 * the rows of each type, so its cost does not depend on how much is stored.
 */
export async function checkRevision(store: Store, rules: Rules, history: RevisionHistory): Promise<Findings> {
  const trial = new Trial(store, rules, history);
  const names = new Set(Object.keys(Object.assign({}, ...history.shapes)).map((path) => path.split(".")[0]!));
  const counts = new Map<string, number>();
  const failed: MigratedRows["unmigrated"][number][] = [];
  const trySample = async (prefix: string): Promise<void> => {
    const rows = await sampleOf(store, prefix);
    counts.set(prefix, rows.length);
    failed.push(...(await trial.run(rows)));
  };
  // The order decides which of several mistakes is reported.
  for (const name of names) await trySample(keyOf.entity(`${name}.`));
  await trySample(keyOf.durable(""));

  for (const { error } of failed) {
    if (!(error instanceof MigrationError && error.isNew)) continue;
    // A migration that works for other rows has met an odd row. One that works for none is a mistake.
    if (error.cause === undefined || !trial.migrator.succeeded.has(error.key)) throw error;
  }
  const [before, after] = history.revisions.slice(-2);
  const pending = (rules.world.options.migrations ?? []).slice(before!.migrations);
  const removed = new Set(trial.migrator.removed);
  const risks: string[] = [];
  for (const path of Object.keys(history.shapes.at(-2)!).filter(isKeptPath)) {
    const [name, group] = path.split(".") as [string, string];
    if (stepsOf(pending, migrationKeyOf(path)).length > 0) continue;
    const count = counts.get(group === "durable" ? keyOf.durable("") : keyOf.entity(`${name}.`))!;
    const wasStored = (before!.kinds[name] ?? "transient") !== "transient";
    if (group === "state" && wasStored && after!.kinds[name] === "transient" && count > 0) {
      const change = `${name} is no longer persistent, so a crash could lose those that exist`;
      throw needsMigration(change, name, "gives null or the state as it is");
    }
    // A migration of a type that is gone deletes its entities, and their timers with them.
    if (group === "timers" && !after!.kinds[name]) continue;
    const hasSeenAll = count < 2 * SAMPLE_ROWS;
    try {
      for (const field of compareTypes(history, path)) if (!hasSeenAll) removed.add(field);
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      if (!hasSeenAll) throw needsMigration(error.message, migrationKeyOf(path), error.remedy);
      risks.push(error.message);
    }
  }
  const warnings = Array.from(
    removed,
    (path) => `the game no longer has ${path}. Its stored values are kept, until a migration leaves it out`,
  );
  return { warnings, failures: new Map(failed.map(({ key, reason }) => [key, reason])), risks };
}

async function sampleOf(store: Store, prefix: string): Promise<Row[]> {
  const range = { by: "key", first: prefix, last: lastKeyWithPrefix(prefix), limit: SAMPLE_ROWS } as const;
  const first = await store.range(range);
  const last = first.length < SAMPLE_ROWS ? [] : await store.range({ ...range, descending: true });
  return [...new Map([...first, ...last].map((row) => [row.key, row])).values()];
}

/** Throws a `Mismatch` unless every value of the previous type fits the latest. Gives the paths of the removed fields. */
function compareTypes(history: RevisionHistory, path: string): Iterable<string> {
  const [before, after] = history.shapes.slice(-2).map((shape) => shape[path]);
  const name = path.split(".")[0]!;
  const [was, is] = history.revisions.slice(-2).map(({ kinds }) => kinds[name]);
  if (was && is && (was === "service") !== (is === "service"))
    throw new Mismatch(describeRemoval(name, is), "gives null");
  const { isRollback } = history.revisions.at(-1)!;
  if (!after && !isRollback) throw new Mismatch(describeRemoval(migrationKeyOf(path)), "gives null");
  if (!after || after === before) return [];
  const conversion = new Conversion(path, null, isRollback);
  for (const example of examplesOf(before!)) conversion.convert(example, history.codecOf(after), before, path);
  return conversion.removed;
}

/**
 * Throws if a migration that has yet to run names something that neither the game nor the store has. An empty store
 * knows nothing of the game's past, so there a key may also name something that a migration deletes.
 */
export function checkMigrationKeys({ shapes }: RevisionHistory, pending: readonly Migration[], isEmpty: boolean): void {
  const known = new Set(shapes.toReversed().flatMap(Object.keys).filter(isKeptPath).map(migrationKeyOf));
  for (const key of pending.flatMap(Object.keys)) {
    if (known.has(key) || (isEmpty && [key, key.split(".")[0]!].some((each) => deletes(pending, each)))) continue;
    throw new InputError(
      `a migration names ${quote(key)}, which the game does not have; ${choices(known)}. ` +
        "Correct the key, or remove it and leave the entry in its place. The data is unchanged.",
    );
  }
}

function deletes(migrations: readonly Migration[], key: string): boolean {
  try {
    return stepsOf(migrations, key).at(-1)?.({}, nobodyOf(key.split(".")[0]!)) === null;
  } catch {
    return false;
  }
}
