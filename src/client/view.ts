import { Reader } from "../base/bytes.ts";
import type { Attitude } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import { ANSWER_INDEX, readAnswer, type WireAnswer } from "../protocol/wire/answers.ts";
import { type Cursor, OWN_PART, PART, POSE_AGE, SECTION } from "../protocol/wire/constants.ts";
import { FieldValue } from "../protocol/wire/field-value.ts";
import { readFields } from "../protocol/wire/fields.ts";
import {
  ListedEntity,
  RESYNCED,
  readAppearance,
  readEntries,
  readReset,
  type SpaceDetails,
} from "../protocol/wire/list-entries.ts";
import { MOTION_CODEC } from "../protocol/wire/motion.ts";
import type { News } from "../protocol/wire/news.ts";
import { catchUp, extrapolate } from "../protocol/wire/playback/extrapolation.ts";
import { Track, type Velocity } from "../protocol/wire/playback/track.ts";
import type { Schema } from "../protocol/wire/welcome.ts";
import { isContainer, type Plain, sameValue } from "../schema/field.ts";
import { type Motion, NO_MOTION } from "../space/movement/motion.ts";
import type { Codecs, Decoders, TypeDecoder } from "./decoders.ts";
import type { Ground, TileNews } from "./ground.ts";
import type { GoneReason } from "./types.ts";

/** An entity that leaves a portal farther than this from where it was shown has teleported, and not walked out. */
const LONGEST_STRIDE_METRES = 4;

/** What the server has last said of the pushes, presses and predicted fields of the entity that the player moves. */
export interface MotionState extends Motion {
  readonly state: Plain;
  /** The types of the fields in `state`. */
  readonly fields: Codecs;
  /** The presses up to this command number have been applied, even if they are not yet confirmed. */
  readonly pressed: number;
}

export const NO_MOTION_STATE: MotionState = { ...NO_MOTION, state: {}, fields: [], pressed: 0 };

/** The object that a game holds. */
export interface ClientEntity extends Pose, Attitude, Velocity {
  readonly id: string;
  readonly type: string;
  readonly player: boolean;
  portal: string | null;
  readonly latest: Pose & Attitude;
  readonly state: Plain;
}

/** A state, with what decoding its fields needs. */
export interface FieldHolder {
  readonly shown: { readonly state: Plain };
  type: TypeDecoder;
  /** By index, its lists, maps and records, which are what patches apply to. */
  containers: FieldValue[];
  /** The fields that the page's game lacks. */
  readonly hidden: Plain;
}

/** Call it before reading whole values, since a deploy may have changed the numbers and the codecs of the fields. */
export function setType(holder: FieldHolder, type: TypeDecoder): void {
  if (holder.type !== type) [holder.type, holder.containers] = [type, []];
}

/** A listed entity, with what decoding needs. */
export class TrackedEntity extends ListedEntity implements FieldHolder {
  readonly shown: ClientEntity;
  type: TypeDecoder;
  containers: FieldValue[] = [];
  readonly hidden: Plain = {};
  readonly track = new Track();
  despawned = false;
  /** The tick of the last pose that a datagram has added to the track. It can be later than the last frame. */
  datagramTick = 0;

  constructor(shown: ClientEntity, type: TypeDecoder) {
    super();
    this.shown = shown;
    this.type = type;
  }
}

/** What one frame did. The client tells the game only once the whole frame is applied. */
export interface FrameChanges {
  readonly tick: number;
  ack?: { readonly number: number; readonly earlyMs: number };
  space?: SpaceDetails;
  /** The own entity was put where it is. */
  jumped?: boolean;
  /** The player has moved, and a later frame will say where to. */
  poseOmitted?: boolean;
  zones?: News;
  tiles?: TileNews;
  readonly appeared: ClientEntity[];
  readonly gone: [ClientEntity, GoneReason][];
  readonly changed: [ClientEntity, string[]][];
  readonly events: [name: string, payload: unknown, ...sender: string[]][];
  readonly answers: WireAnswer[];
  /** The watched section, still to be read. */
  watched?: Reader;
  readonly cursors: Cursor[];
}

/** Decodes state frames into entities. */
export class View {
  readonly entities: Map<string, ClientEntity>;
  /** Until the game asks for interpolation, an entity's pose is the latest one. */
  interpolating = false;
  /** Says whether a datagram has brought a pose that the present frame must not take back. */
  hasNewerPose: ((known: TrackedEntity) => boolean) | null = null;
  /** Of the own entity. */
  readonly velocity = { vx: 0, vy: 0, vz: 0 };
  /** How many ticks older than the last frame the own pose is, or a value of `POSE_AGE`. */
  poseAge = 0;
  motion = NO_MOTION_STATE;
  #decoders: Decoders;
  readonly #ground: Ground;
  readonly #own: TrackedEntity;
  #list: TrackedEntity[] = [];
  #tick = 0;
  #space: SpaceDetails | undefined;

  constructor(decoders: Decoders, id: string, type: number, entities: Map<string, ClientEntity>, ground: Ground) {
    this.entities = entities;
    this.#ground = ground;
    this.#decoders = decoders;
    this.#own = this.#create(id, type);
  }

