import { enlarged } from "../../base/arrays.ts";
import { Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import type { WatchedCell } from "../../feed/mirror.ts";
import { FLAG, POSE_SIZE } from "../../feed/table.ts";
import type { Position } from "../../geometry/spheres.ts";
import { EXIT, SECTION, TRAIT } from "../../protocol/wire/constants.ts";
import { writeFields } from "../../protocol/wire/fields.ts";
import { localTo, seesThrough } from "../../space/portals/geometry.ts";
import type { Space } from "../../space/space.ts";
import { NO_PORTALS, type OpenPortal } from "../portals/portal.ts";
import { BandwidthBudget } from "../snapshot/bandwidth-budget.ts";
import type { Entries } from "../snapshot/entries.ts";
import { type Exits, Lists } from "../snapshot/list.ts";
import type { Round } from "../snapshot/round.ts";
import { InterestQuery } from "./interest-query.ts";

/** With more newcomers than this in one round, checking each costs more than it is worth. */
const MOST_FRESH = 32;
/** The edge of a full view is a matter of chance, so it is looked at again only after this many rounds. */
const FULL_VIEW_ROUNDS = 8;
/** This many may appear in a frame, however short the bandwidth. */
const FEWEST_APPEARANCES = 2;
/** So few, with this much to spend on each, will come in one frame, and need no order. */
const UNSORTED = 32;
const USUAL_APPEARANCE_BYTES = 256;

/** Besides the sections that it has written, `Sights.write` gives this if an entry says something. */
export const STIRRED = 256;

/** For each viewer: where and in which round it last looked, the number and the side of the cells that it looks in, */
const [X, Y, Z, LOOKED, SPACE, SIDE] = [0, 1, 2, 3, 4, 5];
/** its bounds, whether some are still to appear, two numbers of its ration, which most rounds need not visit, */
const [RADIUS, LIMIT, DEPTH, BEHIND, SPARE, CREDIT] = [6, 7, 8, 9, 10, 11];
/** whether its entries are reckoned, and the ticks for which it has been passed over. */
const [RECKONED, PASSED, SIGHT_SIZE] = [12, 13, 14];

const survey = new InterestQuery();
const appearances = new Writer();

/** How much one viewer may be sent. */
export interface Bounds {
  readonly viewRadius: number;
  readonly viewLimit: number;
  readonly viewBytesPerSecond: number;
}

/** Whom each viewer lists, by its number. It writes the entries and appearances of their frames. */
export class InterestSets implements Exits {
  readonly lists: Lists = new Lists(this);
  readonly portals: (readonly OpenPortal[])[] = [];
  /** Each gives the viewer, as a rule of visibility gets it. */
  readonly #selves: ((() => unknown) | null)[] = [];
  readonly #rations: (BandwidthBudget | null)[] = [];
  #sights = new Float64Array(0);

  open(viewer: number, self: () => unknown): void {
    const at = viewer * SIGHT_SIZE;
    this.#sights = enlarged(this.#sights, at + SIGHT_SIZE).fill(0, at, at + SIGHT_SIZE);
    this.portals[viewer] = NO_PORTALS;
    this.#selves[viewer] = self;
    this.#rations[viewer] = new BandwidthBudget();
    this.lists.empty(viewer);
  }

  close(viewer: number): void {
    this.portals[viewer] = NO_PORTALS;
    this.#selves[viewer] = this.#rations[viewer] = null;
    this.lists.empty(viewer);
  }

  /** Has it look in the space of these cells. */
  aim(viewer: number, cells: readonly WatchedCell[]): void {
    this.#sights[viewer * SIGHT_SIZE + SPACE] = cells[0]?.spaceNumber ?? 0;
    this.#sights[viewer * SIGHT_SIZE + SIDE] = cells[0]?.side ?? 1;
  }

  /** For one that has no entity to look from. */
  stand(viewer: number, { x, y, z }: Readonly<Position>): void {
    this.#sights.set([x, y, z], viewer * SIGHT_SIZE + X);
  }

  /** Writes the section of a reset. */
  reset(out: Writer, { tickRate }: Round, viewer: number, space: Space, bounds: Bounds, reckoned: boolean): void {
    const { name, template, key, grid, relief, dimensions, depth } = space;
    out.string(template);
    // The key may come from a server field, so the client gets the serial.
    out.string(key === null ? "" : name.slice(name.lastIndexOf("#") + 1));
    out.f64(grid.unit);
    out.f64(bounds.viewRadius);
    const traits = (relief ? TRAIT.terrain : 0) | (dimensions === 3 ? TRAIT.threeDimensions : 0);
    out.u8(traits | (reckoned ? TRAIT.reckoned : 0));
    this.#sights[viewer * SIGHT_SIZE + RECKONED] = +reckoned;
    this.lists.empty(viewer);
    this.#rations[viewer]!.reset(bounds.viewBytesPerSecond, tickRate);
    this.#noteRation(viewer);
    this.#sights.set([bounds.viewRadius, bounds.viewLimit, depth], viewer * SIGHT_SIZE + RADIUS);
  }

  /** Whether it should work out again who is in view of the row `own`. It `must`, or it is its `turn`, or neither. */
  wouldLook(round: Round, viewer: number, own: number, must: boolean, turn: boolean): boolean {
    if (own < 0 || this.#sights[viewer * SIGHT_SIZE + SPACE] !== round.table.spaces[own]) return false;
    return must || (turn && this.#isDue(round, viewer)) || this.#isAlert(round, viewer, own);
  }

  /** For a viewer that reckons. If its client can foresee the round's entries, it leaves them out and gives true. */
  passOver(round: Round, viewer: number, own: number, turn: boolean): boolean {
    const news = round.hasAmendments && this.lists.hasNews(viewer, round.reckoned.codes);
    if (news || this.wouldLook(round, viewer, own, false, turn)) return false;
    this.#sights[viewer * SIGHT_SIZE + PASSED]! += round.stride;
    return true;
  }

  entriesOf(round: Round, viewer: number): Entries {
    return this.#sights[viewer * SIGHT_SIZE + RECKONED] === 0 ? round.stepped : round.reckoned;
  }

  /** The ticks that this round's entries stand for. */
  ticksOf({ stride }: Round, viewer: number): number {
    return stride + this.#sights[viewer * SIGHT_SIZE + PASSED]!;
  }

  /** After a missed frame it must be `whole`, since leaving some for later would make them blink. */
  write(out: Writer, round: Round, viewer: number, own: number, looks: boolean, whole: boolean): number {
    const mark = looks ? this.#look(round, viewer, own) : 0;
    const start = out.length;
    const spare = round.strain === 0 ? this.#sights[viewer * SIGHT_SIZE + SPARE]! : -1;
    const entries = this.entriesOf(round, viewer);
    const codes = spare >= 0 ? entries.codes : this.#rationed(round, viewer, own, mark);
    const stirred = this.lists.write(out, round, viewer, entries, codes, mark) ? STIRRED : 0;
    const sections = stirred | (looks ? this.#writeAppearances(out, round, viewer, mark, whole) : 0);
    const spent = sections === 0 ? 0 : out.length - start;
    const ticks = this.ticksOf(round, viewer);
    this.#sights[viewer * SIGHT_SIZE + PASSED] = 0;
    if (spent <= spare * ticks) return sections;
    this.#rations[viewer]!.spend(spent, ticks);
    this.#noteRation(viewer);
    return sections;
  }

  /** An entity that hid itself as it went gives away neither its last fields nor why it went. */
  writeExit(out: Writer, { table, veils }: Round, viewer: number, row: number, rationed: boolean): void {
    const [flags, mirror] = [table.flags[row]!, table.mirrors[row]!];
    const removed = flags & FLAG.gone && flags & (FLAG.despawned | FLAG.fields);
    const seen =
      removed && !veils.hides(mirror, Math.sqrt(this.#distance(table.poses, viewer, row)), this.#selves[viewer]!);
    const fields = seen && (rationed ? mirror.fields : mirror.changedFields);
    out.u8((seen && flags & FLAG.despawned ? EXIT.despawned : 0) | (fields ? EXIT.fields : 0));
    if (fields) writeFields(out, fields);
  }

  /** The squared part of the view's radius at which a row is. */
  remoteness({ table }: Round, viewer: number, row: number): number {
    return this.#distance(table.poses, viewer, row) / this.#reach(viewer);
  }

  #isDue({ number, veils }: Round, viewer: number): boolean {
    const at = viewer * SIGHT_SIZE;
    const full = this.lists.count(viewer) >= this.#sights[at + LIMIT]!;
    return !full || veils.any || number - this.#sights[at + LOOKED]! >= FULL_VIEW_ROUNDS;
  }

  #isAlert({ fresh, table, veilsStirred }: Round, viewer: number, own: number): boolean {
    const behind = this.#sights[viewer * SIGHT_SIZE + BEHIND] !== 0;
    if (behind || this.portals[viewer]!.length > 0 || table.flags[own]! & FLAG.jumped) return true;
    if (fresh.length > MOST_FRESH) return veilsStirred;
    for (let index = 0; index < fresh.length; index++) {
      const row = fresh[index]!;
      if (table.flags[row]! & FLAG.jumped || this.#distance(table.poses, viewer, row) <= this.#reach(viewer))
        return true;
      // One that has just passed out of range is still listed, and may have hidden.
      if (veilsStirred && this.lists.rows(viewer).includes(row)) return true;
    }
    return false;
  }

  #rationed(round: Round, viewer: number, own: number, mark: number): Int32Array {
    return this.#rations[viewer]!.codesFor(round, mark, own < 0 || round.parts[own] === 0, this, viewer);
  }

  #noteRation(viewer: number): void {
    const { spare, credit } = this.#rations[viewer]!;
    this.#sights[viewer * SIGHT_SIZE + SPARE] = spare;
    this.#sights[viewer * SIGHT_SIZE + CREDIT] = credit;
  }

  /** Squared, like the next. */
  #reach(viewer: number): number {
    const radius = this.#sights[viewer * SIGHT_SIZE + RADIUS]!;
    return radius * radius;
  }

  #distance(poses: Float64Array, viewer: number, row: number): number {
    const sights = this.#sights;
    const at = viewer * SIGHT_SIZE;
    const dx = poses[row * POSE_SIZE]! - sights[at + X]!;
    const dy = poses[row * POSE_SIZE + 1]! - sights[at + Y]!;
    const dz = poses[row * POSE_SIZE + 2]! - sights[at + Z]!;
    return dx * dx + dy * dy + sights[at + DEPTH]! * dz * dz;
  }

  /** Gives the mark that it has put on those in view. */
  #look(round: Round, viewer: number, own: number): number {
    const { marks, table } = round;
    const { eye } = survey;
    const sights = this.#sights;
    const at = viewer * SIGHT_SIZE;
    if (own >= 0) for (let axis = 0; axis < 3; axis++) sights[at + X + axis] = table.poses[own * POSE_SIZE + axis]!;
    sights[at + LOOKED] = round.number;
    eye.x = sights[at + X]!;
    eye.y = sights[at + Y]!;
    eye.z = sights[at + Z]!;
    eye.radius = sights[at + RADIUS]!;
    eye.depth = sights[at + DEPTH]!;
    survey.scan(round.census, sights[at + SPACE]! | 0, sights[at + SIDE]! | 0, own);
    if (round.veils.any || this.portals[viewer]!.length > 0) this.#amend(round, viewer, own);
    if (survey.count > sights[at + LIMIT]!) {
      const list = this.lists.rows(viewer);
      const listed = ++round.lastMark;
      for (let index = 0; index < list.length; index++) marks[list[index]!] = listed;
      survey.keepNearest(sights[at + LIMIT]! | 0, marks, listed);
    }
    const mark = ++round.lastMark;
    const { rows, count } = survey;
    for (let index = 0; index < count; index++) marks[rows[index]!] = mark;
    return mark;
  }

  /**
   * Takes out those who are hidden, and adds what portals show. An id is listed once: as the entity itself if that is in
   * view, or else by the first portal that shows it.
   */
  #amend({ table, veils }: Round, viewer: number, own: number): void {
    const hidden = (row: number, distance: number): boolean =>
      veils.hides(table.mirrors[row]!, Math.sqrt(distance), this.#selves[viewer]!);
    if (veils.any) survey.drop(hidden);
    if (this.portals[viewer]!.length === 0) return;
    const listed = new Set([own, ...survey.rows.subarray(0, survey.count)].map((row) => table.mirrors[row]!.id));
    for (const { joint, images } of this.portals[viewer]!) {
      const [eyeAhead, eyeLeft] = localTo(joint, survey.eye);
      for (const { mirror, ahead, left } of images.values()) {
        if (joint.opening !== undefined && !seesThrough(joint.opening, eyeAhead, eyeLeft, ahead, left)) continue;
        const distance = this.#distance(table.poses, viewer, mirror.row);
        if (distance > this.#reach(viewer) || listed.has(mirror.id) || hidden(mirror.row, distance)) continue;
        listed.add(mirror.id);
        survey.add(mirror.row, distance);
      }
    }
  }

  /** Nearest first. */
  #writeAppearances(out: Writer, round: Round, viewer: number, mark: number, whole: boolean): number {
    const { marks, table } = round;
    const { rows } = survey;
    const credit = this.#sights[viewer * SIGHT_SIZE + CREDIT]!;
    const wanted = survey.count - this.lists.count(viewer);
    // Those that are listed have lost their mark. The others are gathered at the front.
    for (let index = 0, found = 0; found < wanted; index++) {
      rows[found] = rows[index]!;
      found += +(marks[rows[found]!] === mark);
    }
    const most = whole ? wanted : Math.min(wanted, LIMITS.appearancesPerFrame);
    const fits = most === wanted && wanted <= UNSORTED && credit > wanted * USUAL_APPEARANCE_BYTES;
    if (!fits) this.#sort(table.poses, viewer, rows.subarray(0, wanted));
    let count = 0;
    appearances.length = 0;
    while (count < most && (whole || count < FEWEST_APPEARANCES || appearances.length < credit)) {
      this.entriesOf(round, viewer).writeAppearance(appearances, rows[count]!);
      this.lists.push(viewer, rows[count++]!);
    }
    this.#sights[viewer * SIGHT_SIZE + BEHIND] = +(count < wanted && credit > 0);
    if (count === 0) return 0;
    out.uint(count);
    out.raw(appearances.buffer, 0, appearances.length);
    return SECTION.appear;
  }

  #sort(poses: Float64Array, viewer: number, rows: Int32Array): void {
    rows.sort((a, b) => this.#distance(poses, viewer, a) - this.#distance(poses, viewer, b));
  }
}
