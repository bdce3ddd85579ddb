import { messageOf, quote } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import type { Row } from "../../ports/store.ts";
import { removeRow } from "../../ports/store.ts";
import { JUST_SPAWNED, newRecord } from "../../protocol/rows/entities.ts";
import type { SlotRecord } from "../../protocol/rows/rows.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import type { Cell } from "../../space/rooms/compass.ts";
import { nameOfCell } from "../../space/rooms/compass.ts";
import type { Rooms } from "../../space/rooms/rooms.ts";
import type { GeneratedEntity, GeneratedRoom } from "../../space/rooms/types.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { roomsAround, Wakers } from "./room-wakers.ts";

interface LiveRoom {
  readonly name: string;
  readonly blueprint: GeneratedRoom;
  wantedMs: number;
  /** When to ask the store which of its generated entities it should have. */
  checkMs: number;
}

/** For each region and tick. */
const WAKES = 16;
const VISITS = 8;
/** How often a live room looks for a generated entity that may regrow, while that is alive somewhere. */
const REGROW_POLL_MS = 5000;
/** Rooms are asked for once a second, and a region that has just moved has yet to be asked. */
const CALL_MS = 2.5 * TIMES.pollMs;

/** The live rooms of one region: it wakes them, spawns their generated entities, and clears both away, a few each tick. */
export class LiveRooms {
  readonly live = new Map<string, LiveRoom>();
  readonly #region: Region;
  readonly #rooms: Rooms;
  readonly #wakers: Wakers;
  readonly #wanted = new Map<string, Cell>();
  readonly #due = new Set<LiveRoom>();
  /** The slots of the unmodified entities that are here, and those whose rows are on their way to the store. */
  readonly #filled = new Set<string>();
  readonly #unsettled = new Set<string>();
  /** The generated entities that despawn when nobody is near. */
  readonly #fading = new Set<RegionEntity>();
  #roomsInTurn: Iterator<LiveRoom> = [].values();
  #entitiesInTurn: Iterator<RegionEntity> = [].values();
  #reading = false;

  constructor(region: Region, rooms: Rooms) {
    this.#region = region;
    this.#rooms = rooms;
    this.#wakers = new Wakers(region, rooms);
  }

  get idle(): boolean {
    return this.live.size + this.#wanted.size + this.#fading.size + this.#wakers.size === 0;
  }

  added(entity: RegionEntity): void {
    const { origin } = entity.where;
    this.#wakers.add(entity);
    if (origin?.slot) this.#fading.add(entity);
    if (origin?.kept === false) this.#filled.add(origin.slot!);
  }

  removed(entity: RegionEntity): void {
    const { origin } = entity.where;
    this.#wakers.remove(entity);
    this.#fading.delete(entity);
    if (origin?.kept === false) this.#filled.delete(origin.slot!);
  }