  /** For a new connection. Its first frame lists every entity again. */
  use(decoders: Decoders, type: number): void {
    this.#decoders = decoders;
    setType(this.#own, decoders.types[type]!);
  }

  get schema(): Schema {
    return this.#decoders.schema;
  }

  get own(): ClientEntity {
    return this.#own.shown;
  }

  get listed(): readonly TrackedEntity[] {
    return this.#list;
  }

  /** That of the last frame. */
  get tick(): number {
    return this.#tick;
  }

  /** Takes a pose that has come before its frame. */
  place(known: TrackedEntity, pose: ListedEntity, tick: number, jump: boolean): void {
    pose.copyPose(known.shown.latest);
    known.datagramTick = tick;
    this.#sample(known, jump, tick);
  }

  interpolate(tick: number): void {
    this.interpolating = true;
    const { tickRate } = this.schema;
    this.#own.track.poseAt(tick, this.own);
    this.#own.track.velocityAt(tick, tickRate, this.own);
    for (const known of this.#list) {
      known.track.poseAt(tick, known.shown);
      known.track.velocityAt(tick, tickRate, known.shown);
      if (known.datagramTick <= this.#tick) extrapolate(known, this.#tick, tick, tickRate, known.shown);
    }
  }

  apply(bytes: Uint8Array): FrameChanges {
    const from = new Reader(bytes);
    const sections = from.u8();
    const reset = sections & SECTION.reset;
    const lastTick = this.#tick;
    this.#tick = from.uint() + (reset ? 0 : lastTick);
    const news: FrameChanges = {
      tick: this.#tick,
      appeared: [],
      gone: [],
      changed: [],
      events: [],
      answers: [],
      cursors: [],
    };
    if (reset) {
      const space = readReset(from);
      for (const known of this.#list) this.#advance(known, lastTick, this.#tick - lastTick);
      if (!sameValue(space, this.#space)) news.space = space;
      this.#space = space;
      if (news.space) this.#own.track.clear();
    }
    if (sections & SECTION.ack) news.ack = { number: from.uint(), earlyMs: from.int() };
    if (sections & SECTION.pose) this.#readOwnPose(from, news);
    if (sections & SECTION.fields) this.#readFields(from, this.#own, news);
    if (!this.entities.has(this.own.id)) this.#add(this.own, news);

    this.#readList(from, sections, lastTick, news);

    const events = sections & SECTION.events ? from.uint() : 0;
    for (let i = 0; i < events; i++) this.#readEvent(from, news);
    for (let count = sections & SECTION.events ? from.uint() : 0; count > 0; count--)
      news.cursors.push([from.uint(), from.uint()]);
    if (sections & SECTION.news) news.zones = this.#readNews(from);
    if (news.space || news.zones?.first || sections & SECTION.terrain) {
      news.tiles = { gone: [], appeared: [] };
      if (news.space || news.zones?.first) this.#ground.clear(news.tiles);
      if (sections & SECTION.terrain) this.#ground.read(from, news.tiles);
    }
    if (!from.done) news.watched = from;
    return news;
  }

  #readNews(from: Reader): News {
    const news: News = JSON.parse(from.string());
    const features: Plain = news.features ?? {};
    for (const { name, show } of this.#decoders.features) {
      if (!show) delete features[name];
      else if (name in features) features[name] = show(features[name]);
    }
    return news;
  }

  #readEvent(from: Reader, { events, answers }: FrameChanges): void {
    const [ownEvents, index] = [this.#own.type.events, from.uint()];
    if (index === ownEvents.length + ANSWER_INDEX) {
      answers.push(readAnswer(from));
      return;
    }
    const own = ownEvents[index];
    const sender = own ? [] : [from.string()];
    const { name, codec, show } = own ?? this.#decoders.types[from.uint()]!.events[from.uint()]!;
    const payload = codec.read(from);
    if (show) events.push([name, show(payload), ...sender]);
  }

  #create(id: string, type: number): TrackedEntity {
    const { name, player } = this.#decoders.types[type]!;
    const pose = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };
    return new TrackedEntity(
      { id, type: name, player, portal: null, ...pose, vx: 0, vy: 0, vz: 0, latest: pose, state: {} },
      this.#decoders.types[type]!,
    );
  }

  #add(shown: ClientEntity, news: FrameChanges): void {
    Object.assign(shown, shown.latest);
    this.entities.set(shown.id, shown);
    news.appeared.push(shown);
  }

  #remove({ shown, despawned }: TrackedEntity, news: FrameChanges): void {
    if (this.entities.delete(shown.id)) news.gone.push([shown, despawned ? "despawned" : "out_of_view"]);
  }

