import type { Writer } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import type { Point } from "../geometry/shapes.ts";
import { ENTRY } from "../protocol/wire.ts";
import type { Interest } from "./interest.ts";
import { LONG, type Round, type Sight, STILL } from "./sights.ts";

const ROUNDS_PER_REFRESH = 4;
/** With more newcomers than this in one round, checking each costs more than it is worth. */
const MOST_FRESH = 32;

/** The other entities that one client lists, in its own order. */
export class View {
  readonly #list: Sight[] = [];
  readonly #turn: number;
  #behind = false;

  /** `turn` staggers the refreshes of different views. */
  constructor(turn: number) {
    this.#turn = turn;
  }

  clear(): void {
    this.#list.length = 0;
  }

  lists(sight: Sight): boolean {
    return this.#list.includes(sight);
  }

  /** Whether it should work out again who is in view. */
  isDue({ number, fresh }: Round, eye: Point, radius: number): boolean {
    if (this.#behind || (number + this.#turn) % ROUNDS_PER_REFRESH === 0) return true;
    if (fresh.length > MOST_FRESH) return false;
    for (const { x, y, leapt } of fresh) {
      if (leapt || (x - eye.x) ** 2 + (y - eye.y) ** 2 <= radius * radius) return true;
    }
    return false;
  }

  /**
   * Writes an entry for each listed entity, and gives whether any says something. With a `mark`, it drops those beyond
   * the radius and marks the rest.
   */
  writeEntries(out: Writer, round: Round, eye: Point, radius: number, mark: number): boolean {
    const list = this.#list;
    const { x, y } = eye;
    const reach = radius * radius;
    let kept = 0;
    let run = 0;
    let news = false;
    for (let index = 0; index < list.length; index++) {
      const sight = list[index]!;
      let { code } = sight;
      if (sight.gone || (mark !== 0 && (sight.x - x) ** 2 + (sight.y - y) ** 2 > reach)) code = ENTRY.gone;
      else {
        if (kept !== index) list[kept] = sight;
        kept++;
        if (mark !== 0) sight.mark = mark;
      }
      news ||= code !== STILL;
      if (code === STILL || code === ENTRY.predicted) {
        run++;
        continue;
      }
      if (run > 0) writeRun(out, run);
      run = 0;
      if (code === LONG) out.raw(round.long.buffer, sight.start, sight.end);
      else out.u8(code);
    }
    if (run > 0) writeRun(out, run);
    if (kept !== list.length) list.length = kept;
    return news;
  }

  /** Adds the unmarked entities within the radius, nearest first, and gives whether there were any. */
  writeAppearances(out: Writer, { cells, space }: Interest, { x, y }: Point, mark: number, all: boolean): boolean {
    const reach = space.viewRadius ** 2;
    const found: Sight[] = [];
    for (const { box, mirrors } of cells) {
      if (mirrors.length === 0) continue;
      const gapX = Math.max(box.minX - x, 0, x - box.maxX);
      const gapY = Math.max(box.minY - y, 0, y - box.maxY);
      if (gapX * gapX + gapY * gapY > reach) continue;
      for (const sight of mirrors) {
        if (sight.mark !== mark && (sight.x - x) ** 2 + (sight.y - y) ** 2 <= reach) found.push(sight);
      }
    }
    this.#behind = !all && found.length > LIMITS.appearancesPerFrame;
    if (found.length === 0) return false;
    found.sort((a, b) => (a.x - x) ** 2 + (a.y - y) ** 2 - (b.x - x) ** 2 - (b.y - y) ** 2);
    if (this.#behind) found.length = LIMITS.appearancesPerFrame;
    out.uint(found.length);
    for (const sight of found) {
      sight.writeAppearance(out);
      this.#list.push(sight);
    }
    return true;
  }
}

function writeRun(out: Writer, run: number): void {
  out.u8(run > 2 ? ENTRY.run : ENTRY.predicted);
  if (run > 2) out.uint(run);
  else if (run === 2) out.u8(ENTRY.predicted);
}
