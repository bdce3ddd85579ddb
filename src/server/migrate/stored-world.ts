import { InputError } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import { RevisionHistory } from "../../member/migration/history.ts";
import type { StoredShape } from "../../member/migration/shape.ts";
import type { Row, Store } from "../../ports/store.ts";
import type { Revision } from "../../protocol/rows/revisions.ts";
import { checkMigrationKeys } from "./check.ts";
import { checkFormat, isSameDefinition } from "./format.ts";
import { checkSameGame, type GameIdentity, identityOf, identityOfRows } from "./identity.ts";
import type { Populated } from "./populate.ts";
import { firstRevision, withNewRevision } from "./revision.ts";

export const POPULATED_KEY = "populated";

export interface WorldRecord {
  readonly format: number;
  /** Format 2 has no `game` and no `revisions`. It has `shape` and `migrations`, and `populated` in place of a row. */
  readonly game?: GameIdentity;
  readonly revisions?: readonly Revision[];
  readonly shape?: StoredShape;
  readonly migrations?: number;
  readonly populated?: Populated;
  /** The stored types that have a `start` handler. Format 2 has no such list. */
  readonly startingTypes?: readonly string[];
  /** The ids in the game's `startServices`. Each was sent its start in the commit that put it here. Older rows lack it. */
  readonly startedServices?: readonly string[];
  /** The game's `keyedByUser`, with the names that it listed before it lost their services or templates. Older rows lack it. */
  readonly keyedByUser?: readonly string[];
  /**
   * By space, as `seedOf` gives them. The seed of a space that has been removed is kept, since the space's rows are
   * kept too.
   */
  readonly seeds: Readonly<Record<string, string>>;
  /** While a deploy is under way, the spaces whose rows it may have begun to move. */
  readonly regridding?: readonly string[];
}

export interface Comparison {
  readonly stored: WorldRecord | undefined;
  /** Whether the store has another definition, or a deploy that has not been finished. */
  readonly isOutdated: boolean;
  readonly before: RevisionHistory;
  /** The history once the store fits the rules. */
  readonly after: RevisionHistory;
}

/** Compares the world's row with the rules. Throws if the store is another game's, or a later version's. */
export async function compareWorld(
  store: Store,
  row: Row | undefined,
  rules: Rules,
  running = false,
): Promise<Comparison> {
  const stored = row?.value as WorldRecord | undefined;
  const migrations = rules.world.options.migrations ?? [];
  const isOutdated = stored !== undefined && !isSameDefinition(row!.version, rules.digest);
  if (stored) checkFormat(stored.format);
  if (stored?.game || isOutdated) checkSameGame(stored!.game ?? (await identityOfRows(store)), identityOf(rules));
  if (isOutdated && running) throw mismatch();
  const legacy =
    isOutdated && !stored.revisions ? [firstRevision(row!.version, stored.migrations!, stored.shape!)] : [];
  const before = new RevisionHistory(stored?.revisions ?? legacy);
  const last = before.revisions.at(-1);
  if (last && migrations.length < last.migrations) {
    throw new InputError(
      `the stored world has been through ${last.migrations} migrations, but the game lists ${migrations.length}. ` +
        "Use the newer game, and only ever add to its list. The data is unchanged.",
    );
  }
  const after =
    last && !isOutdated
      ? new RevisionHistory(before.revisions.with(-1, { ...last, digest: rules.digest }))
      : withNewRevision(before, rules);
  checkMigrationKeys(after, migrations.slice(last?.migrations ?? stored?.migrations), !stored);
  return { stored, isOutdated, before, after };
}

function mismatch(): InputError {
  return new InputError(
    "this game definition does not match the one that the cluster is running: its entities, spaces, regions, walls, unit or " +
      "migrations differ. Use the same world and --unit, or stop every process of the cluster to change them.",
  );
}
