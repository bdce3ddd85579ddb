import { LIMITS } from "../../base/limits.ts";
import { distanceToBox, isInBox } from "../../geometry/oriented-box.ts";
import { boxContains, type Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { SKIN } from "../../geometry/sweep.ts";
import type { RegionEntity } from "../entity.ts";
import { metresApart } from "../others.ts";
import type { Region } from "../region.ts";
import type { Blockers } from "./blockers.ts";

/**
 * The spot nearest to `at` where an entity overlaps nothing that blocks it, or `at` itself if there is none. `unpublished`
 * are the entities whose mirrors do not show yet where they are. If there is room, the spot is also `spacing` metres from
 * the others of the entity's type.
 */
export function freeSpot(
  region: Region,
  blockers: Blockers,
  entity: RegionEntity,
  at: Readonly<Position>,
  unpublished: readonly RegionEntity[],
  spacing: number,
): Point {
  const { space, context } = region;
  const { type } = entity;
  const { radius } = type;
  const { z } = at;
  const boxes = blockers.boxesNear(blockers.solidsFor[type.index]!, at, LIMITS.freeSpotMetres + radius, entity);
  const bodies = blockers.bodiesFor[type.index]!.flatMap((blocker) => {
    const rows = blockers.rows.slice(0, blockers.search(blocker, at, LIMITS.crowdMetres + radius, entity));
    return rows.map((row) => ({ at: context.replica.table.mirrors[row] as Position, radius: blocker.metres }));
  });
  const peerCount = spacing > 0 ? blockers.search({ type, metres: spacing }, at, LIMITS.crowdMetres, entity) : 0;
  const peers = blockers.rows.slice(0, peerCount).map((row) => context.replica.table.mirrors[row] as Position);
  for (const other of unpublished) {
    if (other === entity || space.rooms?.cellAt(other.body).z !== space.rooms?.cellAt(at).z) continue;
    if (other.type === type) peers.push(other.body);
    if (!other.type.solid && type.blockedBy.includes(other.type.name))
      bodies.push({ at: other.body, radius: other.type.radius });
  }
  const missesBoxes = ({ x, y }: Point): boolean => boxes.every((box) => distanceToBox(box, x, y) > radius);
  const missesAll = (spot: Point): boolean =>
    missesBoxes(spot) &&
    bodies.every((other) => metresApart(space, { ...spot, z }, other.at) > radius + other.radius - SKIN);
  const isSpaced = (spot: Point): boolean =>
    missesAll(spot) && peers.every((peer) => metresApart(space, { ...spot, z }, peer) >= spacing);
  if (isSpaced(at)) return at;

  // The entity has been let in at `at`, so it must not end up beyond a wall, another solid or a guard, or on a door.
  const others = boxes.filter((box) => !isInBox(box, at));
  const zones = region.zoneSet.snapshot.watchedBy(type);
  const admitted = zones.at(at.x, at.y).slice();
  const isReachable = ({ x, y }: Point): boolean => {
    const reached = { x: at.x, y: at.y, z };
    space.slide(reached, x - at.x, y - at.y, radius, others);
    const kept = space.outsideKeepOut(type, { x, y, z });
    if (Math.hypot(reached.x - x, reached.y - y, kept.x - x, kept.y - y) > 1e-6) return false;
    if (!boxContains(region.stray, x, y) || !region.hasGround(x, y)) return false;
    return (
      !entity.player ||
      zones.at(x, y).every((area) => admitted.includes(area) || (area.guard ?? area.capacity ?? area.door) === null)
    );
  };
  const nearest = (metres: number, misses: (spot: Point) => boolean): Point | null =>
    space.walls.nearestFree(at.x, at.y, radius, metres, (spot) => misses(spot) && isReachable(spot));
  const spaced = spacing > 0 ? nearest(LIMITS.crowdMetres, isSpaced) : null;
  return (
    spaced ??
    nearest(LIMITS.crowdMetres, missesAll) ??
    (missesBoxes(at) ? at : nearest(LIMITS.freeSpotMetres, missesBoxes)) ??
    at
  );
}
