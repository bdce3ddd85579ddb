import type { Budget as BudgetOf } from "../limits.ts";

export const MAX_NESTING = 32;
export const MAX_LAYER_TILES = 4096 * 4096;

/** Over all the maps that are read together. */
export const TOTALS = {
  maps: 1024,
  layers: 50_000,
  tiles: 50_000_000,
  "different tiles": 500_000,
  objects: 500_000,
  "frames of animations": 500_000,
  "values inherited from classes": 5_000_000,
  "corners of walls, zones and paths": 12_000_000,
} as const;

export type TiledBudget = Pick<BudgetOf<keyof typeof TOTALS>, "spend">;

/** For a second pass over maps that have been read within the limits. */
export const UNCOUNTED: TiledBudget = { spend: () => {} };
