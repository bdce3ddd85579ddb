import { InputError, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import type { Point, Shape } from "../geometry/shapes.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import { checkShape } from "../space/furnish.ts";
import { editsIn, type PatchEdit } from "../space/terrain/edits.ts";
import type { HeightFunction } from "../space/terrain/relief.ts";
import { SQUARES } from "../space/terrain/tiles.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";
import { nextEditMs } from "./zone-edits.ts";

/** Throws if the edit cannot be made, and otherwise gives the function that makes it. */
export function planTerrainEdit(
  region: Region,
  entity: RegionEntity,
  where: Shape | Point,
  how: "set" | "add",
  value: number | HeightFunction,
): () => void {
  const { site, space, terrain } = region;
  if (!terrain) throw new InputError(`the space ${quote(space.template)} has no terrain: give it \`terrain: () => 0\``);
  if (!region.mail.hasRoom(entity)) throw new RangeError(`${LIMITS.durablePerRegion} rows are waiting for the store`);
  const shape: Shape =
    "kind" in where ? where : { kind: "circle", x: Math.round(where.x), y: Math.round(where.y), radius: 0.5 };
  const edits = editsIn(checkShape(shape), how, value);
  return () => {
    const [ledger, ms, plots] = [region.ledgerOf(entity), nextEditMs(region), new Set<string>()];
    for (const edit of edits) {
      const plot = terrain.plotNameAt(edit.column * SQUARES, edit.row * SQUARES);
      const put = {
        indexKey: indexKeyOf.terrainEdits(space.name, plot),
        version: "",
        value: { ...edit, ms } satisfies PatchEdit,
      };
      ledger.changes.push({ key: keyOf.terrainEdit(site.mint("edit")), expect: null, put });
      plots.add(plot);
    }
    ledger.afterwards.push(() => site.terrains.announce(space.name, [...plots]));
    region.touch(entity);
    region.hurried = true;
  };
}
