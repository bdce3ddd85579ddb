import type { Reader } from "../../base/bytes.ts";
import { PART } from "../../protocol/wire/constants.ts";
import { poseKey } from "../../protocol/wire/datagrams.ts";
import { ListedEntity } from "../../protocol/wire/list-entries.ts";
import type { Known, View } from "../view.ts";

export type Overtaken = Pick<View, "listed" | "tick" | "place" | "overtaken">;

const POSE = ["x", "y", "z", "heading", "pitch", "roll"] as const;

/** A pose that a datagram has brought, and the state frame that will bring it too. */
class Lead extends ListedEntity {
  frame = 0;
  tick = 0;
}

/**
 * Shows the poses of datagrams that come before their state frames. A datagram names its frame by number, and counts
 * for nothing once that frame has come. So no datagram can keep a view from converging.
 */
export class Overtaking {
  readonly #view: Overtaken;
  readonly #leads = new Map<Known, Lead>();
  /** The list by key, until the next frame. Null stands for two entities with one key. */
  #keyed: Map<number, Known | null> | null = null;
  /** The numbers of the last frame that has come, and of the last that a datagram has stood for. */
  #frames = 0;
  #newest = 0;

  constructor(view: Overtaken) {
    this.#view = view;
    view.overtaken = (known) => this.#covers(known);
  }

  /** Frames are numbered from each answer. */
  restart(): void {
    this.#frames = this.#newest = 0;
    this.#leads.clear();
  }

  /** Counts a frame. */
  frame(): void {
    this.#keyed = null;
    this.#frames++;
    for (const [known, { frame }] of this.#leads) if (frame < this.#frames) this.#leads.delete(known);
  }

  /** Gives the datagram's tick, or null if it is of no use. */
  read(from: Reader): number | null {
    const [frame, resetFrame, tick] = [from.uint(), from.uint(), from.uint()];
    // Beyond a reset that has yet to come, the poses may be those of another space.
    if (frame <= Math.max(this.#frames, this.#newest) || resetFrame > this.#frames) return null;
    this.#newest = frame;
    this.#keyed ??= this.#index();
    while (!from.done) {
      const [known, parts] = [this.#keyed.get(from.uint()), from.u8()];
      const lead = Object.assign(new Lead(), { frame, tick });
      for (const part of parts & PART.tilt ? POSE : POSE.slice(0, 4)) lead[part] = from.int();
      const jumpTick = parts & PART.jump ? from.uint() : 0;
      if (!known) continue;
      this.#view.place(known, lead, tick, jumpTick > Math.max(this.#view.tick, this.#leads.get(known)?.tick ?? 0));
      this.#leads.set(known, lead);
    }
    return tick;
  }

  #index(): Map<number, Known | null> {
    const keyed = new Map<number, Known | null>();
    for (const known of this.#view.listed) {
      const key = poseKey(known.shown.id, known.shown.portal);
      keyed.set(key, keyed.has(key) ? null : known);
    }
    return keyed;
  }

  /** Whether the present frame has nothing newer to say of its pose. */
  #covers(known: Known): boolean {
    const lead = this.#leads.get(known);
    return lead !== undefined && (lead.frame > this.#frames || POSE.every((part) => lead[part] === known[part]));
  }
}
