import { TIMES } from "../../base/limits.ts";
import type { Box } from "../../geometry/shapes.ts";
import { boxContains } from "../../geometry/shapes.ts";
import type { Cell } from "../../space/rooms/compass.ts";
import { cellsGained } from "../../space/rooms/compass.ts";
import type { Rooms } from "../../space/rooms/rooms.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

/** The entities of one region that keep rooms live. Each asks the regions that own the rooms around it for them, as it moves and once a second. */
export class Wakers {
  readonly #region: Region;
  readonly #rooms: Rooms;
  readonly #calls = new Map<RegionEntity, { cell: Cell | null; dueMs: number }>();

  constructor(region: Region, rooms: Rooms) {
    this.#region = region;
    this.#rooms = rooms;
  }

  get size(): number {
    return this.#calls.size;
  }

  add(entity: RegionEntity): void {
    if (entity.player || entity.type.wakesRooms) this.#calls.set(entity, { cell: null, dueMs: 0 });
  }

  remove(entity: RegionEntity): void {
    this.#calls.delete(entity);
  }

  maintain(): void {
    const { steadyMs, space } = this.#region;
    for (const [{ body, player }, call] of this.#calls) {
      const cell = this.#rooms.cellAt(body);
      if (steadyMs < call.dueMs && cell.x === call.cell!.x && cell.y === call.cell!.y && cell.z === call.cell!.z)
        continue;
      call.cell = cell;
      call.dueMs = this.#call(cell, player ? space.roomReach : 1) ? steadyMs + TIMES.pollMs : 0;
    }
  }

  /** Gives whether every owner is awake. */
  #call(cell: Cell, reach: number): boolean {
    const { context, space, id, rooms: own } = this.#region;
    const rooms = this.#rooms;
    const [columns, rows] = [new Map<number, number>(), new Map<number, number>()];
    for (let offset = -reach; offset <= reach; offset++) {
      for (const other of [
        rooms.resolve({ ...cell, x: cell.x + offset }),
        rooms.resolve({ ...cell, y: cell.y + offset }),
      ]) {
        if (!other) continue;
        const center = rooms.centerOf(other);
        const { x, y } = space.grid.toUnits(center);
        columns.set(x, center.x);
        rows.set(y, center.y);
      }
    }
    let heard = true;
    for (const x of columns.values()) {
      for (const y of rows.values()) {
        const owner = space.grid.regionAt(x, y)!.id;
        if (owner === id) own!.want(cell, reach);
        else if (context.reach(owner)) context.tell({ kind: "rooms", region: owner, cell, reach });
        else heard = false;
      }
    }
    return heard;
  }
}

/** The rooms within reach of a cell whose middles are in the box, nearest first. */
export function roomsAround(rooms: Rooms, center: Cell, reach: number, box: Box): Cell[] {
  const found: { cell: Cell; distance: number }[] = [];
  for (const given of cellsGained(null, center, reach)) {
    const cell = rooms.resolve(given);
    if (!cell) continue;
    const { x, y } = rooms.centerOf(cell);
    if (boxContains(box, x, y)) found.push({ cell, distance: (given.x - center.x) ** 2 + (given.y - center.y) ** 2 });
  }
  return found.sort((a, b) => a.distance - b.distance).map(({ cell }) => cell);
}
