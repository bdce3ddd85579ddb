import { InputError, quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import type { Grid } from "./grid.ts";
import { checkRegion, type RegionOptions } from "./regions.ts";

/** The regions that were added to or removed from a space while the world was running. */
export interface GridChanges {
  readonly added: readonly RegionOptions[];
  /** The names of removed regions that the map declares. */
  readonly removed: readonly string[];
  /** The ids of removed regions that may still contain entities, and when they were removed. */
  readonly retired: readonly { readonly id: string; readonly ms: number }[];
}

export const UNCHANGED: GridChanges = { added: [], removed: [], retired: [] };

type MakeGrid = (regions: readonly RegionOptions[]) => Grid;

/**
 * Applies the changes to a map's regions. If the map has been edited since, an added region that no longer fits is
 * skipped.
 */
export function applyChanges(own: readonly RegionOptions[], changes: GridChanges, make: MakeGrid): RegionOptions[] {
  const fits = (regions: readonly RegionOptions[]): boolean => {
    try {
      return Boolean(make(regions));
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  };
  const removed = new Set(changes.removed);
  const regions = own.filter(({ name }) => !removed.has(name));
  if (fits([...regions, ...changes.added])) return [...regions, ...changes.added];
  for (const region of changes.added) if (fits([...regions, region])) regions.push(region);
  return regions.length > 0 ? regions : [...own];
}

/** Returns the changes with one more region added. Throws unless it fits among the `present` regions. */
export function withRegion(
  changes: GridChanges,
  present: readonly RegionOptions[],
  given: RegionOptions,
  make: MakeGrid,
): GridChanges {
  const region = checkRegion(given, make([...present, given]).unit);
  return { ...changes, added: [...changes.added.filter((added) => present.includes(added)), region] };
}

export function withoutRegion(changes: GridChanges, grid: Grid, name: string, nowMs: number): GridChanges {
  const region = grid.byName(String(name));
  const names = grid.regions!.map((each) => each.name);
  if (!region) throw new InputError(`the space has no region ${quote(name)}; ${choices(names)}`);
  if (names.length === 1) throw new InputError(`${quote(region.name)} is the last region of its space`);
  return {
    added: changes.added.filter((added) => added.name !== region.name),
    removed: [...new Set([...changes.removed, region.name])],
    retired: [...changes.retired.filter(({ id }) => id !== region.id), { id: region.id, ms: nowMs }],
  };
}
