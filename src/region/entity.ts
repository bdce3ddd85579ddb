import { Writer } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import { UNRESTRICTED, type VoiceRestrictions } from "../feed/ops.ts";
import type { FeedEntry } from "../feed/publisher.ts";
import type { Rules } from "../game/rules.ts";
import { isMuted } from "../game/voice.ts";
import type { Point } from "../geometry/shapes.ts";
import type { EntityRecord, Whereabouts } from "../protocol/rows/entities.ts";
import type { WatchRecord } from "../protocol/rows/watches.ts";
import { encodeWhole } from "../protocol/wire/field-value.ts";
import type { FieldBytes } from "../protocol/wire/fields.ts";
import { type Plain, sameValue } from "../schema/field.ts";
import type { Patch } from "../schema/patch.ts";
import { writePatch } from "../schema/patch-codec.ts";
import type { StateChange } from "../shard/entity.ts";
import { DIRTY, ShardEntity } from "../shard/entity.ts";
import type { Location } from "../space/atlas.ts";
import { isIdle, type Motion, NO_MOTION } from "../space/movement/motion.ts";
import type { Body } from "../space/movement/movement.ts";
import { copyBody } from "../space/movement/movement.ts";
import type { Area } from "../space/zones/area.ts";
import type { ShapeTracker } from "../space/zones/tracker.ts";
import type { ZoneSnapshot } from "../space/zones/zone-set.ts";
import { MutableBody } from "./body.ts";
import { MotionReports } from "./movement/motion-reports.ts";
import { PlayerState } from "./player.ts";

const scratch = new Writer();

/** An entity that has a position. Its input and whereabouts are replaced and never changed, so a record can share them. */
export class RegionEntity extends ShardEntity {
  readonly player: PlayerState | null;
  /**
   * The last tick whose movement step it has taken. A field that begins as undefined would make V8 allocate a new number
   * at every step, since a tick is too large for a small integer.
   */
  tick = 0;
  /** How far that step took it. */
  stepX = 0;
  stepY = 0;
  stepZ = 0;
  /** Where it goes at the end of this tick. */
  destination: Location | null = null;
  /** It should have left, but its next region cannot take it yet. */
  waiting = false;
  /** The zones that its memberships agree with, and the tracker of its way through those that matter to it. */
  zoneSnapshot: ZoneSnapshot | null = null;
  tracker: ShapeTracker<Area> | null = null;
  /** Its entry in the feed. */
  entry: FeedEntry | null = null;
  /** For a player, the watches that its gateway was last sent. */
  sentWatches: readonly WatchRecord[] | undefined;
  readonly motionReports: MotionReports | null;
  /** Counts the changes to its motion and its predicted fields. */
  motionVersion = 0;
  /** Its `voiceRestrictions` may have changed since it was last published. */
  hasUnpublishedVoice = false;

  readonly #body = new MutableBody();
  #space: string;
  #input: Plain;
  #motion: Motion | null;
  #where: Whereabouts;
  #savedAt: Point | null = null;
  /** By the index of a public or private field, its patches since it was last published. */
  #unpublished: Map<number, Patch[]> | null = null;
  readonly #fieldBytes: FieldBytes = [];

