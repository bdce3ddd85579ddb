import { LIMITS } from "../../base/limits.ts";
import { Budget } from "../limits.ts";

/** One step of the grid, and the smallest region, in metres. */
export const UNIT = 256;
export const MAX_SIDE = LIMITS.regionMetres;
export const MIN_TERRAIN_SIDE = 16;
export const MAX_NAME_LENGTH = 200;
/** The size limit of one region file, and of one XML file in an archive. */
export const MAX_TEXT_BYTES = 16 * 2 ** 20;

const TOTALS = {
  regions: LIMITS.regionsPerSpace,
  keys: 1_000_000,
  "bytes of text": 128 * 2 ** 20,
  "XML tags": 2_000_000,
  "archive entries": 1_000_000,
  "heights to decode": 4 * MAX_SIDE ** 2,
  "squares of parcels": 2 ** 25,
  "strips of parcels": 500_000,
};

export type Totals = Budget<keyof typeof TOTALS>;

export function newTotals(): Totals {
  return new Budget(TOTALS);
}
