import { enlarged } from "../../base/arrays.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import type { Rules } from "../../game/rules.ts";
import type { Host } from "../../ports/host.ts";
import { KEY_TICKS } from "../../protocol/wire/constants.ts";
import { SpatialIndex } from "../interest/spatial-index.ts";
import { VisibilityFilters } from "../interest/visibility.ts";
import { Appearances } from "./appearances.ts";
import { encodeReckoning } from "./dead-reckoning.ts";
import { Entries, GONE, NEWS, partsOf } from "./entries.ts";
import { encodeStep } from "./stepping.ts";

const TILES_PER_ROUND = 96;
const LONGEST_STRIDE = 20;

/** One round of frames: what has changed since the last, worked out once for all viewers. */
export class Round {
  readonly table: Table;
  readonly veils: VisibilityFilters;
  readonly tickRate: number;
  tick = 0;
  /** The ticks since the last round. Negative if a clock was set back. */
  elapsed = 0;
  /** The ticks that a step is taken for. Were it always 1, a late round would make every entry long, and the next one later still. */
  stride = 1;
  /** It has reached or passed a key tick, or the ticks have stopped. */
  isKey = true;
  /** Counts rounds. */
  number = 0;
  /** For those who are told of every step, and for those who reckon. */
  readonly stepped: Entries;
  readonly reckoned: Entries;
  /** Some reckoned entry is news. */
  hasAmendments = false;
  /** While a row is encoded, its exact pose of the last round. */
  before = new Float64Array(0);
  /** Which parts of the exact pose have changed, for the entity's own client. */
  parts = new Uint8Array(0);
  /** The `BASIS` of each pose, where that is not 0. */
  bases = new Uint8Array(0);
  /** Something has changed that a rule of visibility may depend on. */
  veilsStirred = false;
  importance = new Float64Array(0);
  /** From 0 to 1: how far the gateway is from keeping up. */
  strain = 0;
  /** A viewer puts a new mark on those in its view. */
  marks = new Int32Array(0);
  lastMark = 0;
  /** Those that have just come, jumped or changed under a rule of visibility, which viewers should not wait to notice. */
  readonly fresh: number[] = [];
  readonly notices: { readonly row: number; readonly json: string }[] = [];
  /** How many more tiles of terrain may be read and packed in it. */
  tilesLeft = 0;
  readonly #importances: readonly number[];
  readonly #appearances = new Appearances();
  readonly #census = new SpatialIndex();
  #counted = 0;

  constructor(table: Table, rules: Rules, host: Host) {
    this.table = table;
    this.tickRate = rules.catalog.tickRate;
    this.veils = new VisibilityFilters(rules, host);
    this.stepped = new Entries(table, this.#appearances);
    this.reckoned = new Entries(table, this.#appearances);
    this.#importances = rules.catalog.types.map(({ name }) => rules.world.behaviours.get(name)?.importance ?? 1);
  }

  begin(tick: number): void {
    const { mirrors, flags } = this.table;
    const rows = mirrors.length;
    // Ticks are too large for small integers, and so would their difference be taken to be, in every viewer.
    this.elapsed = this.tick === 0 ? 0 : Math.round(tick - this.tick);
    this.stride = Math.min(Math.max(this.elapsed, 1), LONGEST_STRIDE);
    this.isKey = this.elapsed <= 0 || tick % KEY_TICKS < this.elapsed;
    this.tick = tick;
    this.number++;
    this.tilesLeft = TILES_PER_ROUND;
    this.stepped.begin(rows);
    this.reckoned.begin(rows);
    this.parts = enlarged(this.parts, rows);
    this.bases = enlarged(this.bases, rows).fill(0);
    this.veilsStirred = this.hasAmendments = false;
    this.importance = enlarged(this.importance, rows);
    this.marks = enlarged(this.marks, rows).fill(0);
    this.before = enlarged(this.before, rows * POSE_SIZE);
    this.lastMark = this.fresh.length = 0;
    for (let row = 0; row < rows; row++) {
      if (flags[row]! & ~FLAG.jumped) this.#appearances.forget(row);
      if (flags[row]! & FLAG.gone) this.stepped.codes[row] = this.reckoned.codes[row] = GONE;
      else if (mirrors[row] !== undefined) this.#encode(row, flags[row]!);
      else continue;
      if (this.reckoned.codes[row]! & NEWS) this.hasAmendments = true;
    }
  }

  end(): void {
    this.notices.length = 0;
    this.table.clear();
  }

  /** Taken when the round's first viewer looks. */
  get census(): SpatialIndex {
    if (this.#counted !== this.number) this.#census.take(this.table);
    this.#counted = this.number;
    return this.#census;
  }

  #encode(row: number, flags: number): void {
    const { before } = this;
    const { poses, mirrors } = this.table;
    const at = row * POSE_SIZE;
    encodeStep(this.stepped, row, flags, this.stride);
    encodeReckoning(this.reckoned, row, flags, this);
    let parts = partsOf(flags);
    for (let part = 0; part < POSE_SIZE; part++) {
      if (before[at + part] !== poses[at + part]) parts |= 1 << part;
      before[at + part] = poses[at + part]!;
    }
    this.parts[row] = parts;
    if (flags === 0) return;
    const stirs = flags & FLAG.fields && this.veils.any && this.veils.covers(mirrors[row]!);
    if (stirs) this.veilsStirred = true;
    if (stirs || flags & (FLAG.new | FLAG.jumped)) this.fresh.push(row);
    if (flags & FLAG.new) this.importance[row] = this.#importances[mirrors[row]!.type.index]!;
  }
}
