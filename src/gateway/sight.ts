import { Writer } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import { FLAG, POSE_SIZE } from "../feed/table.ts";
import type { Position } from "../geometry/spheres.ts";
import { localTo, seesThrough } from "../portals/geometry.ts";
import { SECTION, TRAIT } from "../protocol/wire.ts";
import type { Space } from "../world/space.ts";
import type { Blocks } from "./blocks.ts";
import { List } from "./list.ts";
import type { OpenPortal } from "./portal.ts";
import { Ration } from "./ration.ts";
import type { Round } from "./round.ts";
import { Survey } from "./survey.ts";

/** With more newcomers than this in one round, checking each costs more than it is worth. */
const MOST_FRESH = 32;
/** The edge of a full view is a matter of chance, so it is looked at again only after this many rounds. */
const FULL_VIEW_ROUNDS = 8;
/** This many may appear in a frame, however short the bandwidth. */
const FEWEST_APPEARANCES = 2;
/** So few, with this much to spend on each, will come in one frame, and need no order. */
const UNSORTED = 32;
const USUAL_APPEARANCE_BYTES = 256;

/** Besides the sections that it has written, `Sight.write` gives this if an entry says something. */
export const STIRRED = 256;

const survey = new Survey();
const appearances = new Writer();

/** How much one viewer may be sent. */
export interface Bounds {
  readonly viewRadius: number;
  readonly viewLimit: number;
  readonly viewBytesPerSecond: number;
}

/** A literal would share its layout with all other positions, whose numbers are not changed in place. */
class Eye implements Position {
  x = 0;
  y = 0;
  z = 0;
}

/** Whom one viewer lists. It writes the entries and appearances of its frames. */
export class Sight {
  /** Where to look. */
  cells: readonly WatchedCell[] = [];
  portals: readonly OpenPortal[] = [];
  readonly list: List;
  /** Where it last looked from. */
  readonly eye = new Eye();
  /** Gives the viewer, as a rule of visibility gets it. */
  viewer: () => unknown = () => null;
  readonly #ration = new Ration();
  /** That of the ration, which most rounds need not visit. */
  #spare = -1;
  #radius = 0;
  #limit = 0;
  #depth = 0;
  /** The round in which it last looked. */
  #looked = 0;
  /** Some are still to appear. */
  #behind = false;

  constructor(blocks: Blocks) {
    this.list = new List(blocks);
  }

  /** Writes the section of a reset. */
  reset(
    out: Writer,
    { name, template, key, grid, relief, dimensions, depth }: Space,
    bounds: Bounds,
    tickRate: number,
  ): void {
    out.string(template);
    // The key may come from a server field, so the client gets the serial.
    out.string(key === null ? "" : name.slice(name.lastIndexOf("#") + 1));
    out.f64(grid.unit);
    out.f64(bounds.viewRadius);
    out.u8((relief ? TRAIT.terrain : 0) | (dimensions === 3 ? TRAIT.threeDimensions : 0));
    this.list.count = 0;
    this.#ration.reset(bounds.viewBytesPerSecond, tickRate);
    this.#spare = -1;
    this.#radius = bounds.viewRadius;
    this.#limit = bounds.viewLimit;
    this.#depth = depth;
  }

  /** Whether it should look, now that it is its turn. */
  isDue({ number, veils }: Round): boolean {
    return this.list.count < this.#limit || veils.any || number - this.#looked >= FULL_VIEW_ROUNDS;
  }

