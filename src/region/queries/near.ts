import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkRange } from "../../base/options.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { POSE_SIZE } from "../../feed/table.ts";
import { typeNamed } from "../../game/catalog.ts";
import type { Other } from "../../game/handlers/me.ts";
import type { Scope } from "../../game/handlers/scope.ts";
import type { Point, Pose } from "../../geometry/shapes.ts";
import { cellKey, cellOf } from "../../space/grid/cells.ts";
import type { RegionEntity } from "../entity.ts";
import { otherOf } from "../others.ts";
import type { Region } from "../region.ts";

/** The table's rows that the last search found, and their distances. No game code runs while they are in use. */
const rows: number[] = [];
const distances: number[] = [];
const seen: Pose = { x: 0, y: 0, z: 0, heading: 0 };

/** The others of a type within a radius, nearest first. With a `seenTick`, they are where clients drew them then. */
export function near(
  region: Region,
  asker: RegionEntity,
  name: string,
  radius: number,
  seenTick: number | null,
): Other<Scope, string>[] {
  const { mirrors } = region.context.replica.table;
  const count = search(region, asker, name, radius, seenTick);
  const found: Other<Scope, string>[] = [];
  for (let at = 0; at < count; at++) found.push(seenOther(region, mirrors[rows[at]!]!, seenTick, distances[at]!));
  return found.sort((a, b) => a.distance - b.distance || (a.id < b.id ? -1 : 1));
}

/** The first that `near` would give. */
export function nearest(
  region: Region,
  asker: RegionEntity,
  name: string,
  radius: number,
  seenTick: number | null,
): Other<Scope, string> | undefined {
  const count = search(region, asker, name, radius, seenTick);
  if (count === 0) return undefined;
  const { mirrors } = region.context.replica.table;
  let best = 0;
  for (let at = 1; at < count; at++) {
    const farther = distances[at]! - distances[best]!;
    if (farther < 0 || (farther === 0 && mirrors[rows[at]!]!.id < mirrors[rows[best]!]!.id)) best = at;
  }
  return seenOther(region, mirrors[rows[best]!]!, seenTick, distances[best]!);
}

function seenOther(region: Region, mirror: Mirror, seenTick: number | null, distance: number): Other<Scope, string> {
  return otherOf(mirror, distance, poseOf(region, mirror, seenTick));
}

/** The pose of a mirror that a query has found. It holds until the next call. */
export function poseOf({ context }: Region, mirror: Mirror, seenTick: number | null): Readonly<Pose> {
  return seenTick !== null && context.rewind!.read(mirror, seenTick, seen) ? seen : mirror;
}

/**
 * Fills `rows` and `distances`, and returns how many it has found. Neighbours in the same region are read from the feed
 * as well, so an answer does not depend on where the borders are, or on who has had their turn.
 */
function search(
  { context, space }: Region,
  asker: RegionEntity,
  name: string,
  radius: number,
  seenTick: number | null,
): number {
  const type = typeNamed(context.rules.catalog, name);
  if (typeof radius !== "number" || !(radius >= 0 && radius <= space.queryRadius)) {
    throw new InputError(
      `a query's radius must be from 0 to ${space.queryRadius}, the queryRadius of the space ${quote(space.name)}, ` +
        `not ${quote(radius)}`,
    );
  }
  const { x, y, z } = asker.body;
  const { cellMetres: side, depth } = space;
  const { poses, mirrors } = context.replica.table;
  const cells = context.replica.cellsOf(space.name);
  const reach = seenTick === null ? radius : radius + context.rewind!.driftMetres(type, side);
  const firstColumn = cellOf(x - reach, side);
  const lastColumn = cellOf(x + reach, side);
  const lastLine = cellOf(y + reach, side);
  let count = 0;
  for (let line = cellOf(y - reach, side); line <= lastLine; line++) {
    for (let column = firstColumn; column <= lastColumn; column++) {
      const candidates = cells?.get(cellKey(column, line))?.rowsByType[type.index];
      if (!candidates) continue;
      for (const row of candidates) {
        const at = row * POSE_SIZE;
        let distance = Math.sqrt((poses[at]! - x) ** 2 + (poses[at + 1]! - y) ** 2 + depth * (poses[at + 2]! - z) ** 2);
        if (seenTick !== null) {
          // The height is left to the exact test, since the levels of rooms give it a large weight.
          const isCandidate = (poses[at]! - x) ** 2 + (poses[at + 1]! - y) ** 2 <= reach ** 2;
          if (!isCandidate || !context.rewind!.read(mirrors[row]!, seenTick, seen)) continue;
          distance = Math.sqrt((seen.x - x) ** 2 + (seen.y - y) ** 2 + depth * (seen.z - z) ** 2);
        }
        if (distance > radius || (type === asker.type && mirrors[row]!.id === asker.id)) continue;
        rows[count] = row;
        distances[count++] = distance;
      }
    }
  }
  return count;
}

export function checkPoint(point: Point): Point {
  const most = LIMITS.coordinateMetres;
  return { x: checkRange(point?.x, -most, most, "a point's x"), y: checkRange(point.y, -most, most, "a point's y") };
}
