import type { Reader, Writer } from "../base/bytes.ts";
import type { Pose } from "../geometry/shapes.ts";

/**
 * The feed is a run of operations: one of these bytes, a slot, and what the comment says. A slot stands for one
 * entity's stay in one cell, and means something only within its own worker's feed.
 */
export const OP = {
  /** Id, region, generation, hop, whether it jumped there, the tick of its last jump or 0, pose, tilt, public fields. */
  enter: 0,
  /** Pose. */
  pose: 1,
  /** Pose, reached without passing the ground between. */
  jump: 2,
  /** Public fields. */
  fields: 3,
  /** Pose, whether it jumped there, and its last step. It lives on in another cell or region. */
  moved: 4,
  gone: 5,
  /** JSON, for the clients that see it. */
  notice: 6,
  /** Pitch and roll, which are apart from the pose so that walkers do not pay for them. */
  tilt: 7,
  /** As `moved`, but it has gone through a portal's door, so it is here only to be looked at. */
  slipped: 8,
  /** As `gone`, for an entity that no longer exists. */
  despawned: 9,
  /** Whether a player is muted, and the ids that it blocks. It follows each change, and `enter` if there is either. */
  voice: 10,
} as const;

/** Gateways carry an entity that is between owners on by its last step, for at most this many ticks. */
export const COAST_TICKS = 4;

/** How far an entity went in its last tick. */
export interface Step {
  stepX: number;
  stepY: number;
  stepZ: number;
}

export const NO_STEP: Readonly<Step> = { stepX: 0, stepY: 0, stepZ: 0 };

export function writePose(out: Writer, pose: Readonly<Pose>): void {
  out.f64(pose.x);
  out.f64(pose.y);
  out.f64(pose.z);
  out.f64(pose.heading);
}

/**
 * What the game forbids in a player's calls. The fields may be private, but every gateway gets these values, so that
 * the other end of a call can enforce them while the player has no gateway.
 */
export interface VoiceRestrictions {
  readonly muted: boolean;
  readonly blocked: readonly string[];
}

export const UNRESTRICTED: VoiceRestrictions = { muted: false, blocked: [] };

export function writeRestrictions(out: Writer, { muted, blocked }: VoiceRestrictions): void {
  out.u8(Number(muted));
  out.uint(blocked.length);
  for (const id of blocked) out.string(id);
}

export function readRestrictions(from: Reader): VoiceRestrictions {
  const muted = from.u8() === 1;
  const blocked: string[] = [];
  for (let left = from.uint(); left > 0; left--) blocked.push(from.string());
  return { muted, blocked };
}
