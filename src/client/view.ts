import { Reader } from "../base/bytes.ts";
import type { Attitude } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import { readFields } from "../protocol/fields.ts";
import type { News } from "../protocol/news.ts";
import type { Named, Schema } from "../protocol/welcome.ts";
import { ENTRY, PART, SECTION, STEPS_PER_METRE, STEPS_PER_TURN, TRAIT } from "../protocol/wire.ts";
import { type Codec, type Plain, sameValue } from "../schema/field.ts";
import { fieldFrom } from "../schema/t.ts";
import type { Ground, TileNews } from "./ground.ts";
import { Track } from "./track.ts";
import type { SpaceDetails } from "./types.ts";

export type Codecs = readonly { readonly name: string; readonly codec: Codec<unknown> }[];

export function codecsOf(named: Named): Codecs {
  return named.map(([name, descriptor]) => ({ name, codec: fieldFrom(descriptor).codec }));
}

/** The object that a game holds. */
export interface Shown extends Pose, Attitude {
  readonly id: string;
  readonly type: string;
  readonly player: boolean;
  readonly latest: Pose & Attitude;
  readonly state: Plain;
}

/** A shown entity, with what decoding needs. */
class Known {
  readonly shown: Shown;
  readonly fields: Codecs;
  readonly track = new Track();
  // In steps of the wire.
  x = 0;
  y = 0;
  z = 0;
  heading = 0;
  stepX = 0;
  stepY = 0;
  stepZ = 0;

  constructor(shown: Shown, fields: Codecs) {
    this.shown = shown;
    this.fields = fields;
  }
}

/** What one frame did. The client tells the game only once the whole frame is applied. */
export interface FrameNews {
  readonly tick: number;
  ack?: { readonly number: number; readonly earlyTicks: number };
  space?: SpaceDetails;
  zones?: News;
  tiles?: TileNews;
  readonly appeared: Shown[];
  readonly gone: Shown[];
  readonly changed: [Shown, string[]][];
  readonly events: [string, unknown][];
}

/** Decodes state frames into entities. */
export class View {
  readonly entities: Map<string, Shown>;
  /** Until the game asks for interpolation, an entity's pose is the latest one. */
  interpolating = false;
  readonly #schema: Schema;
  readonly #fields: readonly Codecs[];
  readonly #events: Codecs;
  readonly #ground: Ground;
  readonly #own: Known;
  #list: Known[] = [];
  #tick = 0;
  #space: SpaceDetails | undefined;

  constructor(schema: Schema, id: string, type: number, entities: Map<string, Shown>, ground: Ground) {
    this.entities = entities;
    this.#ground = ground;
    this.#schema = schema;
    this.#fields = schema.types.map(({ fields }) => codecsOf(fields));
    this.#events = codecsOf(schema.types[type]!.events);
    this.#own = this.#create(id, type);
  }

  get own(): Shown {
    return this.#own.shown;
  }

  interpolate(tick: number): void {
    this.interpolating = true;
    this.#own.track.poseAt(tick, this.own);
    for (const { track, shown } of this.#list) track.poseAt(tick, shown);
  }

  apply(bytes: Uint8Array): FrameNews {
    const from = new Reader(bytes);
    const sections = from.u8();
    const reset = sections & SECTION.reset;
    this.#tick = from.uint() + (reset ? 0 : this.#tick);
    const news: FrameNews = { tick: this.#tick, appeared: [], gone: [], changed: [], events: [] };
    if (reset) {
      const space = readSpace(from);
      if (!sameValue(space, this.#space)) news.space = space;
      this.#space = space;
    }
    if (sections & SECTION.ack) news.ack = { number: from.uint(), earlyTicks: from.int() };
    if (sections & SECTION.pose) this.#readOwnPose(from);
    if (sections & SECTION.fields) this.#readFields(from, this.#own, news);
    if (!this.entities.has(this.own.id)) this.#add(this.own, news);

    // A reset lists everything anew. Those that stay keep their objects, so the game sees no change.
    const earlier = reset ? new Map(this.#list.splice(0).map((known) => [known.shown.id, known])) : undefined;
    this.#readEntries(from, news);
    const appearances = sections & SECTION.appear ? from.uint() : 0;
    for (let i = 0; i < appearances; i++) this.#readAppearance(from, earlier, news);
    for (const { shown } of earlier?.values() ?? []) this.#remove(shown, news);

    const events = sections & SECTION.events ? from.uint() : 0;
    for (let i = 0; i < events; i++) {
      const { name, codec } = this.#events[from.uint()]!;
      news.events.push([name, codec.read(from)]);
    }
    if (sections & SECTION.news) news.zones = JSON.parse(from.string());
    if (news.space || news.zones?.first || sections & SECTION.terrain) {
      news.tiles = { gone: [], appeared: [] };
      if (news.space || news.zones?.first) this.#ground.clear(news.tiles);
      if (sections & SECTION.terrain) this.#ground.read(from, news.tiles);
    }
    return news;
  }

  #create(id: string, type: number): Known {
    const { name, player } = this.#schema.types[type]!;
    const pose = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };
    return new Known({ id, type: name, player, ...pose, latest: pose, state: {} }, this.#fields[type]!);
  }

  #add(shown: Shown, news: FrameNews): void {
    Object.assign(shown, shown.latest);
    this.entities.set(shown.id, shown);
    news.appeared.push(shown);
  }

  #remove(shown: Shown, news: FrameNews): void {
    this.entities.delete(shown.id);
    news.gone.push(shown);
  }

  #readOwnPose(from: Reader): void {
    const { latest } = this.own;
    const parts = from.u8();
    if (parts & PART.x) latest.x = from.f64();
    if (parts & PART.y) latest.y = from.f64();
    if (parts & PART.z) latest.z = from.f64();
    if (parts & PART.heading) latest.heading = from.f32();
    if (parts & PART.tilt) [latest.pitch, latest.roll] = [from.f32(), from.f32()];
    this.#sample(this.#own, (parts & PART.jump) !== 0);
  }

  #readFields(from: Reader, { shown, fields }: Known, news: FrameNews): void {
    const names: string[] = [];
    readFields(from, (index, bytes) => {
      const { name, codec } = fields[index]!;
      const value = codec.read(new Reader(bytes));
      if (sameValue(value, shown.state[name])) return;
      shown.state[name] = value;
      names.push(name);
    });
    if (names.length > 0 && this.entities.has(shown.id)) news.changed.push([shown, names]);
  }

