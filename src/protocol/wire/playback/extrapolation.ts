// Where a client shows listed entities in the ticks that bring no frame.

import { clamp, type Pose } from "../../../geometry/shapes.ts";
import { KEY_TICKS, STEPS_PER_METRE } from "../constants.ts";
import type { ListedEntity } from "../list-entries.ts";
import type { Track, Velocity } from "./track.ts";

const sample = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };

const ticksToKey = (tick: number): number => KEY_TICKS - (tick % KEY_TICKS);

/**
 * Advances an entity from one frame's tick to the next frame's tick, and adds the poses in between to its track. The
 * last `spanTicks` get no samples, because the server does not know the path there. If that is a long gap, the track
 * also gets the poses that the client has drawn meanwhile, or the entity would seem to move backwards.
 */
export function catchUp(listed: ListedEntity, track: Track, from: number, to: number, spanTicks: number): void {
  const drawn = spanTicks > KEY_TICKS ? Math.min(ticksToKey(from), to - from - 1) : 0;
  const last = Math.max(to - from - spanTicks, drawn);
  const isAtRest = listed.vx === 0 && listed.vy === 0 && listed.vz === 0;
  let reached = 0;
  for (let ago = Math.min(last - 1, isAtRest ? 0 : KEY_TICKS); ago >= 0; ago--) {
    listed.advance(last - ago - reached);
    reached = last - ago;
    listed.copyPose(sample);
    track.add(from + reached, sample, false);
  }
  listed.advance(to - from - reached);
}

/** Moves a pose from the last frame's tick to a later moment. It stops at the next key tick, whose frame is then overdue. */
export function extrapolate(
  listed: ListedEntity,
  frameTick: number,
  tick: number,
  tickRate: number,
  pose: Pose & Velocity,
): void {
  const scale = clamp(tick - frameTick, 0, ticksToKey(frameTick)) / STEPS_PER_METRE;
  pose.x += listed.vx * scale;
  pose.y += listed.vy * scale;
  pose.z += listed.vz * scale;
  if (tick < frameTick || tick > frameTick + ticksToKey(frameTick)) return;
  pose.vx = (listed.vx * tickRate) / STEPS_PER_METRE;
  pose.vy = (listed.vy * tickRate) / STEPS_PER_METRE;
  pose.vz = (listed.vz * tickRate) / STEPS_PER_METRE;
}