  #readOwnPose(from: Reader, news: FrameChanges): void {
    const { latest } = this.own;
    const parts = from.u8();
    news.poseOmitted = parts === 0;
    if (news.poseOmitted) return;
    if (parts & PART.x) latest.x = from.f64();
    if (parts & PART.y) latest.y = from.f64();
    if (parts & PART.z) latest.z = from.f64();
    if (parts & PART.heading) latest.heading = from.f32();
    if (parts & PART.tilt) [latest.pitch, latest.roll] = [from.f32(), from.f32()];
    if (parts & OWN_PART.velocity) Object.assign(this.velocity, { vx: from.f32(), vy: from.f32(), vz: from.f32() });
    if (parts & OWN_PART.age) this.poseAge = from.u8();
    if (this.poseAge === POSE_AGE.motion) [this.motion, this.poseAge] = [this.#readMotion(from.blob()), from.u8()];
    news.jumped = (parts & PART.jump) !== 0;
    this.#sample(this.#own, news.jumped);
  }

  #readMotion(bytes: Uint8Array): MotionState {
    const from = new Reader(bytes);
    if (from.done) return NO_MOTION_STATE;
    const [type, motion, state] = [this.#decoders.types[from.uint()]!, MOTION_CODEC.read(from), {}];
    // A built-in movement may need a field that the page's game lacks.
    applyFields(from, { shown: { state }, type, containers: [], hidden: state });
    return { ...motion, state, fields: type.fields.filter(({ name }) => name in state) };
  }

  #readFields(from: Reader, known: TrackedEntity, news: FrameChanges): void {
    const { shown } = known;
    const names = applyFields(from, known);
    if (names.length > 0 && this.entities.has(shown.id)) news.changed.push([shown, names]);
  }

  #readList(from: Reader, sections: number, lastTick: number, news: FrameChanges): void {
    // An entity that is listed again, after a reset or through another portal, keeps its object.
    const dropped = new Map<string, TrackedEntity>();
    const gone = (known: TrackedEntity, despawned: boolean): void => {
      known.despawned = despawned;
      dropped.set(known.shown.id, known);
    };
    for (const known of sections & SECTION.reset ? this.#list.splice(0) : []) gone(known, false);
    readEntries(from, this.#list, {
      removed: gone,
      advance: (known, spanTicks) => this.#advance(known, lastTick, spanTicks),
      updated: (known, parts) => {
        if (parts & PART.fields) this.#readFields(from, known, news);
        if (this.hasNewerPose?.(known)) return;
        known.copyPose(known.shown.latest);
        if (parts & RESYNCED) known.track.amend(this.#tick, known.shown.latest);
        this.#sample(known, (parts & PART.jump) !== 0);
      },
    });
    for (let count = sections & SECTION.appear ? from.uint() : 0; count > 0; count--) this.#appear(from, dropped, news);
    for (const known of dropped.values()) this.#remove(known, news);
  }

  #advance(known: TrackedEntity, lastTick: number, spanTicks: number): void {
    // A track takes its samples in order, and a datagram may already have added a later one.
    if (known.datagramTick > lastTick) known.advance(this.#tick - lastTick);
    else catchUp(known, known.track, lastTick, this.#tick, spanTicks);
  }

  #appear(from: Reader, dropped: Map<string, TrackedEntity>, news: FrameChanges): void {
    let switched = false;
    const known = readAppearance(from, (id, type, portal) => {
      const found = dropped.get(id) ?? this.#create(id, type);
      setType(found, this.#decoders.types[type]!);
      switched = found.shown.portal !== portal;
      found.shown.portal = portal;
      return found;
    });
    const { shown, track } = known;
    const { x, y } = shown.latest;
    this.#readFields(from, known, news);
    known.copyPose(shown.latest);
    known.datagramTick = 0;
    if (news.space) track.clear();
    this.#sample(known, switched && Math.hypot(shown.latest.x - x, shown.latest.y - y) > LONGEST_STRIDE_METRES);
    this.#list.push(known);
    if (!dropped.delete(shown.id) && !known.type.isHidden) this.#add(shown, news);
  }

  #sample({ shown, track }: TrackedEntity, jump: boolean, tick: number = this.#tick): void {
    const { latest } = shown;
    track.add(tick, latest, jump);
    if (this.interpolating) return;
    shown.x = latest.x;
    shown.y = latest.y;
    shown.z = latest.z;
    shown.heading = latest.heading;
    shown.pitch = latest.pitch;
    shown.roll = latest.roll;
  }
}

/** Reads a run of fields into a state, and gives the names of those that have changed. */
export function applyFields(from: Reader, { shown, type, containers, hidden }: FieldHolder): string[] {
  const names: string[] = [];
  readFields(from, (index, bytes) => {
    const { name, codec, show } = type.fields[index]!;
    const state = show ? shown.state : hidden;
    if (isContainer(codec)) {
      const known = containers[index];
      if (known?.equals(bytes)) return;
      // After a deploy, the state still has the value that the old codec read.
      const before = known ? undefined : state[name];
      // A copy, or one field would keep a whole frame in memory.
      const copy = new Uint8Array(bytes);
      if (known) known.update(copy);
      else containers[index] = new FieldValue(codec, copy);
      containers[index]!.exposeIn(state, name, show);
      if (before !== undefined && sameValue(before, state[name])) return;
    } else {
      const read = codec.read(new Reader(bytes));
      const value = show ? show(read) : read;
      if (value === state[name]) return;
      state[name] = value;
    }
    if (show) names.push(name);
  });
  return names;
}
