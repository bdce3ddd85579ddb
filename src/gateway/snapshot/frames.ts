import { Reader, sameBytes, type Writer } from "../../base/bytes.ts";
import { freeze } from "../../base/freeze.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { FLAG } from "../../feed/table.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Vector } from "../../geometry/rotation.ts";
import type { Socket } from "../../ports/host.ts";
import { BASIS, OWN_PART, PART, SECTION } from "../../protocol/wire/constants.ts";
import { type FieldBytes, writeFields } from "../../protocol/wire/fields.ts";
import type { News } from "../../protocol/wire/news.ts";
import type { Space } from "../../space/space.ts";
import type { TerrainStream } from "../streaming/terrain.ts";
import type { Round } from "./round.ts";
import type { Viewers, Viewing } from "./viewers.ts";

const WHOLE_POSE = PART.x | PART.y | PART.z | PART.heading | PART.tilt;

/** What one client has been told, and what it is still owed. It writes the state frames of `docs/protocol.md`. */
export class Frames {
  /** The client has missed a frame, so the next one must list everything anew. */
  reset = true;
  /** The form of its list, which is settled before the first frame. */
  reckoned = false;
  news: News | null = null;
  horizon: TerrainStream | null = null;
  eventBytes = 0;
  /** Its number among the viewers. */
  readonly viewer: number;
  readonly #viewers: Viewers;
  /** The client thinks that it is moving, so even a frame that says nothing is news to it. */
  #insists = false;
  #owesTerrain = false;
  #notices: string[] | null = null;
  #events: { readonly tick: number; readonly bytes: Uint8Array }[] | null = null;
  /** By worker, the serial of the last event, notice or aside since the last frame. */
  #cursors: Map<number, number> | null = null;
  /** The own entity's fields as the client has them or is about to, and those to send. */
  readonly #fields: FieldBytes = [];
  #changed: FieldBytes | null = null;
  #self: unknown = null;
  /** Null once it has been sent. */
  #velocity: Vector | null = null;
  #carried = false;
  #basis = 0;
  #space: Space | null = null;
  /** The own entity has a new mirror, which may be in a new space. */
  #found = false;
  #arrived = false;
  #first = true;

  constructor(id: string, { name: type, fields }: EntityType, viewers: Viewers, owner: Viewing, socket: Socket | null) {
    const decode = (bytes: Uint8Array | undefined, index: number): [string, unknown][] =>
      bytes ? [[fields[index]!.name, fields[index]!.codec.read(new Reader(bytes))]] : [];
    this.#viewers = viewers;
    this.viewer = viewers.open(owner, socket, () => {
      this.#self ??= freeze({ id, type, state: Object.fromEntries(this.#fields.flatMap(decode)) });
      return this.#self;
    });
  }

  dispose(): void {
    this.#viewers.close(this.viewer);
    this.horizon?.dispose();
    this.horizon = null;
  }

  /** Keeps its terrain up with the player. */
  follow(x: number, y: number): void {
    this.horizon?.follow(x, y);
    this.#owesTerrain = this.horizon?.owes ?? false;
  }

