// Where the listed entities of a client that reckons are, in the ticks that bring no frame.

import { clamp, type Pose } from "../geometry/shapes.ts";
import { FINE_STEPS_PER_METRE, KEY_TICKS } from "../protocol/wire/constants.ts";
import type { Listed } from "../protocol/wire/list-entries.ts";
import type { Track } from "../protocol/wire/playback/track.ts";

const passed = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };

const ticksToKey = (tick: number): number => KEY_TICKS - (tick % KEY_TICKS);

/**
 * Takes it from one frame's tick to the next one's, and gives its track the ticks between, but for the last `stride`. If
 * those are many, the track also gets what has been drawn meanwhile, or the entity would be seen to go back.
 */
export function catchUp(listed: Listed & { readonly track: Track }, from: number, to: number, stride: number): void {
  const last = Math.max(to - from - stride, stride > KEY_TICKS ? Math.min(ticksToKey(from), to - from - 1) : 0);
  const rests = listed.stepX === 0 && listed.stepY === 0 && listed.stepZ === 0;
  let reached = 0;
  for (let ago = Math.min(last - 1, rests ? 0 : KEY_TICKS); ago >= 0; ago--) {
    listed.advance(last - ago - reached);
    reached = last - ago;
    listed.copyPose(passed, FINE_STEPS_PER_METRE);
    listed.track.add(from + reached, passed, false);
  }
  listed.advance(to - from - reached);
}

/** Moves a pose of the last frame's tick on to a later moment. It stops at the next key tick, whose frame is overdue by then. */
export function carryOn(listed: Listed, frameTick: number, tick: number, pose: Pose): void {
  const ticks = clamp(tick - frameTick, 0, ticksToKey(frameTick)) / FINE_STEPS_PER_METRE;
  pose.x += listed.stepX * ticks;
  pose.y += listed.stepY * ticks;
  pose.z += listed.stepZ * ticks;
}
