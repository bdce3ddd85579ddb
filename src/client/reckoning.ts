// Where the listed entities of a client that reckons are, in the ticks that bring no frame.

import { clamp, type Pose } from "../geometry/shapes.ts";
import type { Track } from "../playback/track.ts";
import type { Listed } from "../protocol/listed.ts";
import { FINE_STEPS_PER_METRE, KEY_TICKS } from "../protocol/wire.ts";

const passed = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };

/** Takes it from one frame's tick to the next one's, and gives its track the ticks between that the gateway has vouched for. */
export function catchUp(listed: Listed & { readonly track: Track }, from: number, to: number, stride: number): void {
  if (listed.stepX === 0 && listed.stepY === 0 && listed.stepZ === 0) return;
  let reached = from;
  for (let ago = Math.min(to - from - 1, stride + KEY_TICKS); ago >= stride; ago--) {
    listed.advance(to - ago - reached);
    reached = to - ago;
    listed.copyPose(passed, FINE_STEPS_PER_METRE);
    listed.track.add(reached, passed, false);
  }
  listed.advance(to - reached);
}

/** Moves a pose of the last frame's tick on to a later moment. It stops at the next key tick, whose frame is overdue by then. */
export function carryOn(listed: Listed, frameTick: number, tick: number, pose: Pose): void {
  const ticks = clamp(tick - frameTick, 0, KEY_TICKS - (frameTick % KEY_TICKS)) / FINE_STEPS_PER_METRE;
  pose.x += listed.stepX * ticks;
  pose.y += listed.stepY * ticks;
  pose.z += listed.stepZ * ticks;
}