  constructor(rules: Rules, record: EntityRecord, jumped = false) {
    super(rules, record);
    const [x = 0, y = 0, z = 0, heading = 0, vx = 0, vy = 0, vz = 0, pitch = 0, roll = 0] = record.body;
    copyBody(this.#body, { x, y, z, heading, pitch, roll, vx, vy, vz });
    this.#space = record.space;
    this.#input = this.type.input.check(record.input, true);
    this.#motion = record.motion ?? null;
    this.motionReports = record.player && new MotionReports(this);
    this.#where = record.whereabouts;
    this.player = record.player && new PlayerState(record.player, (bits) => this.mark(bits));
    this.tick = record.tick;
    if (jumped) this.mark(DIRTY.jump);
  }

  override get stored(): boolean {
    return this.#where.origin?.kept ?? this.type.stored;
  }

  get body(): Readonly<Body> {
    return this.#body;
  }

  get space(): string {
    return this.#space;
  }

  /** The intent that its movement follows. */
  get input(): Plain {
    return this.#input;
  }

  /** Null unless a push or a press is under way. */
  get motion(): Motion | null {
    return this.#motion;
  }

  get where(): Whereabouts {
    return this.#where;
  }

  /** The position in its own row, if this region has written that. */
  get savedAt(): Point | null {
    return this.#savedAt;
  }

  get hasUnpublishedFields(): boolean {
    return this.#unpublished !== null && this.#unpublished.size > 0;
  }

  setInput(input: Plain): void {
    this.#input = input;
    this.mark(DIRTY.progress);
  }

  /** As `setInput`, except that an entity at rest which is given the same input again has nothing to store. */
  steer(input: Plain): void {
    if (this.isDirty(DIRTY.progress) || !sameValue(this.#input, input)) this.setInput(input);
  }

  setMotion(motion: Motion): void {
    this.#motion = isIdle(motion) ? null : motion;
    this.motionVersion++;
    this.mark(DIRTY.progress);
  }

  /** Holds a button down for one step: the next that has no earlier press of that button to take. */
  press(button: string): void {
    const { pushes, presses } = this.#motion ?? NO_MOTION;
    const isFull = presses.length >= LIMITS.pressesPerEntity;
    this.setMotion({ pushes, presses: isFull ? presses : [...presses, button] });
  }

  update(changes: Partial<Whereabouts>): void {
    this.#where = { ...this.#where, ...changes };
    this.mark(DIRTY.row);
  }

  /** This alone is not worth a write, or each change to a zone would rewrite every entity of its space. */
  noteZonesAsOf(zonesAsOfMs: number): void {
    this.#where = { ...this.#where, zonesAsOfMs };
  }

  setBody(changes: Partial<Body>): void {
    Object.assign(this.#body, changes);
    this.mark(DIRTY.pose | DIRTY.progress);
  }

  /** Puts it somewhere without passing through the ground between. */
  jumpTo({ space, x, y, z, heading, pitch = 0, roll = 0, velocity: [vx, vy, vz] = [0, 0, 0] }: Location): void {
    this.setBody({ x, y, z, heading, pitch, roll, vx, vy, vz });
    this.#space = space;
    this.stepX = this.stepY = this.stepZ = 0;
    this.mark(DIRTY.jump | DIRTY.row);
  }

  /** Takes the result of a movement step, which is worked out on a copy of its body. */
  stepTo(next: Readonly<Body>): void {
    const body = this.#body;
    this.stepX = next.x - body.x;
    this.stepY = next.y - body.y;
    this.stepZ = next.z - body.z;
    const turned = next.heading !== body.heading || next.pitch !== body.pitch || next.roll !== body.roll;
    if (turned || this.stepX !== 0 || this.stepY !== 0 || this.stepZ !== 0) this.mark(DIRTY.pose | DIRTY.progress);
    copyBody(body, next);
  }

  /** Takes a step's changes to the predicted fields. The progress row can carry those, so they need no row of their own. */
  stepState(changes: readonly StateChange[]): void {
    const neededRow = this.isDirty(DIRTY.row);
    this.changeState(changes);
    if (!neededRow) this.clean(DIRTY.row);
    this.mark(DIRTY.progress);
  }

  override changeState(changes: readonly StateChange[]): void {
    const { voice } = this.behaviour;
    super.changeState(changes);
    for (const { index, patch } of changes) {
      if (index >= this.type.ownCount) continue;
      if (this.type.predicted.some((field) => field.index === index)) this.motionVersion++;
      const { name } = this.type.fields[index]!;
      if (name === voice?.muted || name === voice?.blocked) this.hasUnpublishedVoice = true;
      this.#fieldBytes[index] = undefined;
      this.#unpublished ??= new Map();
      if (!this.#unpublished.get(index)?.push(patch)) this.#unpublished.set(index, [patch]);
    }
  }

  override saved(): void {
    super.saved();
    this.#savedAt = { x: this.#body.x, y: this.#body.y };
  }

  /** Called when observers have been told of its changes. */
  published(): void {
    this.clean(DIRTY.pose | DIRTY.jump);
    this.#unpublished = null;
    this.hasUnpublishedVoice = false;
  }

  /** The whole values of the fields numbered from `start` up to `end`. */
  wholeFields(start: number, end: number): FieldBytes {
    const fields: FieldBytes = [];
    for (let index = start; index < end; index++) fields[index] = this.#wholeField(index);
    return fields;
  }

  /** The changes to those fields that have yet to be published. A patch must be sent only once, so this forgets them. */
  takeChangedFields(start: number, end: number): FieldBytes | null {
    let fields: FieldBytes | null = null;
    for (const [index, patches] of this.#unpublished ?? []) {
      if (index < start || index >= end) continue;
      this.#unpublished!.delete(index);
      const isWhole = patches.some((patch) => "set" in patch);
      if (!isWhole) for (const patch of patches) writePatch(scratch, this.type.fields[index]!.codec, patch);
      fields ??= [];
      fields[index] = isWhole ? this.#wholeField(index) : scratch.take();
    }
    return fields;
  }

  #wholeField(index: number): Uint8Array {
    const { name, codec } = this.type.fields[index]!;
    this.#fieldBytes[index] ??= encodeWhole(codec, this.state[name]);
    return this.#fieldBytes[index];
  }

  publicFields(): FieldBytes {
    return this.wholeFields(0, this.type.publicCount);
  }

  voiceRestrictions(): VoiceRestrictions {
    const { voice } = this.behaviour;
    if (!voice) return UNRESTRICTED;
    const muted = isMuted(voice, this);
    const refs = voice.blocked === undefined ? [] : (this.state[voice.blocked] as readonly (string | null)[]);
    return muted || refs.length > 0 ? { muted, blocked: refs.filter((id) => id !== null) } : UNRESTRICTED;
  }

  override record(): EntityRecord {
    const { space, tick, input, where: whereabouts } = this;
    const { x, y, z, heading, vx, vy, vz, pitch, roll } = this.#body;
    const body = [x, y, z, heading, vx, vy, vz, pitch, roll];
    return Object.assign(super.record(), {
      space,
      body,
      tick,
      input,
      ...(this.#motion && { motion: this.#motion }),
      player: this.player?.record() ?? null,
      whereabouts,
    });
  }
}
