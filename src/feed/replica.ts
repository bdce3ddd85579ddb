import { Reader } from "../base/bytes.ts";
import { compareStamps, type Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { Box, Pose } from "../geometry/shapes.ts";
import { cellAt, cellKey, eachCell } from "../grid/cells.ts";
import { spaceOfRegion } from "../grid/grid.ts";
import { readFields } from "../protocol/fields.ts";
import type { CellName } from "../protocol/messages.ts";
import { type Catalog, type EntityType, typeOfEntity } from "../world/catalog.ts";
import { type Mirror, WatchedCell } from "./mirror.ts";
import { OP, readPose } from "./ops.ts";

/** One worker's slots. A slot is empty while a later owner speaks for its entity. */
export type Slots<M> = (M | undefined)[];

/** An entity between owners. */
interface Limbo {
  readonly untilMs: number;
  readonly stepX: number;
  readonly stepY: number;
  /** The tick that its pose is of, and the last to which it may be carried on. */
  tick: number;
  readonly lastTick: number;
}

const COAST_TICKS = 4;

/** The mirrors of all the entities in the cells that one member watches. */
export class Replica<M extends Mirror = Mirror> {
  readonly mirrors = new Map<string, M>();
  onNotice: (mirror: M, json: string) => void = () => {};
  readonly #catalog: Catalog;
  readonly #make: (id: Id, type: EntityType, space: string) => M;
  readonly #spaces = new Map<string, Map<number, WatchedCell<M>>>();
  readonly #unsettled = new Set<WatchedCell<M>>();
  readonly #limbo = new Map<M, Limbo>();
  readonly #ignored: Pose = { x: 0, y: 0, z: 0, heading: 0 };

  constructor(catalog: Catalog, make: (id: Id, type: EntityType, space: string) => M) {
    this.#catalog = catalog;
    this.#make = make;
  }

  cell(space: string, key: number): WatchedCell<M> | undefined {
    return this.#spaces.get(space)?.get(key);
  }

  /** Watches the cells of a box until they are given to `unwatch`. */
  watch(space: string, box: Box): WatchedCell<M>[] {
    const cells = this.#spaces.get(space) ?? new Map<number, WatchedCell<M>>();
    this.#spaces.set(space, cells);
    const watched: WatchedCell<M>[] = [];
    eachCell(box, (column, row) => {
      const key = cellKey(column, row);
      let cell = cells.get(key);
      if (!cell) {
        cell = new WatchedCell(space, key, column, row);
        cells.set(key, cell);
      }
      if (cell.watchers++ === 0) this.#unsettled.add(cell);
      watched.push(cell);
    });
    return watched;
  }

  unwatch(cells: readonly WatchedCell<M>[]): void {
    for (const cell of cells) if (--cell.watchers === 0) this.#unsettled.add(cell);
  }

  /** How the set of watched cells has changed since the last call. */
  settle(): { add: CellName[]; remove: CellName[] } {
    const [add, remove]: [CellName[], CellName[]] = [[], []];
    for (const cell of this.#unsettled) {
      const wanted = cell.watchers > 0;
      if (wanted !== cell.announced) (wanted ? add : remove).push([cell.space, cell.key]);
      cell.announced = wanted;
      if (!wanted) this.#spaces.get(cell.space)?.delete(cell.key);
      if (this.#spaces.get(cell.space)?.size === 0) this.#spaces.delete(cell.space);
    }
    this.#unsettled.clear();
    return { add, remove };
  }

  announced(): CellName[] {
    const cells = [...this.#spaces.values()].flatMap((space) => [...space.values()]);
    return cells.filter(({ announced }) => announced).map(({ space, key }) => [space, key]);
  }

  apply(slots: Slots<M>, bytes: Uint8Array, tick: number, nowMs: number): void {
    const from = new Reader(bytes);
    while (!from.done) {
      const op = from.u8();
      const slot = from.uint();
      const mirror = slots[slot];
      if (op === OP.pose || op === OP.jump) {
        readPose(from, mirror ?? this.#ignored);
        if (mirror && op === OP.jump) mirror.jumped = true;
      } else if (op === OP.fields) readFields(from, (index, field) => mirror?.setField(index, field));
      else if (op === OP.enter) this.#enter(slots, slot, from);
      else if (op === OP.moved) this.#moved(mirror, from, tick, nowMs);
      else if (op === OP.notice) {
        const json = from.string();
        if (mirror) this.onNotice(mirror, json);
      } else if (mirror) this.#remove(mirror);
    }
  }

  /** A feed has ended. Its entities stay a while, for a new feed to speak for them. */
  orphan(slots: Slots<M>, nowMs: number): void {
    for (const mirror of slots) {
      if (mirror) this.#suspend(mirror, { untilMs: nowMs + TIMES.limboMs, stepX: 0, stepY: 0, tick: 0, lastTick: 0 });
    }
  }

  expire(nowMs: number): void {
    for (const [mirror, { untilMs }] of this.#limbo) if (nowMs >= untilMs) this.#remove(mirror);
  }

  /** Carries entities that are between regions on to this tick, so that a slow bus does not make them stumble. */
  coast(tick: number): void {
    for (const [mirror, limbo] of this.#limbo) {
      const ticks = Math.min(tick, limbo.lastTick) - limbo.tick;
      if (ticks <= 0) continue;
      mirror.x += limbo.stepX * ticks;
      mirror.y += limbo.stepY * ticks;
      limbo.tick += ticks;
    }
  }

  #enter(slots: Slots<M>, slot: number, from: Reader): void {
    const id = from.string() as Id;
    const region = from.string();
    const stamp = { generation: from.uint(), hop: from.uint() };
    const jumped = from.u8() === 1;
    let mirror = this.mirrors.get(id);
    if (mirror && compareStamps(stamp, mirror) < 0) {
      readPose(from, this.#ignored);
      readFields(from, () => {});
      return;
    }
    const space = spaceOfRegion(region);
    if (mirror?.space !== space) {
      if (mirror) this.#remove(mirror);
      mirror = this.#make(id, typeOfEntity(this.#catalog, id)!, space);
      this.mirrors.set(id, mirror);
    }
    this.#disown(mirror);
    this.#limbo.delete(mirror);
    while (slots.length < slot) slots.push(undefined);
    slots[slot] = mirror;
    mirror.feed = slots;
    mirror.slot = slot;
    mirror.region = region;
    mirror.generation = stamp.generation;
    mirror.hop = stamp.hop;
    mirror.jumped ||= jumped;
    readPose(from, mirror);
    readFields(from, (index, field) => mirror.setField(index, field));
    this.#place(mirror);
  }

  #moved(mirror: M | undefined, from: Reader, tick: number, nowMs: number): void {
    readPose(from, mirror ?? this.#ignored);
    const jumped = from.u8() === 1;
    const [stepX, stepY] = [from.f64(), from.f64()];
    if (!mirror) return;
    mirror.jumped ||= jumped;
    this.#suspend(mirror, { untilMs: nowMs + TIMES.limboMs, stepX, stepY, tick, lastTick: tick + COAST_TICKS });
    this.#place(mirror);
  }

  #suspend(mirror: M, limbo: Limbo): void {
    this.#disown(mirror);
    this.#limbo.set(mirror, limbo);
  }

  #remove(mirror: M): void {
    this.#disown(mirror);
    this.#lift(mirror);
    this.#limbo.delete(mirror);
    this.mirrors.delete(mirror.id);
    mirror.gone = true;
  }

  #disown(mirror: M): void {
    if (mirror.feed) mirror.feed[mirror.slot] = undefined;
    mirror.feed = null;
  }

  #place(mirror: M): void {
    const cell = this.cell(mirror.space, cellAt(mirror.x, mirror.y));
    if (cell === mirror.cell) return;
    this.#lift(mirror);
    if (!cell) return;
    mirror.cell = cell;
    mirror.indexInCell = cell.mirrors.push(mirror) - 1;
  }

  #lift(mirror: M): void {
    const last = mirror.cell?.mirrors.pop();
    if (last && last !== mirror) {
      mirror.cell!.mirrors[mirror.indexInCell] = last;
      last.indexInCell = mirror.indexInCell;
    }
    mirror.cell = null;
  }
}