  /** The slot's row is in the write batch. Until that has landed, the store's word on it is out of date. */
  awaitCommit(slot: string): void {
    this.#filled.delete(slot);
    this.#unsettled.add(slot);
    this.#region.ownership.batch.landed.push(() => {
      const room = this.live.get(homeOf(slot));
      this.#unsettled.delete(slot);
      if (room) room.checkMs = 0;
    });
  }

  /** Somebody is in this cell, which may be another region's. */
  want(center: Cell, reach: number): void {
    const region = this.#region;
    region.nearMs = region.context.host.steady();
    for (const cell of region.instanceClosed ? [] : roomsAround(this.#rooms, center, reach, region.square.box)) {
      const name = nameOfCell(cell);
      const room = this.live.get(name);
      if (room) room.wantedMs = region.nearMs;
      else this.#wanted.set(name, cell);
    }
  }

  maintain(): void {
    this.#wakers.maintain();
    let wakes = 0;
    for (const [name, cell] of this.#wanted) {
      if (wakes++ === WAKES) break;
      this.#wanted.delete(name);
      this.#wake(name, cell);
    }
    this.#roomsInTurn = visit(this.live, this.#roomsInTurn, (room) => this.#visitRoom(room));
    if (this.#region.age * this.#region.context.rules.catalog.tickMs >= CALL_MS) {
      this.#entitiesInTurn = visit(this.#fading, this.#entitiesInTurn, (entity) => this.#visitEntity(entity));
    }
    if (this.#due.size > 0 && !this.#reading) this.#read();
  }

  #wake(name: string, cell: Cell): void {
    const { context, space, steadyMs } = this.#region;
    const blueprint = this.#rooms.get(cell)!;
    const room = { name, blueprint, wantedMs: steadyMs, checkMs: Infinity };
    const { generated, failure } = blueprint;
    this.live.set(name, room);
    context.host.count("rooms_woken");
    if (generated.length > 0) this.#due.add(room);
    if (!failure) return;
    const { error } = failure;
    context.host.count("handler_errors");
    const message = `the room ${name} of the space ${quote(space.template)} stays closed, since its generator failed`;
    context.host.log("error", `${message}: ${messageOf(error)}`, {
      stack: error instanceof Error ? error.stack : undefined,
    });
  }

  #visitRoom(room: LiveRoom): void {
    const { steadyMs } = this.#region;
    this.#rooms.retain(room.blueprint);
    if (steadyMs >= room.checkMs) this.#due.add(room);
    if (steadyMs - room.wantedMs < Math.max(CALL_MS, this.#rooms.rules.graceMs)) return;
    this.live.delete(room.name);
    this.#due.delete(room);
  }

  #visitEntity(entity: RegionEntity): void {
    const { origin, journey } = entity.where;
    if (!origin?.slot || (origin.kept && entity.type.stored)) this.#fading.delete(entity);
    else if (entity.hold || journey || entity.destination) return;
    else if (!origin.kept && this.live.has(homeOf(origin.slot))) return;
    else if (!this.#isWatched(entity)) this.#region.despawn(entity, true);
  }

  /** Within the margin, an entity may stand in a neighbour's room. The nearest room of this region then counts. */
  #isWatched({ body }: RegionEntity): boolean {
    const { minX, minY, maxX, maxY } = this.#region.square.box;
    const [x, y] = [Math.min(Math.max(body.x, minX), maxX - 1), Math.min(Math.max(body.y, minY), maxY - 1)];
    return this.live.has(nameOfCell(this.#rooms.cellAt({ x, y, z: body.z })));
  }

  #read(): void {
    const region = this.#region;
    const asked = [...this.#due].flatMap((room) => {
      room.checkMs = Infinity;
      const slots = room.blueprint.generated.map((generated) => ({
        room,
        generated,
        slot: this.#slotOf(room, generated),
      }));
      return slots.filter(({ slot }) => this.#isOpen(slot));
    });
    this.#due.clear();
    if (asked.length === 0) return;
    this.#reading = true;
    const take = (rows: (Row | undefined)[]): void => {
      this.#reading = false;
      asked.forEach(({ room, generated, slot }, index) => {
        if (this.live.get(room.name) !== room || !this.#isOpen(slot)) return;
        if (region.ownership.phase !== "open") room.checkMs = region.steadyMs + TIMES.retryMs;
        else if (rows[index]) this.#wait(room, generated, rows[index] as Row<SlotRecord>, slot);
        else this.#spawn(room, generated, slot);
      });
    };
    const keys = asked.map(({ slot }) => keyOf.slot(slot));
    region.context.store.read(keys, take, () => region.ownership.phase !== "closed");
  }

  #isOpen(slot: string): boolean {
    return !this.#filled.has(slot) && !this.#unsettled.has(slot);
  }

  /** The slot is taken. Once its time is up, its row is deleted, and then the room is looked at again. */
  #wait(
    room: LiveRoom,
    { regrowMs }: GeneratedEntity,
    { key, version, value: { untilMs } }: Row<SlotRecord>,
    slot: string,
  ): void {
    const { nowMs, steadyMs, ownership } = this.#region;
    if (untilMs === null || nowMs < untilMs) {
      room.checkMs = Math.min(room.checkMs, steadyMs + waitFor(untilMs, regrowMs, nowMs));
      return;
    }
    ownership.batch.amend(removeRow({ key, version }));
    this.awaitCommit(slot);
  }

  #spawn({ blueprint }: LiveRoom, { type, x, y, heading, state, regrowMs }: GeneratedEntity, slot: string): void {
    const region = this.#region;
    const { context, space, tick } = region;
    const { size } = this.#rooms;
    const at = {
      space: space.name,
      x: blueprint.x * size + x,
      y: blueprint.y * size + y,
      z: blueprint.z * size,
      heading,
    };
    const whereabouts = { ...JUST_SPAWNED, origin: { slot, regrowMs, kept: false } };
    const record = { ...newRecord(context.mint(type), at, state, null), tick, whereabouts };
    region.spawn(region.createEntity(record));
  }

  #slotOf({ name }: LiveRoom, { slot }: GeneratedEntity): string {
    return `${this.#region.space.name}@${name}/${slot}`;
  }
}

/** How long until a slot that is taken should be read again. */
function waitFor(untilMs: number | null, regrowMs: number | null, nowMs: number): number {
  if (untilMs === null) return regrowMs === null ? Infinity : REGROW_POLL_MS;
  // A longer wait than its whole regrowth may be this worker's wrong clock, which can be right again by then.
  return Math.min(untilMs - nowMs, Math.max(regrowMs ?? Infinity, REGROW_POLL_MS));
}

function homeOf(slot: string): string {
  const start = slot.lastIndexOf("@") + 1;
  return slot.slice(start, slot.indexOf("/", start));
}

/** Goes on through a collection from where the last tick stopped, so that all of it is seen within two seconds or so. */
function visit<T>(all: Set<T> | Map<string, T>, turn: Iterator<T>, see: (item: T) => void): Iterator<T> {
  for (let left = Math.max(VISITS, all.size / 40); left > 0; left--) {
    const next = turn.next();
    if (next.done) return all.values();
    see(next.value);
  }
  return turn;
}
