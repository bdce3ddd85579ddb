import type { Mirror } from "../feed/mirror.ts";
import type { EntityType } from "../game/catalog.ts";
import { timeToReach } from "../geometry/contact.ts";
import { boxAround, grow, type Pose } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { cellKey, eachCell } from "../space/grid/cells.ts";
import { castOnGround } from "../space/terrain/cast.ts";
import type { Region } from "./region.ts";

/** A disc, or in three dimensions a sphere, that moves in a straight line. */
export interface SweepQuery {
  readonly from: Readonly<Position>;
  readonly to: Readonly<Position>;
  readonly radius: number;
  readonly types: readonly EntityType[];
  readonly ignore: readonly string[];
  /** How far above its line it meets the terrain, and in three dimensions entities too. */
  readonly height: number;
  /** The ticks at which it begins and ends, while the others move too. Null if it takes no time. */
  readonly ticks: readonly [number, number] | null;
  /** Lag compensation: `ticks` are those at which a client drew the others. */
  readonly asSeen?: boolean;
  /**
   * As `ticks`, for solids, and within one tick. Default: the present. Solids are never rewound, or a solid that a player
   * follows would be put on top of that player.
   */
  readonly solidTicks?: readonly [number, number];
}

export interface Contact {
  /** The share of the way. */
  readonly time: number;
  /** Null for a wall or the terrain. */
  readonly mirror: Mirror | null;
}

const first: Pose = { x: 0, y: 0, z: 0, heading: 0 };
const last: Pose = { x: 0, y: 0, z: 0, heading: 0 };

/** What a sweep meets first. Of two at once, a wall comes before an entity, and the lower id before the higher. */
export function firstContact(region: Region, sweep: SweepQuery): Contact | null {
  const { context, space, terrain } = region;
  const { from, to, radius, types, ignore, height, ticks } = sweep;
  const raised = ({ x, y, z }: Readonly<Position>): Position => ({ x, y, z: z + height });
  let time = space.obstacles.cast(from, to, from.z, radius);
  let mirror: Mirror | null = null;
  if (terrain) time = Math.min(time, castOnGround(terrain, raised(from), raised(to)));
  // A solid is a wall, so it stops a sweep that does not ask for its type too.
  const solid = region.solids?.cast(sweep);
  if (solid && solid.time < time)
    [time, mirror] = [solid.time, types.includes(solid.mirror.type) ? solid.mirror : null];

  const depth = space.dimensions - 2;
  const levels = depth === 0 ? space.rooms : null;
  const level = levels?.cellAt(from).z;
  // A mirror is filed under where it is now, which may be some way from where it was met.
  const drift = driftOf(region, sweep);
  const around = radius + Math.max(0, ...types.map((type) => type.radius)) + drift;
  const search = (column: number, row: number): void => {
    for (const index of context.replica.cell(space.name, cellKey(column, row))?.rows ?? []) {
      const other = context.replica.table.mirrors[index]!;
      if (!types.includes(other.type) || other.type.solid) continue;
      if (ticks && !readMotion(region, sweep, other, drift)) continue;
      const [start, end] = ticks ? [first, last] : [other, other];
      const [x, y, z] = [from.x - start.x, from.y - start.y, depth * (from.z + height - start.z)];
      const [dx, dy, dz] = [to.x - end.x - x, to.y - end.y - y, depth * (to.z + height - end.z) - z];
      const met = timeToReach(x, y, z, dx, dy, dz, radius + other.type.radius);
      if (met > time || (met === time && (!mirror || mirror.id < other.id))) continue;
      if (!ignore.includes(other.id) && levels?.cellAt(end).z === level) [time, mirror] = [met, other];
    }
  };
  if (types.length > 0) eachCell(grow(boxAround([from.x, from.y, to.x, to.y]), around), space.cellMetres, search);
  return time <= 1 ? { time, mirror } : null;
}

/** How far from its present position an entity may be met. */
function driftOf({ context, space }: Region, { ticks, types, asSeen }: SweepQuery): number {
  if (!asSeen) return ticks ? space.cellMetres / 2 : 0;
  return Math.max(0, ...types.map((type) => context.rewind!.driftMetres(type, space.cellMetres)));
}

/** Sets `first` and `last` to where a mirror is as the sweep begins and ends. Returns false if it cannot be met. */
function readMotion({ context }: Region, sweep: SweepQuery, other: Mirror, drift: number): boolean {
  const { from, to, radius, ticks, asSeen } = sweep;
  if (!asSeen) {
    context.history!.read(other.row, ticks![0], first);
    context.history!.read(other.row, ticks![1], last);
    return true;
  }
  const reach = radius + other.type.radius + drift;
  if (timeToReach(from.x - other.x, from.y - other.y, 0, to.x - from.x, to.y - from.y, 0, reach) > 1) return false;
  return context.rewind!.read(other, ticks![0], first) && context.rewind!.read(other, ticks![1], last);
}

/** What a ray or a projectile can hit, unless it says otherwise. */
export function isSolid({ radius, movement, solid }: EntityType): boolean {
  return solid !== null || (radius > 0 && !movement?.shot);
}

export function partWay(from: Readonly<Position>, to: Readonly<Position>, share: number): Position {
  const { x, y, z } = from;
  return { x: x + (to.x - x) * share, y: y + (to.y - y) * share, z: z + (to.z - z) * share };
}
