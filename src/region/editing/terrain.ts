import { InputError, quote } from "../../base/errors.ts";
import type { Point, Shape } from "../../geometry/shapes.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import { checkShape } from "../../space/options.ts";
import type { HeightFunction } from "../../space/terrain/base-terrain.ts";
import type { PatchEdit } from "../../space/terrain/edits.ts";
import { editsIn } from "../../space/terrain/edits.ts";
import { SQUARES } from "../../space/terrain/tiles.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { checkRoomForEdit, nextEditMs } from "./edits.ts";

/** Throws if the edit cannot be made, and otherwise gives the function that makes it. */
export function planTerrainEdit(
  region: Region,
  entity: RegionEntity,
  where: Shape | Point,
  how: "set" | "add",
  value: number | HeightFunction,
): () => void {
  const { context, space, terrain } = region;
  if (!terrain) throw new InputError(`the space ${quote(space.template)} has no terrain: give it \`terrain: () => 0\``);
  checkRoomForEdit(region, entity);
  const shape: Shape =
    "kind" in where ? where : { kind: "circle", x: Math.round(where.x), y: Math.round(where.y), radius: 0.5 };
  const edits = editsIn(checkShape(shape), how, value);
  return () => {
    const ms = nextEditMs(region);
    const announced: [chunk: string, key: string][] = [];
    const changes = edits.map((edit) => {
      const chunk = terrain.chunkNameAt(edit.column * SQUARES, edit.row * SQUARES);
      const put = {
        indexKey: indexKeyOf.terrainEdits(space.name, chunk),
        version: "",
        value: { ...edit, ms } satisfies PatchEdit,
      };
      const key = keyOf.terrainEdit(context.mint("edit"));
      announced.push([chunk, key]);
      return { key, expect: null, put };
    });
    region.write(entity, changes, () => context.terrains.announce(space.name, announced));
    region.ownership.hurry();
  };
}
