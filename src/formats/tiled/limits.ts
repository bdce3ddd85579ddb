import { refuse } from "../files.ts";

export const MAX_METRES = 1e8;
export const MAX_NESTING = 32;
export const MAX_LAYER_TILES = 4096 * 4096;

/** Totals over all the maps that are read together, since small files can multiply one another. */
const TOTALS = {
  maps: 1024,
  layers: 50_000,
  tiles: 50_000_000,
  "different tiles": 500_000,
  objects: 500_000,
  "corners of walls, zones and paths": 12_000_000,
} as const;

export class Budget {
  readonly #left: Record<keyof typeof TOTALS, number> = { ...TOTALS };

  spend(what: keyof typeof TOTALS, amount: number, place: string): void {
    this.#left[what] -= amount;
    if (this.#left[what] < 0) refuse(place, `more than ${TOTALS[what]} ${what} in all, which is the limit`);
  }
}
