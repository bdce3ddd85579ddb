import { enlarged } from "../../base/arrays.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import type { Rules } from "../../game/rules.ts";
import type { Host } from "../../ports/host.ts";
import { KEY_TICKS } from "../../protocol/wire/constants.ts";
import type { HandlerMonitor } from "../../shard/handlers/monitor.ts";
import { SpatialIndex } from "../interest/spatial-index.ts";
import { VisibilityFilters } from "../interest/visibility.ts";
import { ACTION, Entries, partsOf } from "./entries.ts";

const TILES_PER_ROUND = 96;
const MAX_SPAN_TICKS = 20;

/**
 * A round is one pass in which the gateway writes a frame for each viewer, normally once a tick. This class holds what
 * has changed since the last round, worked out once for all viewers.
 */
export class Round {
  readonly table: Table;
  readonly entries: Entries;
  readonly visibility: VisibilityFilters;
  readonly tickRate: number;
  tick = 0;
  /** The ticks since the last round. Negative if a clock was set back. */
  elapsed = 0;
  /** `elapsed`, kept between 1 and `MAX_SPAN_TICKS`. It is above 1 if the round is late. */
  spanTicks = 1;
  /** The round has reached or passed a key tick, or the ticks have stopped. */
  isKey = true;
  /** Counts rounds. */
  number = 0;
  /** Some row has an update, or has been removed. */
  hasUpdates = false;
  /** While a row is being encoded, its exact pose of the last round. */
  previousPoses = new Float64Array(0);
  /** By row, the `PART` bits of the exact pose that have changed in this round. */
  changedParts = new Uint8Array(0);
  /** By row, how many ticks old the pose is, or `POSE_AGE.guess`. */
  poseAges = new Uint8Array(0);
  /** By row, the `importance` of the entity's type. */
  importance = new Float64Array(0);
  /** By row, 1 if the entity is a player. */
  isPlayer = new Uint8Array(0);
  /** From 0 to 1: how far the gateway is from keeping up. */
  overload = 0;
  /** By row. Each interest query takes the next `lastMark` and writes it here for the rows that it finds. */
  marks = new Int32Array(0);
  lastMark = 0;
  /** Rows that are new or have jumped. Viewers look at them at once, without waiting for their next query. */
  readonly placedRows: number[] = [];
  /** Rows that some player may have begun or ceased to be allowed to see. */
  readonly visibilityChanges: number[] = [];
  readonly notices: { readonly row: number; readonly json: string }[] = [];
  /** By row, 1 if the row is the subject of one of `notices`. */
  hasNotice = new Uint8Array(0);
  /** How many more terrain tiles may be packed in this round. */
  tilesLeft = 0;
  readonly #importanceByType: readonly number[];
  readonly #spatialIndex = new SpatialIndex();
  #indexedRound = 0;

  constructor(table: Table, rules: Rules, host: Host, monitor: HandlerMonitor) {
    this.table = table;
    this.entries = new Entries(table);
    this.tickRate = rules.catalog.tickRate;
    this.visibility = new VisibilityFilters(rules, host, monitor);
    this.#importanceByType = rules.catalog.types.map(({ name }) => rules.world.behaviours.get(name)?.importance ?? 1);
  }

  begin(tick: number): void {
    const { mirrors, flags } = this.table;
    const rows = mirrors.length;
    this.elapsed = this.tick === 0 ? 0 : tick - this.tick;
    this.spanTicks = Math.min(Math.max(this.elapsed, 1), MAX_SPAN_TICKS);
    this.isKey = this.elapsed <= 0 || tick % KEY_TICKS < this.elapsed;
    this.tick = tick;
    this.number++;
    this.tilesLeft = TILES_PER_ROUND;
    this.entries.beginRound();
    this.changedParts = enlarged(this.changedParts, rows);
    this.poseAges = enlarged(this.poseAges, rows).fill(0);
    this.hasUpdates = false;
    this.hasNotice = enlarged(this.hasNotice, rows);
    for (const { row } of this.notices) this.hasNotice[row] = 1;
    this.importance = enlarged(this.importance, rows);
    this.isPlayer = enlarged(this.isPlayer, rows);
    this.marks = enlarged(this.marks, rows).fill(0);
    this.previousPoses = enlarged(this.previousPoses, rows * POSE_SIZE);
    this.lastMark = this.placedRows.length = this.visibilityChanges.length = 0;
    for (let row = 0; row < rows; row++) {
      if (mirrors[row] === undefined) continue;
      const action = this.entries.encode(row, flags[row]!, this);
      if (action >= ACTION.remove) this.hasUpdates = true;
      if (action !== ACTION.remove) this.#noteChanges(row, flags[row]!);
      if (this.visibility.any && flags[row] !== 0 && this.visibility.update(mirrors[row]!, flags[row]!)) {
        this.visibilityChanges.push(row);
      }
    }
  }

  end(): void {
    for (const { row } of this.notices) this.hasNotice[row] = 0;
    this.notices.length = 0;
    this.table.clear();
  }

  /** Built when the round's first query needs it. */
  get spatialIndex(): SpatialIndex {
    if (this.#indexedRound !== this.number) this.#spatialIndex.rebuild(this.table);
    this.#indexedRound = this.number;
    return this.#spatialIndex;
  }

  #noteChanges(row: number, flags: number): void {
    const { previousPoses } = this;
    const { poses, mirrors } = this.table;
    const at = row * POSE_SIZE;
    let parts = partsOf(flags);
    for (let part = 0; part < POSE_SIZE; part++) {
      if (previousPoses[at + part] !== poses[at + part]) parts |= 1 << part;
      previousPoses[at + part] = poses[at + part]!;
    }
    this.changedParts[row] = parts;
    if (flags & (FLAG.new | FLAG.jumped)) this.placedRows.push(row);
    if (!(flags & FLAG.new)) return;
    const { type } = mirrors[row]!;
    this.importance[row] = this.#importanceByType[type.index]!;
    this.isPlayer[row] = Number(type.player);
  }
}
