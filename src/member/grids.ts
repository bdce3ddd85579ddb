import { TIMES } from "../base/limits.ts";
import { Partition } from "../ports/partition.ts";
import type { Row } from "../ports/store.ts";
import { indexKeyOf, nameIn } from "../protocol/rows/rows.ts";
import type { Atlas } from "../space/atlas.ts";
import type { GridChanges } from "../space/grid/changes.ts";
import type { MemberBase } from "./member-base.ts";
import { SyncedTable } from "./synced-table.ts";

/**
 * Gives each space the grid that its row describes, and returns the names of the spaces that changed. `applied` keeps
 * the last row that was applied to each space.
 */
export function applyGridRows(atlas: Atlas, rows: readonly Row[], applied = new Map<string, Row>()): string[] {
  return rows.flatMap((row) => {
    const space = atlas.spaces.get(nameIn(row.key, "grid")!);
    if (!space?.isChangeable || Number(row.version) <= Number(applied.get(space.name)?.version ?? 0)) return [];
    applied.set(space.name, row);
    space.regrid(row.value as GridChanges);
    return space.name;
  });
}

/**
 * Keeps one member's grids up to date as regions are added and removed. A delay does no harm: a removed region can
 * still be claimed, and it then moves each entity that it receives to another region.
 */
export class Grids {
  /** The latest row of each space, by the space's name. */
  readonly rows = new Map<string, Row>();
  readonly #table: SyncedTable<Partition>;

  constructor({ rules: { atlas }, store, timers }: MemberBase, changed: (space: string) => void) {
    this.#table = new SyncedTable(store, timers, {
      pollMs: TIMES.pollMs,
      reduce: (_, rows) => {
        for (const space of applyGridRows(atlas, rows, this.rows)) changed(space);
        return [];
      },
    });
    if (![...atlas.spaces.values()].some(({ isChangeable }) => isChangeable)) return;
    const allGrids = new Partition();
    allGrids.holders++;
    this.#table.partitions.set(indexKeyOf.grids, allGrids);
  }

  /** Calls `done` once the grids reflect every change that was committed before this call. */
  refresh(done: () => void): void {
    this.#table.refresh(done);
  }
}