  #readEntries(from: Reader, news: FrameNews): void {
    const list = this.#list;
    let kept = 0;
    let run = 0;
    for (const known of list) {
      let entry: number = run > 0 ? ENTRY.predicted : from.u8();
      if (entry === ENTRY.run) [entry, run] = [ENTRY.predicted, from.uint()];
      if (run > 0) run--;
      if (entry === ENTRY.gone) {
        this.#remove(known.shown, news);
        continue;
      }
      list[kept++] = known;
      const parts = entry >= ENTRY.parts ? entry : 0;
      if (parts === 0) {
        known.stepX += (entry % 5) - 2;
        known.stepY += (Math.floor(entry / 5) % 5) - 2;
        known.stepZ += Math.floor(entry / 25) - 2;
      }
      if (parts & PART.x) known.stepX += from.int();
      if (parts & PART.y) known.stepY += from.int();
      if (parts & PART.z) known.stepZ += from.int();
      if (parts & PART.heading) known.heading = from.int();
      if (parts & PART.tilt) readTilt(from, known.shown.latest);
      if (parts & PART.fields) this.#readFields(from, known, news);
      known.x += known.stepX;
      known.y += known.stepY;
      known.z += known.stepZ;
      if (parts & PART.jump) known.stepX = known.stepY = known.stepZ = 0;
      this.#place(known, (parts & PART.jump) !== 0);
    }
    list.length = kept;
  }

  #readAppearance(from: Reader, earlier: Map<string, Known> | undefined, news: FrameNews): void {
    const kind = from.uint();
    const id = from.string();
    const known = earlier?.get(id) ?? this.#create(id, kind >> 1);
    known.x = from.int();
    known.y = from.int();
    known.z = from.int();
    known.heading = from.int();
    known.stepX = from.int();
    known.stepY = from.int();
    known.stepZ = from.int();
    if (kind & 1) readTilt(from, known.shown.latest);
    else known.shown.latest.pitch = known.shown.latest.roll = 0;
    this.#readFields(from, known, news);
    this.#place(known, news.space !== undefined);
    this.#list.push(known);
    if (!earlier?.delete(id)) this.#add(known.shown, news);
  }

  #place(known: Known, jump: boolean): void {
    const { latest } = known.shown;
    latest.x = known.x / STEPS_PER_METRE;
    latest.y = known.y / STEPS_PER_METRE;
    latest.z = known.z / STEPS_PER_METRE;
    latest.heading = radians(known.heading);
    this.#sample(known, jump);
  }

  #sample({ shown, track }: Known, jump: boolean): void {
    const { latest } = shown;
    track.add(this.#tick, latest, jump);
    if (this.interpolating) return;
    shown.x = latest.x;
    shown.y = latest.y;
    shown.z = latest.z;
    shown.heading = latest.heading;
    shown.pitch = latest.pitch;
    shown.roll = latest.roll;
  }
}

function radians(steps: number): number {
  return (steps * 2 * Math.PI) / STEPS_PER_TURN;
}

function readTilt(from: Reader, into: Attitude): void {
  into.pitch = radians(from.int());
  into.roll = radians(from.int());
}

function readSpace(from: Reader): SpaceDetails {
  const named = { name: from.string(), instanceId: from.string() || null, unit: from.f64(), viewRadius: from.f64() };
  const traits = from.u8();
  return { ...named, hasTerrain: (traits & TRAIT.terrain) !== 0, dimensions: traits & TRAIT.threeDimensions ? 3 : 2 };
}
