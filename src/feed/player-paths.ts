import type { PathPoint, SpacePosition } from "../protocol/cluster/feed.ts";

/** A point this close to the line between its neighbours adds nothing to a path. */
const TOLERANCE_METRES = 0.01;

/** Where the players of one worker have lately been, by session. It says whom an event that is replayed was for. */
export class PlayerPaths {
  readonly #paths = new Map<string, { readonly session: number; readonly points: PathPoint[]; notedMs: number }>();

  note(id: string, session: number, point: PathPoint, steadyMs: number): void {
    const path = this.#paths.get(id);
    if (path?.session !== session) {
      this.#paths.set(id, { session, points: [point], notedMs: steadyMs });
      return;
    }
    const { points } = path;
    if (points.length > 1 && liesBetween(points.at(-2)!, points.at(-1)!, point)) points.pop();
    points.push(point);
    path.notedMs = steadyMs;
  }

  of(id: string, session: number): PathPoint[] {
    const path = this.#paths.get(id);
    return path?.session === session ? [...path.points] : [];
  }

  /** Forgets the players last noted before this time, and the part of each path that is more than so many ticks old. */
  expire(oldestMs: number, ticks: number): void {
    for (const [id, { points, notedMs }] of this.#paths) {
      const newest = points.at(-1)!.tick;
      if (notedMs < oldestMs) this.#paths.delete(id);
      else while (points.length > 1 && Math.abs(newest - points[1]!.tick) > ticks) points.shift();
    }
  }
}

/** Null before the path begins. After its end, the player is where it ends. */
export function positionAt(path: readonly PathPoint[], tick: number): SpacePosition | null {
  const index = path.findLastIndex((point) => point.tick <= tick);
  const [from, to] = [path[index], path[index + 1]];
  return from && to && isWalk(from, to) ? interpolate(from, to, tick) : (from ?? null);
}

function isWalk(from: PathPoint, to: PathPoint): boolean {
  return !to.jumped && from.space === to.space && from.tick < to.tick;
}

function interpolate(from: PathPoint, to: PathPoint, tick: number): SpacePosition {
  const share = (tick - from.tick) / (to.tick - from.tick);
  const along = (start: number, end: number): number => start + (end - start) * share;
  return { space: from.space, x: along(from.x, to.x), y: along(from.y, to.y), z: along(from.z, to.z) };
}

/** Between two hops the player may have been on another worker, and anywhere. */
function liesBetween(from: PathPoint, point: PathPoint, to: PathPoint): boolean {
  if (from.hop !== to.hop || !isWalk(from, point) || !isWalk(point, to)) return false;
  const { x, y, z } = interpolate(from, to, point.tick);
  return Math.abs(x - point.x) + Math.abs(y - point.y) + Math.abs(z - point.z) < TOLERANCE_METRES;
}
