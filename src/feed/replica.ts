import { Reader } from "../base/bytes.ts";
import { compareVersions, type Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { TimerQueue } from "../base/timer-queue.ts";
import { typeOfEntity } from "../game/catalog.ts";
import type { Rules } from "../game/rules.ts";
import type { Box } from "../geometry/shapes.ts";
import type { CellName } from "../protocol/cluster/feed.ts";
import { readFields } from "../protocol/wire/fields.ts";
import { cellKey, cellOf, eachCell, isCellIn } from "../space/grid/cells.ts";
import { spaceOfRegion } from "../space/grid/grid.ts";
import type { FeedContext } from "./context.ts";
import { Mirror, WatchedCell } from "./mirror.ts";
import { COAST_TICKS, NO_STEP, OP, readRestrictions, type Step, UNRESTRICTED } from "./ops.ts";
import { FLAG, POSE_SIZE, Table } from "./table.ts";

/** The table row for each slot of one worker's feed. A slot has no row once a later owner publishes its entity. */
export type Slots = number[];
const NONE = -1;

/** An entity between owners. */
interface InTransit extends Step {
  /** The tick that its pose is of, and the last to which it may be carried on. */
  tick: number;
  readonly lastTick: number;
  /** The tick in which its last owner saw it walk to that pose, or 0. */
  readonly knownTick: number;
}

/** The mirrors of all the entities in the cells that one member watches. */
export class Replica {
  readonly mirrors = new Map<string, Mirror>();
  onNotice: (mirror: Mirror, json: string) => void = () => {};
  /** Counts the calls of `takeWatchChanges`. */
  watchChange = 0;
  readonly #rules: Rules;
  readonly #timers: TimerQueue;
  readonly table = new Table();
  readonly #spaces = new Map<string, Map<number, WatchedCell>>();
  readonly #changedCells = new Set<WatchedCell>();
  readonly #inTransit = new Map<Mirror, InTransit>();
  readonly #justSuspended: Mirror[] = [];
  readonly #ignored = new Float64Array(POSE_SIZE);
  readonly #use: "views" | "queries";
  #spacesNumbered = 0;

  constructor({ rules, timers }: FeedContext, use: "views" | "queries") {
    this.#timers = timers;
    this.#rules = rules;
    this.#use = use;
  }

  /** Calls `visit` for each row that is between owners, unless its last owner gave its pose for this very tick. */
  eachGuess(tick: number, visit: (row: number) => void): void {
    for (const [{ row }, { knownTick }] of this.#inTransit) if (knownTick !== tick) visit(row);
  }

  cell(space: string, key: number): WatchedCell | undefined {
    return this.cellsOf(space)?.get(key);
  }

  /** By key. */
  cellsOf(space: string): ReadonlyMap<number, WatchedCell> | undefined {
    return this.#spaces.get(space);
  }

  /** Watches the cells of a box, except those wholly in its `hole`, until they are given to `unwatch`. */
  watch(space: string, box: Box, hole?: Box): WatchedCell[] {
    const watched: WatchedCell[] = [];
    const side = this.#rules.atlas.space(space).cellMetres;
    const known = this.#spaces.get(space);
    eachCell(box, side, (column, row) => {
      if (hole && isCellIn(hole, side, column, row)) return;
      const cell = known?.get(cellKey(column, row)) ?? this.#cellAt(space, column, row);
      if (cell.watchers++ === 0) this.#changedCells.add(cell);
      watched.push(cell);
    });
    return watched;
  }

  unwatch(cells: readonly WatchedCell[]): void {
    for (const cell of cells) if (--cell.watchers === 0) this.#changedCells.add(cell);
  }

  /** How the set of watched cells has changed since the last call. */
  takeWatchChanges(): { add: CellName[]; remove: CellName[] } {
    const [add, remove]: [CellName[], CellName[]] = [[], []];
    this.watchChange++;
    for (const cell of this.#changedCells) {
      const wanted = cell.watchers > 0;
      if (wanted !== cell.announced) (wanted ? add : remove).push([cell.space, cell.key]);
      if (!cell.announced) cell.announcedIn = this.watchChange;
      cell.announced = wanted;
      if (!wanted && cell.rows.length === 0) this.#spaces.get(cell.space)?.delete(cell.key);
      if (this.#spaces.get(cell.space)?.size === 0) this.#spaces.delete(cell.space);
    }
    if (this.#changedCells.size > 0) this.#changedCells.clear();
    return { add, remove };
  }

  announced(): CellName[] {
    const cells = [...this.#spaces.values()].flatMap((space) => [...space.values()]);
    return cells.filter(({ announced }) => announced).map(({ space, key }) => [space, key]);
  }

  apply(slots: Slots, bytes: Uint8Array, tick: number): void {
    const from = new Reader(bytes);
    while (!from.done) {
      const op = from.u8();
      const slot = from.uint();
      const row = slots[slot] ?? NONE;
      if (op === OP.pose || op === OP.jump) this.#readPose(from, row, op === OP.jump, tick);
      else if (op === OP.enter) this.#enter(slots, slot, from, tick);
      else this.#change(row === NONE ? undefined : this.table.mirrors[row], op, from, tick);
    }
    this.#expireSuspended();
  }

  /** Call it when a feed ends. Its mirrors stay for a while, so that a new feed can take them over without a blink. */
  orphan(slots: Slots): void {
    for (const row of slots) {
      const mirror = this.table.mirrors[row];
      if (mirror) this.#suspend(mirror, { ...NO_STEP, tick: 0, lastTick: 0, knownTick: 0 });
    }
    this.#expireSuspended();
  }

  /** Extrapolates the entities that are between regions to this tick, so that a slow bus does not make them stutter. */
  coast(tick: number): void {
    for (const [mirror, inTransit] of this.#inTransit) {
      const ticks = Math.min(tick, inTransit.lastTick) - inTransit.tick;
      if (ticks <= 0) continue;
      this.table.poses[mirror.row * POSE_SIZE]! += inTransit.stepX * ticks;
      this.table.poses[mirror.row * POSE_SIZE + 1]! += inTransit.stepY * ticks;
      this.table.poses[mirror.row * POSE_SIZE + 2]! += inTransit.stepZ * ticks;
      inTransit.tick += ticks;
    }
  }

  #change(mirror: Mirror | undefined, op: number, from: Reader, tick: number): void {
    if (op === OP.fields) readFields(from, (index, field) => mirror?.setField(index, field));
    else if (op === OP.moved || op === OP.slipped) {
      this.#moved(mirror, from, tick);
      if (mirror && op === OP.slipped && this.#use === "queries") this.#remove(mirror);
    } else if (op === OP.tilt) readTilt(from, mirror);
    else if (op === OP.notice) {
      const json = from.string();
      if (mirror) this.onNotice(mirror, json);
    } else if (op === OP.voice) {
      const restrictions = readRestrictions(from);
      if (mirror) mirror.voice = restrictions;
    } else if (mirror) {
      this.#remove(mirror);
      if (op === OP.despawned) this.table.flag(mirror.row, FLAG.despawned);
    }
  }

  #readPose(from: Reader, row: number, jumped: boolean, tick: number): void {
    if (row === NONE) {
      from.f64s(this.#ignored, 0, POSE_SIZE);
      return;
    }
    from.f64s(this.table.poses, row * POSE_SIZE, POSE_SIZE);
    this.table.poseTicks[row] = tick;
    if (jumped) this.#noteJump(row, tick);
  }

  #noteJump(row: number, tick: number): void {
    this.table.flag(row, FLAG.jumped);
    this.table.jumpTicks[row] = tick;
  }

  #enter(slots: Slots, slot: number, from: Reader, tick: number): void {
    const id = from.string() as Id;
    const region = from.string();
    const version = { generation: from.uint(), hop: from.uint() };
    const jumped = from.u8() === 1;
    const jumpTick = from.uint();
    let mirror = this.mirrors.get(id);
    if (mirror && compareVersions(version, mirror) < 0) {
      this.#readPose(from, NONE, false, tick);
      readTilt(from, undefined);
      readFields(from, () => {});
      return;
    }
    const space = spaceOfRegion(region);
    if (mirror?.space !== space) {
      if (mirror) this.#remove(mirror);
      mirror = this.table.add((row) => new Mirror(this.table, row, id, typeOfEntity(this.#rules.catalog, id)!, space));
      this.mirrors.set(id, mirror);
    }
    this.#disown(mirror);
    this.#inTransit.delete(mirror);
    while (slots.length < slot) slots.push(NONE);
    slots[slot] = mirror.row;
    mirror.feed = slots;
    mirror.slot = slot;
    mirror.region = region;
    mirror.generation = version.generation;
    mirror.hop = version.hop;
    mirror.voice = UNRESTRICTED;
    if (jumpTick > 0) this.table.jumpTicks[mirror.row] = jumpTick;
    this.#readPose(from, mirror.row, jumped, tick);
    readTilt(from, mirror);
    readFields(from, (index, field) => mirror.setField(index, field));
    this.#place(mirror);
  }

  #moved(mirror: Mirror | undefined, from: Reader, tick: number): void {
    this.#readPose(from, mirror?.row ?? NONE, false, tick);
    const jumped = from.u8() === 1;
    const stepX = from.f64();
    const stepY = from.f64();
    const stepZ = from.f64();
    if (!mirror) return;
    if (jumped) this.#noteJump(mirror.row, tick);
    this.#suspend(mirror, {
      stepX,
      stepY,
      stepZ,
      tick,
      lastTick: tick + COAST_TICKS,
      knownTick: jumped ? 0 : tick,
    });
    this.#place(mirror);
  }

  #suspend(mirror: Mirror, inTransit: InTransit): void {
    this.#disown(mirror);
    this.#inTransit.set(mirror, inTransit);
    this.#justSuspended.push(mirror);
  }

  /** Most suspended mirrors have only changed cell, and have entered again in the same batch, so they need no timer. */
  #expireSuspended(): void {
    for (const mirror of this.#justSuspended) {
      const inTransit = this.#inTransit.get(mirror);
      if (!inTransit) continue;
      this.#timers.after(TIMES.limboMs, () => {
        if (this.#inTransit.get(mirror) === inTransit) this.#remove(mirror);
      });
    }
    this.#justSuspended.length = 0;
  }

  #remove(mirror: Mirror): void {
    this.#disown(mirror);
    this.#lift(mirror);
    this.#inTransit.delete(mirror);
    this.mirrors.delete(mirror.id);
    this.table.flag(mirror.row, FLAG.gone);
  }

  #disown(mirror: Mirror): void {
    if (mirror.feed) mirror.feed[mirror.slot] = NONE;
    mirror.feed = null;
  }

  #place(mirror: Mirror): void {
    const side = this.#rules.atlas.space(mirror.space).cellMetres;
    const cell = this.#cellAt(mirror.space, cellOf(mirror.x, side), cellOf(mirror.y, side));
    if (cell === mirror.cell) return;
    this.#lift(mirror);
    mirror.cell = cell;
    this.table.spaces[mirror.row] = cell.spaceNumber;
    this.table.sides[mirror.row] = side;
    mirror.indexInCell = cell.rows.push(mirror.row) - 1;
    cell.rowsByType[mirror.type.index] ??= [];
    mirror.indexInType = cell.rowsByType[mirror.type.index]!.push(mirror.row) - 1;
  }

  #lift(mirror: Mirror): void {
    const { cell, indexInCell, indexInType } = mirror;
    if (!cell) return;
    const { mirrors } = this.table;
    mirrors[swapRemove(cell.rows, indexInCell)]!.indexInCell = indexInCell;
    mirrors[swapRemove(cell.rowsByType[mirror.type.index]!, indexInType)]!.indexInType = indexInType;
    if (cell.watchers === 0) this.#changedCells.add(cell);
    mirror.cell = null;
    this.table.spaces[mirror.row] = 0;
  }

  /** A cell is kept while it is watched or has a mirror. */
  #cellAt(space: string, column: number, row: number): WatchedCell {
    const key = cellKey(column, row);
    let cell = this.cell(space, key);
    if (cell) return cell;
    const cells = this.#spaces.get(space) ?? new Map<number, WatchedCell>();
    const number = cells.values().next().value?.spaceNumber ?? ++this.#spacesNumbered;
    cell = new WatchedCell(space, number, key, this.#rules.atlas.space(space).cellMetres);
    this.#spaces.set(space, cells.set(key, cell));
    return cell;
  }
}

/** Removes an item by moving the last into its place, and returns the last. */
function swapRemove(rows: number[], index: number): number {
  const last = rows.pop()!;
  if (index < rows.length) rows[index] = last;
  return last;
}

function readTilt(from: Reader, mirror: Mirror | undefined): void {
  const pitch = from.f64();
  const roll = from.f64();
  mirror?.setTilt(pitch, roll);
}
