import type { Reader } from "../../base/bytes.ts";
import type { Attitude } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import { APPEARANCE, ENTRY, EXIT, PART, STEPS_PER_METRE, STEPS_PER_TURN, TRAIT } from "./constants.ts";

const RADIANS_PER_STEP = (2 * Math.PI) / STEPS_PER_TURN;
const AXES = [
  ["x", "stepX"],
  ["y", "stepY"],
  ["z", "stepZ"],
] as const;

/** One entity of a viewer's list, in the steps of the wire. */
export class Listed {
  x = 0;
  y = 0;
  z = 0;
  heading = 0;
  pitch = 0;
  roll = 0;
  stepX = 0;
  stepY = 0;
  stepZ = 0;

  /** In metres and radians. */
  copyPose(into: Pose & Attitude, stepsPerMetre: number = STEPS_PER_METRE): void {
    into.x = this.x / stepsPerMetre;
    into.y = this.y / stepsPerMetre;
    into.z = this.z / stepsPerMetre;
    into.heading = this.heading * RADIANS_PER_STEP;
    into.pitch = this.pitch * RADIANS_PER_STEP;
    into.roll = this.roll * RADIANS_PER_STEP;
  }

  advance(ticks: number): void {
    this.x += this.stepX * ticks;
    this.y += this.stepY * ticks;
    this.z += this.stepZ * ticks;
  }
}

/** A part of an entity that had fallen out of step, and is back in it. */
export const SYNCED = 256;

export interface ListVisitor<L> {
  gone(listed: L, despawned: boolean): void;
  /** Only for reckoned entries. It advances the entity to the frame's tick. Nobody knows its way in the last `stride` ticks. */
  reckon?(listed: L, stride: number): void;
  /** If the parts include fields, it must read them. */
  stepped(listed: L, parts: number): void;
}

/** Reads an entry for each entity of the list, and leaves in it those that stay. */
export function readEntries<L extends Listed>(from: Reader, list: L[], visitor: ListVisitor<L>): void {
  let kept = 0;
  let run = 0;
  let stride = 1;
  for (const listed of list) {
    let entry: number = run > 0 ? ENTRY.predicted : from.u8();
    while (entry === ENTRY.run) {
      run = from.uint();
      if (run === 0) stride = from.u8() + 1;
      entry = run === 0 ? from.u8() : ENTRY.predicted;
    }
    if (run > 0) run--;
    if (entry === ENTRY.gone) {
      const exit = from.u8();
      if (exit & EXIT.fields) visitor.stepped(listed, PART.fields);
      visitor.gone(listed, (exit & EXIT.despawned) !== 0);
      continue;
    }
    list[kept++] = listed;
    visitor.reckon?.(listed, stride);
    if (entry === ENTRY.sync) {
      readWhole(from, listed, true);
      visitor.stepped(listed, SYNCED | PART.fields);
      continue;
    }
    const parts = entry >= ENTRY.parts ? entry : 0;
    if (visitor.reckon) readAmendment(from, listed, parts);
    else readStep(from, listed, entry, stride);
    if (parts & PART.heading) listed.heading = from.int();
    if (parts & PART.tilt) [listed.pitch, listed.roll] = [from.int(), from.int()];
    if (parts & PART.jump) listed.stepX = listed.stepY = listed.stepZ = 0;
    visitor.stepped(listed, parts);
  }
  list.length = kept;
}

function readStep(from: Reader, listed: Listed, entry: number, stride: number): void {
  const short = entry < ENTRY.parts;
  const dx = short ? (entry % 5) - 2 : entry & PART.x ? from.int() : 0;
  const dy = short ? (Math.floor(entry / 5) % 5) - 2 : entry & PART.y ? from.int() : 0;
  const dz = short ? Math.floor(entry / 25) - 2 : entry & PART.z ? from.int() : 0;
  listed.advance(stride);
  listed.x += dx;
  listed.y += dy;
  listed.z += dz;
  listed.stepX += Math.round(dx / stride);
  listed.stepY += Math.round(dy / stride);
  listed.stepZ += Math.round(dz / stride);
}

function readAmendment(from: Reader, listed: Listed, parts: number): void {
  for (const [axis, step] of AXES) {
    if (!(parts & PART[axis])) continue;
    const twice = from.int();
    const change = Math.floor(twice / 2);
    listed[step] += change;
    listed[axis] += change + (twice % 2 ? from.int() : 0);
  }
}

/** Reads an appearance up to its fields, into the entity that `find` gives for it. */
export function readAppearance<L extends Listed>(
  from: Reader,
  find: (id: string, type: number, portal: string | null) => L,
): L {
  const [kind, id] = [from.uint(), from.string()];
  const listed = find(id, Math.floor(kind / APPEARANCE.type), kind & APPEARANCE.portal ? from.string() : null);
  readWhole(from, listed, (kind & APPEARANCE.tilted) !== 0);
  return listed;
}

function readWhole(from: Reader, listed: Listed, tilted: boolean): void {
  [listed.x, listed.y, listed.z, listed.heading] = [from.int(), from.int(), from.int(), from.int()];
  [listed.stepX, listed.stepY, listed.stepZ] = [from.int(), from.int(), from.int()];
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
export function readReset(from: Reader): { space: SpaceDetails; reckoned: boolean } {
  const named = { name: from.string(), instanceId: from.string() || null, unit: from.f64(), viewRadius: from.f64() };
  const traits = from.u8();
  return {
    space: { ...named, hasTerrain: (traits & TRAIT.terrain) !== 0, dimensions: traits & TRAIT.threeDimensions ? 3 : 2 },
    reckoned: (traits & TRAIT.reckoned) !== 0,
  };
}