  setMotion(velocity: Vector | null, carried: boolean, insists: boolean): void {
    if (!velocity && carried === this.#carried && insists === this.#insists) return;
    if (velocity) this.#velocity = velocity;
    this.#carried = carried;
    this.#insists = insists;
    this.#viewers.disturb(this.viewer);
  }

  found(space: Space): void {
    this.#found = true;
    this.#arrived ||= space.name !== this.#space?.name;
    this.#space = space;
  }

  setField(index: number, bytes: Uint8Array): void {
    if (sameBytes(this.#fields[index], bytes)) return;
    this.#self = null;
    this.#changed ??= [];
    this.#changed[index] = this.#fields[index] = new Uint8Array(bytes);
    this.#viewers.disturb(this.viewer);
  }

  setPublicFields({ fields }: Mirror): void {
    for (const [index, bytes] of fields.entries()) this.setField(index, bytes!);
  }

  addEvent(tick: number, bytes: Uint8Array): void {
    this.#events ??= [];
    this.#events.push({ tick, bytes });
    this.eventBytes += bytes.length;
    this.#viewers.disturb(this.viewer);
  }

  setCursor(worker: number, serial: number): void {
    this.#cursors ??= new Map();
    this.#cursors.set(worker, serial);
    this.#viewers.disturb(this.viewer);
  }

  addNotice(json: string): void {
    this.#notices ??= [];
    this.#notices.push(json);
    this.eventBytes += json.length;
    this.#viewers.disturb(this.viewer);
  }

  /**
   * Appends this round's frame, unless it would say nothing, or nothing that a client who reckons cannot foresee. `own` is the
   * player's row, or negative while it is between two spaces. With `refresh`, it works out again who is in view.
   */
  write(out: Writer, round: Round, own: number, refresh: boolean): void {
    const { viewer } = this;
    const viewers = this.#viewers;
    if (!(this.#isPlain(round, own) && viewers.passOver(round, viewer, own, refresh)))
      this.#write(out, round, own, refresh);
    if (!this.#owesTerrain && this.#basis === 0) viewers.quieten(viewer, own, this.#insists);
  }

  /** Whether it is owed only an ack, a sure pose and its list. */
  #isPlain({ table, bases, notices }: Round, own: number): boolean {
    const unsure = own < 0 || this.#basis !== 0 || bases[own] !== 0 || this.#carried;
    const anew = this.reset || this.#found || table.flags[own] !== 0;
    const owed = this.#changed ?? this.#cursors ?? this.news ?? this.#notices ?? this.#velocity;
    return !unsure && !anew && !owed && !this.#owesTerrain && notices.length === 0;
  }

  #write(out: Writer, round: Round, own: number, refresh: boolean): void {
    const { viewer } = this;
    const viewers = this.#viewers;
    const { sights } = viewers;
    const reset = this.reset || this.#arrived || round.elapsed < 0;
    // The subject of a notice may be going out of view in this very frame, or coming into it.
    const seen = round.notices.length > 0 ? round.notices.map(({ row }) => this.#lists(row)) : null;
    const start = viewers.begin(out, round, viewer, reset);
    let sections = reset ? SECTION.reset : 0;
    if (reset) sights.reset(out, round, viewer, this.#space!, this.#space!, this.reckoned);
    sections |= viewers.writeAck(out, viewer);
    if (own >= 0) sections |= this.#writeOwn(out, round, own, reset || this.#found);
    if (this.#changed) {
      sections |= SECTION.fields;
      writeFields(out, this.#changed);
    }

    const looks = sights.wouldLook(round, viewer, own, reset || (this.#changed !== null && round.veils.any), refresh);
    sections |= sights.write(out, round, viewer, own, looks, this.reset && !this.#first);
    if (this.#cursors) sections |= this.#writeEvents(out, this.#cursors);
    if (seen) this.#overhear(round, seen);
    if (this.news || this.#notices) sections |= this.#writeNews(out);
    if (this.#owesTerrain) {
      if (this.horizon!.write(out, round)) sections |= SECTION.terrain;
      this.#owesTerrain = this.horizon!.owes;
    }

    viewers.end(out, viewer, start, sections, this.#insists);
    this.eventBytes = 0;
    this.reset = this.#found = this.#arrived = this.#first = false;
    this.news = this.#changed = this.#events = this.#cursors = this.#notices = null;
  }

  #lists(row: number): boolean {
    return this.#viewers.sights.lists.rows(this.viewer).includes(row);
  }

  #writeOwn(out: Writer, round: Round, own: number, whole: boolean): number {
    const { table, bases } = round;
    const changes = this.#viewers.takeParts(round, this.viewer, own);
    const basis = this.#carried ? BASIS.carried : bases[own]!;
    const motion = (this.#velocity ? OWN_PART.velocity : 0) | (basis !== this.#basis || whole ? OWN_PART.basis : 0);
    const parts = changes | motion | (whole ? WHOLE_POSE : 0) | (this.#arrived ? PART.jump : 0);
    if (whole || table.flags[own]! & FLAG.fields) this.setPublicFields(table.mirrors[own]!);
    if (parts === 0) return 0;
    this.#viewers.writePose(out, round, this.viewer, own, parts);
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
  #writeEvents(out: Writer, cursors: ReadonlyMap<number, number>): number {
    const events = this.#events ?? [];
    out.uint(events.length);
    for (const { bytes } of events.sort((a, b) => a.tick - b.tick)) out.raw(bytes);
    out.uint(cursors.size);
    for (const [worker, serial] of cursors) {
      out.uint(worker);
      out.uint(serial);
    }
    return SECTION.events;
  }

  #overhear({ notices }: Round, seen: readonly boolean[]): void {
    for (const [index, { row, json }] of notices.entries()) {
      if (seen[index] || this.#lists(row)) this.addNotice(json);
    }
  }

  #writeNews(out: Writer): number {
    const notices = this.#notices?.map((json) => JSON.parse(json));
    out.string(JSON.stringify({ notices, ...this.news }));
    return SECTION.news;
  }
}
