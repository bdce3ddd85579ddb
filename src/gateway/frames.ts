import type { Writer } from "../base/bytes.ts";
import type { Pose } from "../geometry/shapes.ts";
import { type FieldBytes, writeFields } from "../protocol/fields.ts";
import type { News } from "../protocol/news.ts";
import { PART, SECTION } from "../protocol/wire.ts";
import type { Space } from "../world/space.ts";
import type { Interest } from "./interest.ts";
import { LONG, type Round, type Sight } from "./sights.ts";
import { View } from "./view.ts";

/** What one client has been told, and what it is still owed. It writes the state frames of `docs/protocol.md`. */
export class Frames {
  /** The client has missed a frame, so the next one must list everything anew. */
  reset = true;
  ack: { readonly number: number; readonly earlyTicks: number } | null = null;
  news: News | null = null;
  eventBytes = 0;
  #notices: string[] = [];
  #events: { readonly tick: number; readonly bytes: Uint8Array }[] = [];
  readonly #view: View;
  /** As last sent. A resumed client has a pose already, so the first frame must replace every part. */
  readonly #pose: Pose = { x: Number.NaN, y: Number.NaN, z: Number.NaN, heading: Number.NaN };
  /** The own entity's fields: the latest of the private ones, those to send, and the public ones as last sent. */
  readonly #private: FieldBytes = [];
  #changed: FieldBytes | null = null;
  readonly #public: FieldBytes = [];
  #own: Sight | null = null;
  #space: Space | null = null;
  #tick = 0;

  constructor(turn: number) {
    this.#view = new View(turn);
  }

  setPrivate(index: number, bytes: Uint8Array): void {
    const old = this.#private[index];
    if (old?.length === bytes.length && old.every((byte, at) => byte === bytes[at])) return;
    this.#changed ??= [];
    this.#changed[index] = this.#private[index] = new Uint8Array(bytes);
  }

  addEvent(tick: number, bytes: Uint8Array): void {
    this.#events.push({ tick, bytes });
    this.eventBytes += bytes.length;
  }

  addNotice(json: string): void {
    this.#notices.push(json);
    this.eventBytes += json.length;
  }

  /**
   * Writes this round's frame, and gives whether it says anything. A frame that does must be sent. `own` is missing
   * while the player is between two spaces, but never for the first frame.
   */
  write(out: Writer, round: Round, own: Sight | undefined, space: Space | null, interest: Interest): boolean {
    const first = this.#space === null;
    const arrived = space !== null && space.name !== this.#space?.name;
    const reset = this.reset || arrived || round.tick < this.#tick;
    const here = space ?? this.#space!;
    // The subject of a notice may be going out of view in this very frame, or coming into it.
    const seen = round.notices.length > 0 ? round.notices.map(({ sight }) => this.#view.lists(sight)) : null;
    let sections = reset ? SECTION.reset | SECTION.space : 0;
    out.length = 0;
    out.u8(0);
    out.uint(reset ? round.tick : round.tick - this.#tick);
    if (reset) {
      out.string(here.template);
      out.string(here.key ?? "");
      out.f64(here.grid.unit);
      out.f64(here.viewRadius);
      this.#view.clear();
    }
    if (this.ack) {
      sections |= SECTION.ack;
      out.uint(this.ack.number);
      out.int(this.ack.earlyTicks);
    }
    if (own) {
      if (this.#writePose(out, own, arrived)) sections |= SECTION.pose;
      if (reset || own.code === LONG || own !== this.#own) this.#notePublic(own);
      this.#own = own;
    }
    if (this.#changed) {
      sections |= SECTION.fields;
      writeFields(out, this.#changed);
    }

    const refresh = own && (reset || own.leapt || this.#view.isDue(round, own, here.viewRadius));
    const mark = refresh ? ++round.marks : 0;
    const news = this.#view.writeEntries(out, round, this.#pose, here.viewRadius, mark);
    if (refresh && interest.space.name === here.name) {
      own.mark = mark;
      // After a missed frame, leaving some for later would make them blink.
      const all = this.reset && !first;
      if (this.#view.writeAppearances(out, interest, own, mark, all)) sections |= SECTION.appear;
    }
    if (this.#events.length > 0) {
      sections |= SECTION.events;
      this.#writeEvents(out);
    }
    if (seen) {
      for (const [index, { sight, json }] of round.notices.entries()) {
        if (seen[index] || this.#view.lists(sight)) this.#notices.push(json);
      }
    }
    if (this.news || this.#notices.length > 0) {
      sections |= SECTION.news;
      const notices = this.#notices.splice(0).map((json) => JSON.parse(json));
      out.string(JSON.stringify(notices.length > 0 ? { ...this.news, notices } : this.news));
    }

    out.buffer[0] = sections;
    this.eventBytes = 0;
    this.reset = false;
    this.ack = this.news = this.#changed = null;
    this.#space = here;
    if (sections === 0 && !news) return false;
    this.#tick = round.tick;
    return true;
  }

  #writePose(out: Writer, own: Sight, arrived: boolean): boolean {
    const pose = this.#pose;
    const parts =
      (own.x !== pose.x ? PART.x : 0) |
      (own.y !== pose.y ? PART.y : 0) |
      (own.z !== pose.z ? PART.z : 0) |
      (own.heading !== pose.heading ? PART.heading : 0) |
      (own.leapt || arrived ? PART.jump : 0);
    if (parts === 0) return false;
    out.u8(parts);
    if (parts & PART.x) out.f64(own.x);
    if (parts & PART.y) out.f64(own.y);
    if (parts & PART.z) out.f64(own.z);
    if (parts & PART.heading) out.f32(own.heading);
    pose.x = own.x;
    pose.y = own.y;
    pose.z = own.z;
    pose.heading = own.heading;
    return true;
  }

  #notePublic({ fields }: Sight): void {
    for (let index = 0; index < fields.length; index++) {
      if (fields[index] === this.#public[index]) continue;
      this.#changed ??= [];
      this.#changed[index] = this.#public[index] = fields[index];
    }
  }

  /** Two workers' reports may come in either order around a handoff. */
  #writeEvents(out: Writer): void {
    out.uint(this.#events.length);
    for (const { bytes } of this.#events.sort((a, b) => a.tick - b.tick)) out.raw(bytes);
    this.#events = [];
  }
}
