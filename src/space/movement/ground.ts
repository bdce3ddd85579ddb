// The vertical part of a walk: slopes, jumping and falling.

import { clamp, type Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Body, Movement, StepContext } from "./movement.ts";

/** A walker this near the ground is standing on it. */
const CONTACT_METRES = 1e-3;
/** A slope is measured over this distance to each side. */
const PROBE_METRES = 0.05;
/** A long move is checked this often, so that it cannot pass over a cliff. */
const SAMPLE_METRES = 0.5;
/** Without a `maxSlope`, a walker keeps its feet on the way down a slope of up to this many radians. */
const STEEPEST_DESCENT = Math.PI / 3;

export interface GroundOptions {
  /** The downward acceleration in m/s². Default: 9.81 with `jumpHeight`, and otherwise the walker never leaves the ground. */
  readonly gravity?: number;
  /** In metres. It adds the button `jump` to the input. */
  readonly jumpHeight?: number;
  /** The steepest terrain that can be climbed, in radians. Default: any. */
  readonly maxSlope?: number;
}

/** The unit vector that points uphill, if the terrain at this point is too steep. */
function steepAt({ x, y }: Point, { terrain }: StepContext, maxSlope: number | undefined): Point | null {
  if (!terrain || maxSlope === undefined) return null;
  const rise = (dx: number, dy: number): number => terrain.heightAt(x + dx, y + dy) - terrain.heightAt(x - dx, y - dy);
  const [east, north] = [rise(PROBE_METRES, 0), rise(0, PROBE_METRES)];
  const length = Math.hypot(east, north);
  return length > 2 * PROBE_METRES * Math.tan(maxSlope) ? { x: east / length, y: north / length } : null;
}

/** For a body that has just walked here. If that took it up too steep a slope, it slides along the slope's foot instead. */
export function limitClimb(body: Body, from: Point, context: StepContext, radius: number, maxSlope: number): void {
  const { terrain } = context;
  if (!terrain) return;
  const feet = Math.max(body.z, terrain.heightAt(from.x, from.y)) + 1e-6;
  // The terrain's own slope counts, and not that of the path, or a zigzag would climb any cliff.
  const obstacle = (): Point | undefined => {
    const [dx, dy] = [body.x - from.x, body.y - from.y];
    const samples = Math.ceil(Math.hypot(dx, dy) / SAMPLE_METRES);
    for (let sample = 1; sample <= samples; sample++) {
      const at = { x: from.x + (dx * sample) / samples, y: from.y + (dy * sample) / samples };
      const uphill = terrain.heightAt(at.x, at.y) > feet && steepAt(at, context, maxSlope);
      // Just beyond a ridge the ground can be both higher and steep, but it leads down.
      if (uphill && dx * uphill.x + dy * uphill.y > 0) return uphill;
    }
  };
  const uphill = obstacle();
  if (!uphill) return;
  const along = (body.y - from.y) * uphill.x - (body.x - from.x) * uphill.y;
  Object.assign(body, from);
  context.slide(body, -along * uphill.y, along * uphill.x, radius);
  if (obstacle()) Object.assign(body, from);
}

/** For a body that a push or another entity has just moved here. That takes a walker nowhere that its own feet could not. */
export function limitShove(body: Body, from: Position, context: StepContext, movement: Movement): void {
  const { recipe, radius } = movement;
  const size = context.roomSize;
  if (size) body.z = clamp(body.z, floorOf(from.z, size), floorOf(from.z, size) + size - CONTACT_METRES);
  if (recipe?.kind !== "walk") return;
  if (!recipe.gravity) body.z = from.z;
  if (recipe.maxSlope) limitClimb(body, { x: from.x, y: from.y }, context, radius, recipe.maxSlope);
}

/** For `StepContext.roomSize`. Rooms on terrain or in three dimensions have no floor and no ceiling. */
export function levelHeight(roomSize: number | undefined, dimensions: number, hasTerrain: boolean): number | undefined {
  return hasTerrain || dimensions === 3 ? undefined : roomSize;
}

function floorOf(z: number, roomSize: number): number {
  return Math.floor(z / roomSize + 1e-9) * roomSize;
}

/** Sets the height and the vertical velocity of a body that has just walked here. */
export function fall(body: Body, from: Point, jumps: boolean, context: StepContext, options: GroundOptions): void {
  const { gravity = 0, jumpHeight = 0, maxSlope } = options;
  const { dt, terrain, roomSize } = context;
  const floor = roomSize ? floorOf(body.z, roomSize) : 0;
  const groundAt = ({ x, y }: Point): number => terrain?.heightAt(x, y) ?? floor;
  const [ground, stands] = [groundAt(body), body.z <= groundAt(from) + CONTACT_METRES && body.vz <= 0];
  // A jump from a slope that is too steep would let a walker hop up it.
  if (stands) body.vz = jumps && !steepAt(from, context, maxSlope) ? Math.sqrt(2 * gravity * jumpHeight) : 0;
  const stride = Math.hypot(body.x - from.x, body.y - from.y);
  const stepDown = stands && body.vz === 0 ? stride * Math.tan(maxSlope ?? STEEPEST_DESCENT) : 0;
  const z = body.z + (body.vz - (gravity * dt) / 2) * dt;
  if (z - stepDown <= ground) [body.z, body.vz] = [ground, 0];
  // The room above is another level, which a jump must not reach.
  else if (roomSize && z >= floor + roomSize - CONTACT_METRES) body.vz = 0;
  else [body.z, body.vz] = [z, body.vz - gravity * dt];
}

/** The body after a step to `tried` that does not count, as at the edge of a guarded zone. A walker still jumps and falls. */
export function stopped(
  before: Readonly<Body>,
  tried: Readonly<Body>,
  movement: Movement | null,
  context: StepContext,
): Body {
  const body = { ...before, vx: 0, vy: 0 };
  if (movement?.recipe?.kind !== "walk" || !movement.recipe.gravity) body.vz = 0;
  else fall(body, before, tried.vz > 0, context, movement.recipe);
  return body;
}
