import { Reader, sameBytes, type Writer } from "../base/bytes.ts";
import { freeze } from "../base/freeze.ts";
import { FLAG, POSE_SIZE } from "../feed/table.ts";
import type { Vector } from "../geometry/rotation.ts";
import { COURSE_SIZE, writeCoordinate } from "../protocol/course.ts";
import { type FieldBytes, writeFields } from "../protocol/fields.ts";
import type { News } from "../protocol/news.ts";
import { BASIS, OWN_PART, PART, SECTION } from "../protocol/wire.ts";
import type { EntityType } from "../world/catalog.ts";
import type { Space } from "../world/space.ts";
import { Blocks } from "./blocks.ts";
import type { Horizon } from "./horizon.ts";
import type { Round } from "./round.ts";
import { Sight, STIRRED } from "./sight.ts";

const WHOLE_POSE = PART.x | PART.y | PART.z | PART.heading | PART.tilt;
const COURSE_BLOCK = Blocks.sizeFor(2 * COURSE_SIZE);

/** What one client has been told, and what it is still owed. It writes the state frames of `docs/protocol.md`. */
export class Frames {
  /** The client has missed a frame, so the next one must list everything anew. */
  reset = true;
  ack: { readonly number: number; readonly earlyMs: number } | null = null;
  news: News | null = null;
  horizon: Horizon | null = null;
  eventBytes = 0;
  /** The client thinks that it is moving, so even a frame that says nothing is news to it. */
  insists = false;
  readonly sight: Sight;
  readonly #blocks: Blocks;
  /** The place of its block. */
  readonly #course: number;
  #owesTerrain = false;
  #notices: string[] | null = null;
  #events: { readonly tick: number; readonly bytes: Uint8Array }[] | null = null;
  /** The own entity's fields as the client has them or is about to, and those to send. */
  readonly #fields: FieldBytes = [];
  #changed: FieldBytes | null = null;
  #viewer: unknown = null;
  /** Null once it has been sent. */
  #velocity: Vector | null = null;
  #carried = false;
  #basis = 0;
  #space: Space | null = null;
  /** The own entity has a new mirror, which may be in a new space. */
  #found = false;
  #arrived = false;
  #first = true;
  /** The number of ticks since the last frame that was sent. */
  #ticks = 0;

  constructor(id: string, { name: type, fields }: EntityType, blocks: Blocks) {
    this.sight = new Sight(blocks);
    this.#blocks = blocks;
    this.#course = blocks.take(COURSE_BLOCK);
    const decode = (bytes: Uint8Array | undefined, index: number): [string, unknown][] =>
      bytes ? [[fields[index]!.name, fields[index]!.codec.read(new Reader(bytes))]] : [];
    this.sight.viewer = () => {
      this.#viewer ??= freeze({ id, type, state: Object.fromEntries(this.#fields.flatMap(decode)) });
      return this.#viewer;
    };
  }

  dispose(): void {
    this.sight.list.dispose();
    this.#blocks.give(this.#course, COURSE_BLOCK);
    this.horizon?.dispose();
    this.horizon = null;
  }

  /** Keeps its terrain up with the player. */
  follow(x: number, y: number): void {
    this.horizon?.follow(x, y);
    this.#owesTerrain = this.horizon?.owes ?? false;
  }

  setMotion(velocity: Vector | null, carried: boolean): void {
    if (velocity) this.#velocity = velocity;
    this.#carried = carried;
  }

  found(space: Space): void {
    this.#found = true;
    this.#arrived ||= space.name !== this.#space?.name;
    this.#space = space;
  }

