import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import type { Row } from "../ports/store.ts";
import { indexKeyOf, nameIn } from "../protocol/rows/rows.ts";
import type { Atlas } from "../space/atlas.ts";
import type { GridChanges } from "../space/grid/changes.ts";

/** Gives each space the grid that its row says, and names those that have changed. `known` keeps their rows. */
export function regrid(atlas: Atlas, rows: readonly Row[], known = new Map<string, Row>()): string[] {
  return rows.flatMap((row) => {
    const space = atlas.spaces.get(nameIn(row.key, "grid")!);
    if (!space?.isChangeable || Number(row.version) <= Number(known.get(space.name)?.version ?? 0)) return [];
    known.set(space.name, row);
    space.regrid(row.value as GridChanges);
    return space.name;
  });
}

/**
 * Keeps one member's grids up with the regions that are added and removed. Nothing depends on its being prompt: a
 * removed region can still be claimed, and then sends away whatever it is given.
 */
export class Grids {
  /** By space. */
  readonly rows = new Map<string, Row>();
  readonly #atlas: Atlas;
  readonly #host: Host;
  readonly #changed: (space: string) => void;
  readonly #changeable: boolean;
  #pollMs = -Infinity;

  constructor(atlas: Atlas, host: Host, changed: (space: string) => void) {
    this.#atlas = atlas;
    this.#host = host;
    this.#changed = changed;
    this.#changeable = [...atlas.spaces.values()].some(({ isChangeable }) => isChangeable);
  }

  /** Says whether the grids are now no older than this call. */
  refresh(done: (fresh: boolean) => void): void {
    if (!this.#changeable) done(true);
    else {
      this.#host.list([indexKeyOf.grids], (rows) => {
        for (const space of regrid(this.#atlas, rows ?? [], this.rows)) this.#changed(space);
        done(rows !== null);
      });
    }
  }

  pump(steadyMs: number): void {
    if (steadyMs - this.#pollMs < TIMES.pollMs) return;
    this.#pollMs = steadyMs;
    this.refresh(() => {});
  }
}
