import { InputError, quote } from "../../base/errors.ts";
import { forkRules, type Rules } from "../../game/rules.ts";
import { applyGridRows } from "../../member/grids.ts";
import type { Row, Store } from "../../ports/store.ts";
import { indexKeyOf, keyOf, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { type GridChanges, UNCHANGED, withoutRegion, withRegion } from "../../space/grid/changes.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { RegionOptions } from "../../space/grid/regions.ts";
import type { Space } from "../../space/space.ts";

/** The regions of a world's spaces, as its store has them. */
export interface Regions {
  grid(space: string): Promise<Grid>;
  /** Rejects if the region overlaps another or takes its name. Every process follows within about a second. */
  addRegion(space: string, region: RegionOptions): Promise<void>;
  /** Each entity in the region is moved to the nearest region that admits it. */
  removeRegion(space: string, name: string): Promise<void>;
}

/** The rules, with the grids that the store has now. */
export async function storedRules(store: Store, rules: Rules): Promise<Rules> {
  const own = forkRules(rules);
  applyGridRows(own.atlas, await store.list([indexKeyOf.grids]));
  return own;
}

/** Any process that has the store can change the grids. Two concurrent changes are applied one after the other. */
export function openRegistry(store: Store, rules: Rules, now: () => number): Regions {
  const { atlas } = forkRules(rules);
  const known = new Map<string, Row>();

  async function change(name: string, make: (space: Space, before: GridChanges) => GridChanges): Promise<void> {
    const space = rules.atlas.fork().declared(name);
    if (!space.isChangeable) {
      const why = space.isTemplate ? "is a template" : "does not name its regions";
      throw new InputError(`the space ${quote(name)} ${why}, so none can be added or removed`);
    }
    for (const key = keyOf.grid(name); ; ) {
      const [row] = await store.read([key]);
      const value = make(space, (row?.value as GridChanges | undefined) ?? UNCHANGED);
      const put = { indexKey: indexKeyOf.grids, version: String(Number(row?.version ?? 0) + 1), value };
      const conflicts = await store.commit([
        { key: WORLD_KEY, expect: rules.digest },
        { key, expect: row?.version ?? null, put },
      ]);
      if (conflicts.length === 0) return;
      if (conflicts.includes(WORLD_KEY))
        throw new InputError("the store holds another world, or another version of it");
    }
  }

  return {
    async grid(name: string): Promise<Grid> {
      const space = atlas.declared(name);
      if (space.isChangeable) applyGridRows(atlas, await store.list([indexKeyOf.grids]), known);
      return space.grid;
    },
    addRegion: (name, region) =>
      change(name, (space, before) => withRegion(before, space.regrid(before), region, (all) => space.gridOf(all))),
    removeRegion: (name, region) =>
      change(name, (space, before) => {
        space.regrid(before);
        return withoutRegion(before, space.grid, region, now());
      }),
  };
}
