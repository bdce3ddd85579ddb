import { enlarged } from "../../base/arrays.ts";
import type { Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import { POSE_SIZE } from "../../feed/table.ts";
import type { Socket } from "../../ports/host.ts";
import { KEY_TICKS, PART, SECTION } from "../../protocol/wire/constants.ts";
import { COURSE_SIZE, writeCoordinate } from "../../protocol/wire/course.ts";
import { InterestSets, STIRRED } from "../interest/interest-sets.ts";
import type { Channel } from "../udp/datagrams.ts";
import { NEWS } from "./entries.ts";
import type { Round } from "./round.ts";

/** A viewer looks round on every fourth round, or eighth under strain. Each has a turn of its own. */
const TURNS = KEY_TICKS;
/** One that reckons looks at key ticks instead, unless it lists this many: it has news on most ticks, and a crowd's looks would fill one. */
const CROWDED = 128;
/** What is sent of a player's surroundings reaches far enough for it to be followed only this closely. */
const STRIDE_METRES = 3;

/** For each viewer: its player's row while it is quiet and else -1, the ticks since its last frame, three flags, */
const [QUIET, TICKS, INSISTS, BLOCKED, RECKONS] = [0, 1, 2, 3, 4];
/** and the parts of its pose that have changed in rounds that passed it over. */
const [PARTS, STATE_SIZE] = [5, 6];
/** Its course, where its player was last followed to, and the two numbers of the ack that it is owed. Without one, the first is -1. */
const [FOLLOWED, ACK, PLACES_SIZE] = [COURSE_SIZE, COURSE_SIZE + 2, COURSE_SIZE + 4];

export interface Viewing {
  /** Appends its frame for this round, if it has one. */
  frame(out: Writer, round: Round, steadyMs: number): void;
}

/**
 * Those who are sent frames, each by a number. Most frames hold only a pose, a list and perhaps an ack, and all that these need lies in
 * arrays here. A viewer that is owed no more is *quiet*, and its connection is not visited until something disturbs it.
 */
export class Viewers {
  readonly sights = new InterestSets();
  /** The last one that each has offered. */
  readonly channels: (Channel | null)[] = [];
  readonly #sockets: (Socket | null)[] = [];
  readonly #owners: (Viewing | null)[] = [];
  readonly #free: number[] = [];
  #states = new Int32Array(0);
  #places = new Float64Array(0);
  /** Where each one's frame of this round ends. */
  #ends = new Int32Array(0);

  /** `self` gives the viewer, as a rule of visibility gets it. */
  open(owner: Viewing, socket: Socket | null, self: () => unknown): number {
    const viewer = this.#free.pop() ?? this.#owners.length;
    this.#owners[viewer] = owner;
    this.#sockets[viewer] = socket;
    this.channels[viewer] = null;
    this.#states = enlarged(this.#states, (viewer + 1) * STATE_SIZE);
    this.#states.set([-1, 0, 0, 0, 0, 0], viewer * STATE_SIZE);
    this.#places = enlarged(this.#places, (viewer + 1) * PLACES_SIZE);
    this.#ends = enlarged(this.#ends, viewer + 1).fill(0, viewer, viewer + 1);
    this.#places[viewer * PLACES_SIZE + ACK] = -1;
    this.sights.open(viewer, self);
    this.refollow(viewer);
    return viewer;
  }

  /** Its socket has gone. */
  cutOff(viewer: number): void {
    this.disturb(viewer);
    this.#sockets[viewer] = this.channels[viewer] = null;
  }

  close(viewer: number): void {
    this.cutOff(viewer);
    this.sights.close(viewer);
    this.#owners[viewer] = null;
    this.#free.push(viewer);
  }

  /** With `insists`, even a frame that says nothing is sent. */
  quieten(viewer: number, own: number, insists: boolean): void {
    this.#states[viewer * STATE_SIZE + QUIET] = own;
    this.#states[viewer * STATE_SIZE + INSISTS] = +insists;
  }

  disturb(viewer: number): void {
    this.#states[viewer * STATE_SIZE + QUIET] = -1;
  }

  /** One that reckons gets no frame that it can foresee, except at key ticks. */
  setReckons(viewer: number, reckons: boolean): void {
    this.#states[viewer * STATE_SIZE + RECKONS] = +reckons;
  }

  /** One that reckons gets it with its next frame. A command that changes anything brings that at once. */
  acknowledge(viewer: number, number: number, earlyMs: number): void {
    this.#places[viewer * PLACES_SIZE + ACK] = number;
    this.#places[viewer * PLACES_SIZE + ACK + 1] = earlyMs;
  }

  /** Repeats an acknowledgement, unless there is a new one to send. */
  reassure(viewer: number, number: number): void {
    if (this.#places[viewer * PLACES_SIZE + ACK]! < 0) this.acknowledge(viewer, number, 0);
  }

  /** Its player has been followed to here, and need not be again until it has gone some way, or `refollow` is called. */
  followed(viewer: number, x: number, y: number): void {
    this.#places[viewer * PLACES_SIZE + FOLLOWED] = x;
    this.#places[viewer * PLACES_SIZE + FOLLOWED + 1] = y;
  }

  refollow(viewer: number): void {
    this.followed(viewer, Infinity, Infinity);
  }

  refollowAll(): void {
    for (let viewer = 0; viewer < this.#owners.length; viewer++) this.refollow(viewer);
  }

  hasTurn({ number, strain, isKey }: Round, viewer: number): boolean {
    const turns = strain > 0 ? 2 * TURNS : TURNS;
    const turn = (number + viewer) % turns;
    const keyed = this.#states[viewer * STATE_SIZE + RECKONS] === 1 && this.sights.lists.count(viewer) < CROWDED;
    return keyed ? isKey && turn < TURNS : turn === 0;
  }

  /** Whether too much is waiting to leave. Its socket is asked again only if that was so after the last frame. */
  isBlocked(viewer: number): boolean {
    return this.#states[viewer * STATE_SIZE + BLOCKED] === 1 && this.#checkSocket(viewer);
  }

  /** Appends the frames of a round. */
  write(out: Writer, round: Round, steadyMs: number): void {
    const { flags } = round.table;
    const usual = round.elapsed >= 0 && round.notices.length === 0;
    for (let viewer = 0; viewer < this.#owners.length; viewer++) {
      const own = usual ? this.#states[viewer * STATE_SIZE + QUIET]! : -1;
      const turn = this.hasTurn(round, viewer);
      if (own >= 0 && flags[own] === 0 && round.bases[own] === 0 && !(turn && this.#hasStrayed(round, viewer, own))) {
        this.#writeQuiet(out, round, viewer, own, turn);
      } else {
        this.disturb(viewer);
        this.#owners[viewer]?.frame(out, round, steadyMs);
      }
      this.#ends[viewer] = out.length;
    }
  }

  /** Sends what `write` has put after `start`, and gives how many frames that was. */
  send(bytes: Uint8Array, start: number): number {
    let count = 0;
    for (let viewer = 0, from = start; viewer < this.#owners.length; viewer++) {
      const end = this.#ends[viewer]!;
      if (end <= from) continue;
      this.channels[viewer]?.follow(bytes[from]!);
      this.#sockets[viewer]?.sendFrame(bytes, from, end);
      if (this.#checkSocket(viewer)) this.disturb(viewer);
      from = end;
      count++;
    }
    return count;
  }

  /** For one that is owed only an ack, its pose and its list. If it can foresee the last two, it is left out of the round, and this gives true. */
  passOver(round: Round, viewer: number, own: number, turn: boolean): boolean {
    const states = this.#states;
    const at = viewer * STATE_SIZE;
    if (states[at + RECKONS] === 0 || round.isKey || round.reckoned.codes[own]! & NEWS) return false;
    if (!this.sights.passOver(round, viewer, own, turn)) return false;
    states[at + TICKS]! += round.elapsed;
    states[at + PARTS]! |= round.parts[own]!;
    return true;
  }

  /** Begins a frame, and gives where. */
  begin(out: Writer, round: Round, viewer: number, reset: boolean): number {
    const start = out.length;
    out.u8(0);
    if (reset) this.#places.fill(0, viewer * PLACES_SIZE, viewer * PLACES_SIZE + COURSE_SIZE);
    else this.#states[viewer * STATE_SIZE + TICKS]! += round.elapsed;
    out.uint(reset ? round.tick : this.#states[viewer * STATE_SIZE + TICKS]!);
    return start;
  }

  /** Gives its section, or 0 if none is owed. */
  writeAck(out: Writer, viewer: number): number {
    const places = this.#places;
    const at = viewer * PLACES_SIZE + ACK;
    if (places[at]! < 0) return 0;
    out.uint(places[at]!);
    out.int(places[at + 1]!);
    places[at] = -1;
    return SECTION.ack;
  }

  /** The parts of its player's pose that it has not been sent. */
  takeParts(round: Round, viewer: number, own: number): number {
    const parts = round.parts[own]! | this.#states[viewer * STATE_SIZE + PARTS]!;
    this.#states[viewer * STATE_SIZE + PARTS] = 0;
    return parts;
  }

  /** Writes the byte of `parts`, and those of them that the table has. */
  writePose(out: Writer, { table: { poses } }: Round, viewer: number, own: number, parts: number): void {
    const at = own * POSE_SIZE;
    out.u8(parts);
    for (let axis = 0; axis < 3; axis++) {
      if (parts & (PART.x << axis)) writeCoordinate(out, this.#places, viewer * PLACES_SIZE + axis, poses[at + axis]!);
    }
    if (parts & PART.heading) out.f32(poses[at + 3]!);
  }

  /** Ends a frame, or takes it back if it says nothing. */
  end(out: Writer, viewer: number, start: number, sections: number, insists: boolean): void {
    out.buffer[start] = sections & ~STIRRED;
    if (sections === 0 && !insists) out.length = start;
    else this.#states[viewer * STATE_SIZE + TICKS] = 0;
  }

  #writeQuiet(out: Writer, round: Round, viewer: number, own: number, turn: boolean): void {
    const { sights } = this;
    if (this.passOver(round, viewer, own, turn)) return;
    const parts = this.takeParts(round, viewer, own);
    const start = this.begin(out, round, viewer, false);
    const ack = this.writeAck(out, viewer);
    if (parts !== 0) this.writePose(out, round, viewer, own, parts);
    const seen = sights.write(out, round, viewer, own, sights.wouldLook(round, viewer, own, false, turn), false);
    const insists = this.#states[viewer * STATE_SIZE + INSISTS] === 1;
    this.end(out, viewer, start, ack | seen | (parts === 0 ? 0 : SECTION.pose), insists);
  }

  #hasStrayed({ table: { poses } }: Round, viewer: number, own: number): boolean {
    const dx = poses[own * POSE_SIZE]! - this.#places[viewer * PLACES_SIZE + FOLLOWED]!;
    const dy = poses[own * POSE_SIZE + 1]! - this.#places[viewer * PLACES_SIZE + FOLLOWED + 1]!;
    return dx * dx + dy * dy > STRIDE_METRES * STRIDE_METRES;
  }

  #checkSocket(viewer: number): boolean {
    const blocked = (this.#sockets[viewer]?.buffered ?? 0) > LIMITS.socketBufferBytes;
    this.#states[viewer * STATE_SIZE + BLOCKED] = +blocked;
    return blocked;
  }
}
