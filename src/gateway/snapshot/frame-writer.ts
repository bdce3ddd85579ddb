import type { Writer } from "../../base/bytes.ts";
import { ReplicatedFields } from "../../feed/replicated-fields.ts";
import { FLAG, POSE_SIZE } from "../../feed/table.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Vector } from "../../geometry/rotation.ts";
import { KEY_TICKS, OWN_PART, PART, POSE_AGE, SECTION, TRAIT } from "../../protocol/wire/constants.ts";
import { type FieldBytes, writeFields } from "../../protocol/wire/fields.ts";
import type { News } from "../../protocol/wire/news.ts";
import type { Space } from "../../space/space.ts";
import { InterestSet, type ViewLimits } from "../interest/interest-set.ts";
import type { TerrainStream } from "../streaming/terrain.ts";
import type { WatchList } from "../watching/watch-list.ts";
import { ACTION } from "./entries.ts";
import { EventWriter } from "./event-writer.ts";
import { LIST_CHANGED, ListWriter } from "./list-writer.ts";
import { OwnMotion } from "./own-motion.ts";
import type { Round } from "./round.ts";

const WHOLE_POSE = PART.x | PART.y | PART.z | PART.heading | PART.tilt;
/** A viewer runs a routine interest query once in this many rounds, and half as often under overload. */
const QUERY_ROUNDS = KEY_TICKS;
/**
 * A client that extrapolates is queried at key ticks, when it gets a frame anyway. A viewer that lists this many
 * entities gets a frame on most ticks, so its queries stay spread out, and a crowd does not query all in one round.
 */
const CROWDED_LIST = 128;
const NO_ROWS: readonly number[] = [];

/** Writes one viewer's state frames, as `docs/protocol.md` specifies them. A viewer is a player or a spectator. */
export class FrameWriter {
  readonly interestSet: InterestSet;
  readonly events = new EventWriter();
  readonly motion = new OwnMotion();
  /** The client has had no frame yet, or has missed one, so the next frame must list everything again. */
  needsReset = true;
  /** The client has asked to be sent only the frames that it cannot predict, and those of key ticks. */
  extrapolates = false;
  news: News | null = null;
  terrain: TerrainStream | null = null;
  /** Null until the player has a watch. */
  watches: WatchList | null = null;
  readonly #list: ListWriter;
  readonly #queryPhase: number;
  #space: Space | null = null;
  #limits: ViewLimits | null = null;
  #isFirstFrame = true;
  /** The player has a new mirror, which may be in a new space. */
  #hasNewMirror = false;
  #hasNewSpace = false;
  #ticksSinceFrame = 0;

  // What waits for the next frame.
  #ack: { readonly number: number; readonly earlyMs: number } | null = null;
  #notices: string[] | null = null;
  #noticeBytes = 0;
  #velocity: Vector | null = null;

  // The player's own entity, as the client has it or is about to.
  readonly #fields: ReplicatedFields | null;
  /** The `PART` bits of the pose that have changed since the pose was last sent. */
  #unsentParts = 0;
  #poseAge = 0;
  #isRiding = false;
  /** The client predicts that its player is moving, so even an empty frame tells it something: that a wall is in the way. */
  #expectsMovement = false;

