import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkRange } from "../../base/options.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { typeNamed } from "../../game/catalog.ts";
import type { Other, Scope } from "../../game/handlers.ts";
import type { Point } from "../../geometry/shapes.ts";
import { cellKey, cellOf } from "../../space/grid/cells.ts";
import type { RegionEntity } from "../entity.ts";
import { otherOf } from "../others.ts";
import type { Region } from "../region.ts";

/**
 * The others of a type within a radius, nearest first. Neighbours in the same region are read from the feed as well,
 * so an answer does not depend on where the borders are, or on who has had their turn.
 */
export function near(
  region: Region,
  asker: RegionEntity,
  name: string,
  radius: number,
  most: number,
): Other<Scope, string>[] {
  const { context, space } = region;
  const type = typeNamed(context.rules.catalog, name);
  if (typeof radius !== "number" || !(radius >= 0 && radius <= space.queryRadius)) {
    throw new InputError(
      `a query's radius must be from 0 to ${space.queryRadius}, the queryRadius of the space ${quote(space.name)}, ` +
        `not ${quote(radius)}`,
    );
  }
  const { x, y, z } = asker.body;
  const { cellMetres: side, depth } = space;
  const found: { mirror: Mirror; distance: number }[] = [];
  for (let row = cellOf(y - radius, side); row <= cellOf(y + radius, side); row++) {
    for (let column = cellOf(x - radius, side); column <= cellOf(x + radius, side); column++) {
      for (const index of context.replica.cell(space.name, cellKey(column, row))?.rows ?? []) {
        const mirror = context.replica.table.mirrors[index]!;
        if (mirror.type !== type || mirror.id === asker.id) continue;
        const distance = Math.sqrt((mirror.x - x) ** 2 + (mirror.y - y) ** 2 + depth * (mirror.z - z) ** 2);
        if (distance <= radius) found.push({ mirror, distance });
      }
    }
  }
  found.sort((a, b) => a.distance - b.distance || (a.mirror.id < b.mirror.id ? -1 : 1));
  return found.slice(0, most).map(({ mirror, distance }) => otherOf(mirror, distance));
}

export function checkPoint(point: Point): Point {
  const most = LIMITS.coordinateMetres;
  return { x: checkRange(point?.x, -most, most, "a point's x"), y: checkRange(point.y, -most, most, "a point's y") };
}
