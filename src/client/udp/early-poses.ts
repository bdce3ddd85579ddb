import type { Reader } from "../../base/bytes.ts";
import { PART } from "../../protocol/wire/constants.ts";
import { poseKey } from "../../protocol/wire/datagrams.ts";
import { ListedEntity } from "../../protocol/wire/list-entries.ts";
import type { TrackedEntity, View } from "../view.ts";

export type EarlyPoseView = Pick<View, "listed" | "tick" | "place" | "hasNewerPose">;

const POSE = ["x", "y", "z", "heading", "pitch", "roll"] as const;

/** A pose that a datagram has brought, and the state frame that will bring it too. */
class EarlyPose extends ListedEntity {
  frame = 0;
  tick = 0;
}

/**
 * Shows the poses of datagrams that arrive before their state frames. A datagram names its frame by number, and is
 * ignored once that frame has arrived. So no datagram can keep a view from converging.
 */
export class EarlyPoses {
  readonly #view: EarlyPoseView;
  readonly #poses = new Map<TrackedEntity, EarlyPose>();
  /** The list by key, until the next frame. Null stands for two entities with one key. */
  #keyed: Map<number, TrackedEntity | null> | null = null;
  /** The numbers of the last frame that has come, and of the last that a datagram has stood for. */
  #frames = 0;
  #newest = 0;

  constructor(view: EarlyPoseView) {
    this.#view = view;
    view.hasNewerPose = (known) => this.#covers(known);
  }

  /** Frames are numbered from each answer. */
  restart(): void {
    this.#frames = this.#newest = 0;
    this.#poses.clear();
  }

  /** Counts a frame. */
  frame(): void {
    this.#keyed = null;
    this.#frames++;
    for (const [known, { frame }] of this.#poses) if (frame < this.#frames) this.#poses.delete(known);
  }

  /** Returns the datagram's tick, or null if it is of no use. */
  read(from: Reader): number | null {
    const [frame, resetFrame, tick] = [from.uint(), from.uint(), from.uint()];
    // Beyond a reset that has yet to come, the poses may be those of another space.
    if (frame <= Math.max(this.#frames, this.#newest) || resetFrame > this.#frames) return null;
    this.#newest = frame;
    this.#keyed ??= this.#index();
    while (!from.done) {
      const [known, parts] = [this.#keyed.get(from.uint()), from.u8()];
      const early = Object.assign(new EarlyPose(), { frame, tick });
      for (const part of parts & PART.tilt ? POSE : POSE.slice(0, 4)) early[part] = from.int();
      const jumpTick = parts & PART.jump ? from.uint() : 0;
      if (!known) continue;
      this.#view.place(known, early, tick, jumpTick > Math.max(this.#view.tick, this.#poses.get(known)?.tick ?? 0));
      this.#poses.set(known, early);
    }
    return tick;
  }

  #index(): Map<number, TrackedEntity | null> {
    const keyed = new Map<number, TrackedEntity | null>();
    for (const known of this.#view.listed) {
      const key = poseKey(known.shown.id, known.shown.portal);
      keyed.set(key, keyed.has(key) ? null : known);
    }
    return keyed;
  }

  /** Whether the present frame has nothing newer to say of its pose. */
  #covers(known: TrackedEntity): boolean {
    const early = this.#poses.get(known);
    return early !== undefined && (early.frame > this.#frames || POSE.every((part) => early[part] === known[part]));
  }
}