  setField(index: number, bytes: Uint8Array): void {
    if (sameBytes(this.#fields[index], bytes)) return;
    this.#viewer = null;
    this.#changed ??= [];
    this.#changed[index] = this.#fields[index] = new Uint8Array(bytes);
  }

  addEvent(tick: number, bytes: Uint8Array): void {
    this.#events ??= [];
    this.#events.push({ tick, bytes });
    this.eventBytes += bytes.length;
  }

  addNotice(json: string): void {
    this.#notices ??= [];
    this.#notices.push(json);
    this.eventBytes += json.length;
  }

  /**
   * Appends this round's frame, unless it would say nothing. `own` is the player's row, or negative while it is between
   * two spaces. With `refresh`, it works out again who is in view.
   */
  write(out: Writer, round: Round, own: number, refresh: boolean): void {
    const start = out.length;
    const { sight } = this;
    const space = this.#space!;
    const reset = this.reset || this.#arrived || round.elapsed < 0;
    // The subject of a notice may be going out of view in this very frame, or coming into it.
    const seen = round.notices.length > 0 ? round.notices.map(({ row }) => sight.list.rows.includes(row)) : null;
    let sections = reset ? SECTION.reset : 0;
    this.#ticks += reset ? 0 : round.elapsed;
    out.u8(0);
    out.uint(reset ? round.tick : this.#ticks);
    if (reset) {
      sight.reset(out, space, space, round.tickRate);
      this.#blocks.floats.fill(0, this.#course >> 1, (this.#course >> 1) + COURSE_SIZE);
    }
    if (this.ack) {
      sections |= SECTION.ack;
      out.uint(this.ack.number);
      out.int(this.ack.earlyMs);
    }
    if (own >= 0) sections |= this.#writeOwn(out, round, own, reset || this.#found);
    if (this.#changed) {
      sections |= SECTION.fields;
      writeFields(out, this.#changed);
    }

    const due = reset || (refresh && sight.isDue(round)) || (this.#changed !== null && round.veils.any);
    const looks = own >= 0 && (due || sight.isAlert(round, own)) && sight.cells[0]?.space === space.name;
    sections |= sight.write(out, round, own, looks, this.reset && !this.#first);
    if (this.#events) sections |= this.#writeEvents(out, this.#events);
    if (seen) this.#overhear(round, seen);
    if (this.news || this.#notices) sections |= this.#writeNews(out);
    if (this.#owesTerrain) {
      if (this.horizon!.write(out, round)) sections |= SECTION.terrain;
      this.#owesTerrain = this.horizon!.owes;
    }

    if (sections === 0 && !this.insists) out.length = start;
    else this.#ticks = 0;
    out.buffer[start] = sections & ~STIRRED;
    this.eventBytes = 0;
    this.reset = this.#found = this.#arrived = this.#first = false;
    this.ack = this.news = this.#changed = this.#events = this.#notices = null;
  }

  #writeOwn(out: Writer, { table, bases, parts: changes }: Round, own: number, whole: boolean): number {
    const { poses } = table;
    const at = own * POSE_SIZE;
    const basis = this.#carried ? BASIS.carried : bases[own]!;
    const motion = (this.#velocity ? OWN_PART.velocity : 0) | (basis !== this.#basis || whole ? OWN_PART.basis : 0);
    const parts = changes[own]! | motion | (whole ? WHOLE_POSE : 0) | (this.#arrived ? PART.jump : 0);
    if (whole || table.flags[own]! & FLAG.fields) {
      for (const [index, bytes] of table.mirrors[own]!.fields.entries()) this.setField(index, bytes!);
    }
    if (parts === 0) return 0;
    out.u8(parts);
    for (let axis = 0; axis < 3; axis++) {
      if (parts & (PART.x << axis))
        writeCoordinate(out, this.#blocks.floats, (this.#course >> 1) + axis, poses[at + axis]!);
    }
    if (parts & PART.heading) out.f32(poses[at + 3]!);
    if (parts & PART.tilt) {
      out.f32(table.mirrors[own]!.pitch);
      out.f32(table.mirrors[own]!.roll);
    }
    if (this.#velocity) for (const part of this.#velocity) out.f32(part);
    if (parts & OWN_PART.basis) out.u8(basis);
    this.#velocity = null;
    this.#basis = basis;
    return SECTION.pose;
  }

  /** Two workers' reports may come in either order around a handoff. */
  #writeEvents(out: Writer, events: { readonly tick: number; readonly bytes: Uint8Array }[]): number {
    out.uint(events.length);
    for (const { bytes } of events.sort((a, b) => a.tick - b.tick)) out.raw(bytes);
    return SECTION.events;
  }

  #overhear({ notices }: Round, seen: readonly boolean[]): void {
    for (const [index, { row, json }] of notices.entries()) {
      if (seen[index] || this.sight.list.rows.includes(row)) this.addNotice(json);
    }
  }

  #writeNews(out: Writer): number {
    out.string(JSON.stringify({ ...this.news, notices: this.#notices?.map((json) => JSON.parse(json)) }));
    return SECTION.news;
  }
}