  /** Whether it should look in this round, although it is not its turn. */
  isAlert({ fresh, table, veilsStirred }: Round, own: number): boolean {
    if (this.#behind || this.portals.length > 0 || table.flags[own]! & FLAG.jumped) return true;
    if (fresh.length > MOST_FRESH) return veilsStirred;
    for (let index = 0; index < fresh.length; index++) {
      const row = fresh[index]!;
      if (table.flags[row]! & FLAG.jumped || this.#distance(table.poses, row) <= this.#radius ** 2) return true;
      // One that has just passed out of range is still listed, and may have hidden.
      if (veilsStirred && this.list.rows.includes(row)) return true;
    }
    return false;
  }

  /**
   * With `looks`, it works out again who is in view, other than the row `own`. After a missed frame it must be `whole`,
   * since leaving some for later would make them blink.
   */
  write(out: Writer, round: Round, own: number, looks: boolean, whole: boolean): number {
    const mark = looks ? this.#look(round, own) : 0;
    const start = out.length;
    const ample = this.#spare >= 0 && round.strain === 0;
    const codes = ample ? round.codes : this.#ration.codesFor(round, mark, own < 0 || round.parts[own] === 0, this);
    const stirred = this.list.write(out, round, codes, mark) ? STIRRED : 0;
    const sections = stirred | (looks ? this.#writeAppearances(out, round, mark, whole) : 0);
    const spent = sections === 0 ? 0 : out.length - start;
    if (ample && spent <= this.#spare) return sections;
    this.#ration.spend(spent, round.stride);
    this.#spare = this.#ration.spare;
    return sections;
  }

  /** The squared part of the view's radius at which a row is. */
  remoteness({ table }: Round, row: number): number {
    return this.#distance(table.poses, row) / this.#radius ** 2;
  }

  /** Squared. */
  #distance(poses: Float64Array, row: number): number {
    const { eye } = this;
    const dx = poses[row * POSE_SIZE]! - eye.x;
    const dy = poses[row * POSE_SIZE + 1]! - eye.y;
    const dz = poses[row * POSE_SIZE + 2]! - eye.z;
    return dx * dx + dy * dy + this.#depth * dz * dz;
  }

  /** Gives the mark that it has put on those in view. */
  #look(round: Round, own: number): number {
    const { marks, table, veils } = round;
    const { eye } = this;
    if (own >= 0) {
      eye.x = table.poses[own * POSE_SIZE]!;
      eye.y = table.poses[own * POSE_SIZE + 1]!;
      eye.z = table.poses[own * POSE_SIZE + 2]!;
    }
    const hidden = (row: number, distance: number): boolean =>
      veils.hides(table.mirrors[row]!, Math.sqrt(distance), this.viewer);
    this.#looked = round.number;
    survey.scan(table.poses, table.mirrors.length, this.cells, eye, this.#depth, this.#radius, own);
    if (veils.any) survey.drop(hidden);
    if (this.portals.length > 0) this.#lookThrough(round, own, hidden);
    if (survey.count > this.#limit) {
      const list = this.list.rows;
      const listed = ++round.lastMark;
      for (let index = 0; index < list.length; index++) marks[list[index]!] = listed;
      survey.keepNearest(this.#limit, this.#radius, marks, listed);
    }
    const mark = ++round.lastMark;
    const { rows, count } = survey;
    for (let index = 0; index < count; index++) marks[rows[index]!] = mark;
    return mark;
  }

  /** An id is listed once: as the entity itself if that is in view, or else by the first portal that shows it. */
  #lookThrough({ table }: Round, own: number, hidden: (row: number, distance: number) => boolean): void {
    const listed = new Set([own, ...survey.rows.subarray(0, survey.count)].map((row) => table.mirrors[row]!.id));
    for (const { joint, images } of this.portals) {
      const [eyeAhead, eyeLeft] = localTo(joint, this.eye);
      for (const { mirror, ahead, left } of images.values()) {
        if (joint.opening !== undefined && !seesThrough(joint.opening, eyeAhead, eyeLeft, ahead, left)) continue;
        const distance = this.#distance(table.poses, mirror.row);
        if (distance > this.#radius ** 2 || listed.has(mirror.id) || hidden(mirror.row, distance)) continue;
        listed.add(mirror.id);
        survey.add(mirror.row, distance);
      }
    }
  }

  /** Nearest first. */
  #writeAppearances(out: Writer, round: Round, mark: number, whole: boolean): number {
    const { marks, table } = round;
    const { rows } = survey;
    const found: number[] = [];
    const wanted = survey.count - this.list.count;
    for (let index = 0; found.length < wanted; index++) if (marks[rows[index]!] === mark) found.push(rows[index]!);
    const most = whole ? found.length : Math.min(found.length, LIMITS.appearancesPerFrame);
    const fits = most === wanted && wanted <= UNSORTED && this.#ration.credit > wanted * USUAL_APPEARANCE_BYTES;
    if (!fits) found.sort((a, b) => this.#distance(table.poses, a) - this.#distance(table.poses, b));
    let count = 0;
    appearances.length = 0;
    while (count < most && (whole || count < FEWEST_APPEARANCES || appearances.length < this.#ration.credit)) {
      round.writeAppearance(appearances, found[count]!);
      this.list.push(found[count++]!);
    }
    this.#behind = count < found.length && this.#ration.credit > 0;
    if (count === 0) return 0;
    out.uint(count);
    out.raw(appearances.buffer, 0, appearances.length);
    return SECTION.appear;
  }
}
