import { Writer } from "../base/bytes.ts";
import { Mirror } from "../feed/mirror.ts";
import { writeFields } from "../protocol/fields.ts";
import { ENTRY, PART, STEPS_PER_METRE, STEPS_PER_TURN } from "../protocol/wire.ts";

/** Codes beyond the wire's own bytes: nothing at all has changed, and the entry is in the round's `long` bytes. */
export const STILL = -1;
export const LONG = -2;

/** A mirror as clients know it. All who list it are in step, so its entry is encoded once a round. */
export class Sight extends Mirror {
  code = STILL;
  start = 0;
  end = 0;
  /** In steps of the wire. */
  wireX = 0;
  wireY = 0;
  wireZ = 0;
  wireHeading = -1;
  stepX = 0;
  stepY = 0;
  stepZ = 0;
  /** Whether it jumped in this round. */
  leapt = false;
  /** Set by a viewer on those that it lists, while it looks for others. */
  mark = 0;
  #identity: Uint8Array | undefined;

  writeAppearance(out: Writer): void {
    if (!this.#identity) {
      const start = out.length;
      out.uint(this.type.index);
      out.string(this.id);
      this.#identity = out.buffer.slice(start, out.length);
    } else out.raw(this.#identity);
    out.int(this.wireX);
    out.int(this.wireY);
    out.int(this.wireZ);
    out.int(this.wireHeading);
    out.int(this.stepX);
    out.int(this.stepY);
    out.int(this.stepZ);
    writeFields(out, this.fields);
  }
}

/** One round of frames. */
export class Round {
  tick = 0;
  /** Counts rounds. */
  number = 0;
  marks = 0;
  /** What it has sent. */
  frames = 0;
  bytes = 0;
  readonly long = new Writer(4096);
  /** Those that have just come or jumped, which viewers should not wait to notice. */
  readonly fresh: Sight[] = [];
  readonly notices: { readonly sight: Sight; readonly json: string }[] = [];

  begin(tick: number, sights: Iterable<Sight>): void {
    this.tick = tick;
    this.number++;
    this.frames = this.bytes = this.long.length = 0;
    this.fresh.length = 0;
    for (const sight of sights) this.#encode(sight);
  }

  #encode(sight: Sight): void {
    const x = Math.round(sight.x * STEPS_PER_METRE);
    const y = Math.round(sight.y * STEPS_PER_METRE);
    const z = Math.round(sight.z * STEPS_PER_METRE);
    const heading = Math.round((sight.heading * STEPS_PER_TURN) / (2 * Math.PI)) & (STEPS_PER_TURN - 1);
    const [isNew, jumped] = [sight.wireHeading < 0, sight.jumped];
    const dx = x - sight.wireX - sight.stepX;
    const dy = y - sight.wireY - sight.stepY;
    const dz = z - sight.wireZ - sight.stepZ;
    const extras =
      (heading !== sight.wireHeading ? PART.heading : 0) |
      (sight.changedFields ? PART.fields : 0) |
      (jumped ? PART.jump : 0);
    if (isNew || jumped) {
      this.fresh.push(sight);
      sight.stepX = sight.stepY = sight.stepZ = 0;
    } else {
      sight.stepX += dx;
      sight.stepY += dy;
      sight.stepZ += dz;
    }
    if (isNew) sight.code = STILL;
    else if (extras !== 0 || Math.abs(dx) > 2 || Math.abs(dy) > 2 || Math.abs(dz) > 2) {
      const out = this.long;
      sight.code = LONG;
      sight.start = out.length;
      out.u8(ENTRY.parts | extras | (dx ? PART.x : 0) | (dy ? PART.y : 0) | (dz ? PART.z : 0));
      if (dx) out.int(dx);
      if (dy) out.int(dy);
      if (dz) out.int(dz);
      if (extras & PART.heading) out.int(heading);
      if (sight.changedFields) writeFields(out, sight.changedFields);
      sight.end = out.length;
    } else {
      const code = (ENTRY.predicted + dx + 5 * dy + 25 * dz) | 0;
      const moves = sight.stepX !== 0 || sight.stepY !== 0 || sight.stepZ !== 0;
      sight.code = moves || code !== ENTRY.predicted ? code : STILL;
    }
    sight.wireX = x;
    sight.wireY = y;
    sight.wireZ = z;
    sight.wireHeading = heading;
    sight.leapt = jumped;
    sight.jumped = false;
    sight.changedFields = null;
  }
}
