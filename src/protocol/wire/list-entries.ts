import type { Reader } from "../../base/bytes.ts";
import type { Attitude } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import { APPEARANCE, ENTRY, PART, REMOVAL, STEPS_PER_METRE, STEPS_PER_TURN, TRAIT } from "./constants.ts";

const RADIANS_PER_STEP = (2 * Math.PI) / STEPS_PER_TURN;
const AXES = [
  ["x", "vx"],
  ["y", "vy"],
  ["z", "vz"],
] as const;

/** One entity of a viewer's list, in wire units. */
export class ListedEntity {
  x = 0;
  y = 0;
  z = 0;
  heading = 0;
  pitch = 0;
  roll = 0;
  /** The velocity, per tick. */
  vx = 0;
  vy = 0;
  vz = 0;

  /** Converts the pose to metres and radians. */
  copyPose(into: Pose & Attitude): void {
    into.x = this.x / STEPS_PER_METRE;
    into.y = this.y / STEPS_PER_METRE;
    into.z = this.z / STEPS_PER_METRE;
    into.heading = this.heading * RADIANS_PER_STEP;
    into.pitch = this.pitch * RADIANS_PER_STEP;
    into.roll = this.roll * RADIANS_PER_STEP;
  }

  advance(ticks: number): void {
    this.x += this.vx * ticks;
    this.y += this.vy * ticks;
    this.z += this.vz * ticks;
  }
}

/** `readEntries` adds this bit to the parts of an entity that had missed updates, and has now been sent whole. */
export const RESYNCED = 256;

export interface ListVisitor<L> {
  /** Must advance the entity to the frame's tick. The server does not know its path in the last `spanTicks`. */
  advance(listed: L, spanTicks: number): void;
  /** Called for every entity that stays. If `parts` includes the fields, it must read them. */
  updated(listed: L, parts: number): void;
  removed(listed: L, despawned: boolean): void;
}

/** Reads the entries of a frame, and takes the removed entities out of the list. */
export function readEntries<L extends ListedEntity>(from: Reader, list: L[], visitor: ListVisitor<L>): void {
  let kept = 0;
  let skips = 0;
  let spanTicks = 1;
  for (const listed of list) {
    let entry: number = skips > 0 ? ENTRY.unchanged : from.u8();
    if (entry === ENTRY.gap) [spanTicks, entry] = [from.uint() + 1, from.u8()];
    if (entry === ENTRY.skip) [skips, entry] = [from.uint(), ENTRY.unchanged];
    if (skips > 0) skips--;
    if (entry === ENTRY.remove) {
      const removal = from.u8();
      if (removal & REMOVAL.fields) visitor.updated(listed, PART.fields);
      visitor.removed(listed, (removal & REMOVAL.despawned) !== 0);
      continue;
    }
    list[kept++] = listed;
    visitor.advance(listed, spanTicks);
    if (entry === ENTRY.resync) readWhole(from, listed, true);
    else if (entry > ENTRY.remove) throw new RangeError(`no list entry begins with ${entry}`);
    else if (entry !== ENTRY.unchanged) readUpdate(from, listed, entry);
    visitor.updated(listed, entry === ENTRY.resync ? RESYNCED | PART.fields : entry);
  }
  list.length = kept;
}

function readUpdate(from: Reader, listed: ListedEntity, parts: number): void {
  for (const [axis, velocity] of AXES) {
    if (!(parts & PART[axis])) continue;
    const twice = from.int();
    const change = Math.floor(twice / 2);
    listed[velocity] += change;
    listed[axis] += change + (twice % 2 ? from.int() : 0);
  }
  if (parts & PART.heading) listed.heading = (listed.heading + from.int()) & (STEPS_PER_TURN - 1);
  if (parts & PART.tilt) [listed.pitch, listed.roll] = [from.int(), from.int()];
}

/** Reads an appearance up to its fields, into the entity that `find` gives for it. */
export function readAppearance<L extends ListedEntity>(
  from: Reader,
  find: (id: string, type: number, portal: string | null) => L,
): L {
  const [kind, id] = [from.uint(), from.string()];
  const listed = find(id, Math.floor(kind / APPEARANCE.type), kind & APPEARANCE.portal ? from.string() : null);
  readWhole(from, listed, (kind & APPEARANCE.tilted) !== 0);
  return listed;
}

function readWhole(from: Reader, listed: ListedEntity, tilted: boolean): void {
  [listed.x, listed.y, listed.z, listed.heading] = [from.int(), from.int(), from.int(), from.int()];
  [listed.vx, listed.vy, listed.vz] = [from.int(), from.int(), from.int()];
  [listed.pitch, listed.roll] = tilted ? [from.int(), from.int()] : [0, 0];
}

export interface SpaceDetails {
  /** For an instance, the name of its template, and an id that says nothing of its key. */
  readonly name: string;
  readonly instanceId: string | null;
  /** In metres. Every region's corner and side are whole numbers of it. */
  readonly unit: number;
  readonly viewRadius: number;
  readonly hasTerrain: boolean;
  /** With 3, the view is a sphere. */
  readonly dimensions: 2 | 3;
}

/** The section of a reset. */
export function readReset(from: Reader): SpaceDetails {
  const named = { name: from.string(), instanceId: from.string() || null, unit: from.f64(), viewRadius: from.f64() };
  const traits = from.u8();
  return { ...named, hasTerrain: (traits & TRAIT.terrain) !== 0, dimensions: traits & TRAIT.threeDimensions ? 3 : 2 };
}