  /** `player` is null for a spectator. Viewers with consecutive values of `queryPhase` query in different rounds. */
  constructor(player: { readonly id: string; readonly type: EntityType } | null, queryPhase: number) {
    this.#fields = player && new ReplicatedFields(player.type);
    this.#queryPhase = queryPhase;
    this.interestSet = new InterestSet(player && { ...player, fields: this.#fields! });
    this.#list = new ListWriter(this.interestSet);
  }

  /** The size of the events and notices that wait for the next frame. */
  get eventBytes(): number {
    return this.events.bytes + this.#noticeBytes;
  }

  /** Call it whenever the player has a new mirror, and once for a spectator. */
  setSpace(space: Space, limits: ViewLimits = space): void {
    this.#hasNewMirror = true;
    this.#hasNewSpace ||= space.name !== this.#space?.name;
    this.#space = space;
    this.#limits = limits;
  }

  setMotion(velocity: Vector | null, isRiding: boolean, expectsMovement: boolean): void {
    if (velocity) this.#velocity = velocity;
    this.#isRiding = isRiding;
    this.#expectsMovement = expectsMovement;
  }

  /** Takes whole values or patches of the player's own fields. */
  setFields(fields: Readonly<FieldBytes>): void {
    fields.forEach((bytes, index) => {
      if (bytes) this.#fields!.update(index, bytes);
    });
  }

  /** For a client that extrapolates, the ack waits for the next frame that is sent for another reason, or a key tick. */
  acknowledge(number: number, earlyMs: number): void {
    this.#ack = { number, earlyMs };
  }

  /** Sends an old ack again, unless a newer ack is waiting. */
  repeatAck(number: number): void {
    this.#ack ??= { number, earlyMs: 0 };
  }

  addNotice(json: string): void {
    this.#notices ??= [];
    this.#notices.push(json);
    this.#noticeBytes += json.length;
  }

  /** Whether this round is the viewer's turn for a routine interest query. */
  isTurn({ number, overload, isKey }: Round): boolean {
    const phase = (number + this.#queryPhase) % (overload > 0 ? 2 * QUERY_ROUNDS : QUERY_ROUNDS);
    const atKeyTicks = this.extrapolates && this.interestSet.rows.length < CROWDED_LIST;
    return atKeyTicks ? isKey && phase < QUERY_ROUNDS : phase === 0;
  }

  /**
   * Appends this round's frame, unless the frame would say nothing that the client cannot work out. `own` is the
   * player's table row. It is negative for a spectator, and for a player that is between two spaces.
   */
  write(out: Writer, round: Round, own: number, isTurn: boolean): void {
    const { interestSet } = this;
    this.#ticksSinceFrame += round.elapsed;
    if (own >= 0) this.#unsentParts |= round.changedParts[own]!;
    const reset = this.needsReset || this.#hasNewSpace || round.elapsed < 0;
    // The subject of a notice may be going out of view in this very frame, or coming into view.
    const sawSubjects = this.#subjectsInView(round);
    const isPredictable = sawSubjects.length === 0 && this.#isOwnStatePredictable(round, own);
    let mark = isPredictable ? interestSet.update(round, own, false, isTurn) : 0;
    if (isPredictable && mark === 0 && this.#list.skipRound(round)) return;

    const start = out.length;
    out.u8(0);
    out.uint(reset ? round.tick : this.#ticksSinceFrame);
    let sections = reset ? this.#writeReset(out, round) : 0;
    if (this.#ack) {
      sections |= SECTION.ack;
      out.uint(this.#ack.number);
      out.int(this.#ack.earlyMs);
    }
    if (isPredictable && this.#unsentParts !== 0) {
      // The frame is only for the list. No parts say that the player has moved as predicted.
      sections |= SECTION.pose;
      out.u8(0);
    } else if (own >= 0) sections |= this.#writeOwnPose(out, round, own, reset || this.#hasNewMirror);
    const changedFields = this.#fields?.changes;
    if (changedFields) {
      sections |= SECTION.fields;
      writeFields(out, changedFields);
      this.watches?.noteOwnChanges(changedFields);
      this.#fields!.changes = null;
    }

    const mayChangeView = changedFields ? interestSet.visibility.noteOwnChanges(changedFields) : false;
    if (!isPredictable) mark = interestSet.update(round, own, reset || mayChangeView, isTurn);
    // After a missed frame the client is already showing these entities, and any that were left for later would blink.
    const listAll = this.needsReset && !this.#isFirstFrame && own >= 0;
    sections |= this.#list.write(out, round, mark, own < 0 || round.changedParts[own] === 0, listAll);

    if (this.events.hasUnsent) {
      sections |= SECTION.events;
      this.events.write(out);
    }
    this.#addPublicNotices(round, sawSubjects, mark === 0 ? NO_ROWS : this.#subjectsInView(round));
    const vehicle = own >= 0 ? this.motion.vehicleNews(this.#space!, round.table, interestSet.rows) : undefined;
    if (vehicle !== undefined) this.news = { ...this.news, vehicle };
    if (this.news || this.#notices) sections |= this.#writeNews(out);
    if (this.terrain?.hasPending && this.terrain.write(out, round)) sections |= SECTION.terrain;
    const hasWatched = this.watches?.write(out, this.#isFirstFrame);

    out.buffer[start] = sections & ~LIST_CHANGED;
    if (sections === 0 && !hasWatched && !this.#expectsMovement) out.length = start;
    else this.#ticksSinceFrame = 0;
    this.#noticeBytes = 0;
    this.needsReset = this.#hasNewMirror = this.#hasNewSpace = this.#isFirstFrame = false;
    this.news = this.#ack = this.#notices = null;
  }

  /** Whether a client that extrapolates can do without everything in this round's frame except the list. */
  #isOwnStatePredictable(round: Round, own: number): boolean {
    if (!this.extrapolates || round.isKey || own < 0 || this.events.hasUnsent || this.watches?.hasUnsent) return false;
    const isUncertain = this.#poseAge !== 0 || round.poseAges[own] !== 0 || this.#isRiding;
    const hasChanged = round.table.flags[own] !== 0 || round.entries.actions[own]! >= ACTION.remove;
    const waiting = this.#fields!.changes ?? this.news ?? this.#notices ?? this.#velocity ?? this.motion.unsent;
    return !(isUncertain || hasChanged || waiting || this.needsReset || this.#hasNewMirror || this.terrain?.hasPending);
  }

  #writeReset(out: Writer, { tickRate }: Round): number {
    const { name, template, key, grid, baseTerrain, dimensions, depth } = this.#space!;
    const limits = this.#limits!;
    out.string(template);
    // An instance's key may come from a server field, so the client gets only the instance's serial.
    out.string(key === null ? "" : name.slice(name.lastIndexOf("#") + 1));
    out.f64(grid.unit);
    out.f64(limits.viewRadius);
    out.u8((baseTerrain ? TRAIT.terrain : 0) | (dimensions === 3 ? TRAIT.threeDimensions : 0));
    this.interestSet.reset(limits, depth);
    this.#list.reset(limits.viewBytesPerSecond, tickRate);
    return SECTION.reset;
  }

  #writeOwnPose(out: Writer, { table, poseAges }: Round, own: number, whole: boolean): number {
    const { unsent: motion, isDriving } = this.motion;
    const ticks = poseAges[own]! < POSE_AGE.motion ? poseAges[own]! : POSE_AGE.guess;
    const age = this.#isRiding && !isDriving ? POSE_AGE.riding : ticks;
    let parts = this.#unsentParts;
    if (whole) parts |= WHOLE_POSE;
    if (whole || motion || age !== this.#poseAge) parts |= OWN_PART.age;
    if (this.#hasNewSpace) parts |= PART.jump;
    if (this.#velocity) parts |= OWN_PART.velocity;
    if (whole) this.setFields(table.mirrors[own]!.fields.whole());
    else if (table.flags[own]! & FLAG.fields) this.setFields(table.mirrors[own]!.fields.changes!);
    if (parts === 0) return 0;
    out.u8(parts);
    for (let axis = 0; axis < 3; axis++) if (parts & (PART.x << axis)) out.f64(table.poses[own * POSE_SIZE + axis]!);
    if (parts & PART.heading) out.f32(table.poses[own * POSE_SIZE + 3]!);
    if (parts & PART.tilt) {
      out.f32(table.mirrors[own]!.pitch);
      out.f32(table.mirrors[own]!.roll);
    }
    if (this.#velocity) for (const component of this.#velocity) out.f32(component);
    if (motion) {
      out.u8(POSE_AGE.motion);
      out.blob(motion);
    }
    if (parts & OWN_PART.age) out.u8(age);
    this.#unsentParts = 0;
    this.#velocity = this.motion.unsent = null;
    this.#poseAge = age;
    return SECTION.pose;
  }

  /** The listed rows that are the subject of a notice in this round. */
  #subjectsInView({ notices, hasNotice }: Round): readonly number[] {
    if (notices.length === 0 || !this.#fields) return NO_ROWS;
    return this.interestSet.rows.filter((row) => hasNotice[row] === 1);
  }

  #addPublicNotices({ notices }: Round, before: readonly number[], after: readonly number[]): void {
    if (before.length + after.length === 0) return;
    for (const { row, json } of notices) if (before.includes(row) || after.includes(row)) this.addNotice(json);
  }

  /** Notices are already JSON, and are copied as they are. */
  #writeNews(out: Writer): number {
    const news = JSON.stringify(this.news ?? {});
    const rest = news === "{}" ? "}" : `,${news.slice(1)}`;
    out.string(this.#notices ? `{"notices":[${this.#notices.join(",")}]${rest}` : news);
    return SECTION.news;
  }
}
