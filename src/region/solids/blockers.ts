import type { Mirror } from "../../feed/mirror.ts";
import { POSE_SIZE } from "../../feed/table.ts";
import type { EntityType } from "../../game/catalog.ts";
import { extentOf } from "../../game/solids.ts";
import { orientedBox } from "../../geometry/oriented-box.ts";
import type { Box } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { cellKey, cellOf } from "../../space/grid/cells.ts";
import type { SolidBox } from "../../space/solids/collider.ts";
import { isShut } from "../../space/solids/solid.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

/** An entity type that can be in the way. */
export interface BlockerType {
  readonly type: EntityType;
  /** How far from its published position such an entity may matter. */
  readonly metres: number;
  /** Whether it is blocked in turn by the type that it blocks. */
  readonly isMutual: boolean;
}

export interface MirroredBox extends SolidBox {
  readonly mirror: Mirror;
  readonly heading: number;
}

const now: Position = { x: 0, y: 0, z: 0 };
const before: Position = { x: 0, y: 0, z: 0 };

/** Finds bodies and solids among the mirrors, so that an answer does not depend on where the borders are. */
export class Blockers {
  /** Every solid type. */
  readonly solids: readonly BlockerType[];
  /** By the index of a type, the types in its `blockedBy`. */
  readonly bodiesFor: readonly (readonly BlockerType[])[];
  readonly solidsFor: readonly (readonly BlockerType[])[];
  /** The table's rows that the last `search` found. */
  readonly rows: number[] = [];
  readonly #region: Region;
  readonly #watched: Box;
  readonly #boxes = new WeakMap<Mirror, MirroredBox>();

  constructor(region: Region, watched: Box) {
    const { types } = region.context.rules.catalog;
    const blocker = (type: EntityType, of?: EntityType): BlockerType => ({
      type,
      // A solid that has moved may have passed over an entity on its way.
      metres: extentOf(type) + (type.solid ? region.space.strayMetres : 0),
      isMutual: of !== undefined && !of.solid && type.blockedBy.includes(of.name),
    });
    const listed = types.map((of) =>
      types.flatMap((type) => (of.blockedBy.includes(type.name) ? blocker(type, of) : [])),
    );
    this.solids = types.flatMap((type) => (type.solid ? blocker(type) : []));
    this.bodiesFor = listed.map((all) => all.filter(({ type }) => !type.solid));
    this.solidsFor = listed.map((all) => all.filter(({ type }) => type.solid));
    this.#region = region;
    this.#watched = watched;
  }

  /**
   * Fills `rows` with the entities of a type that may be within `metres` of a point, and returns how many there are. It
   * leaves out `self` and its riders, and other levels of rooms. A solid is a wall, so it reaches to any height.
   */
  search(
    blocker: Omit<BlockerType, "isMutual">,
    at: Readonly<Position>,
    metres: number,
    self: RegionEntity | null,
  ): number {
    const { space, context } = this.#region;
    const { cellMetres: side, rooms } = space;
    const { poses, mirrors } = context.replica.table;
    const cells = context.replica.cellsOf(space.name);
    const { type } = blocker;
    const { x, y, z } = at;
    const reach = metres + blocker.metres;
    const depth = type.solid ? 0 : space.dimensions - 2;
    const watched = this.#watched;
    const firstColumn = cellOf(Math.max(x - reach, watched.minX), side);
    const lastColumn = cellOf(Math.min(x + reach, watched.maxX), side);
    const lastLine = cellOf(Math.min(y + reach, watched.maxY), side);
    let count = 0;
    for (let line = cellOf(Math.max(y - reach, watched.minY), side); line <= lastLine; line++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        const candidates = cells?.get(cellKey(column, line))?.rowsByType[type.index];
        if (!candidates) continue;
        for (const row of candidates) {
          const pose = row * POSE_SIZE;
          const squared = (poses[pose]! - x) ** 2 + (poses[pose + 1]! - y) ** 2 + depth * (poses[pose + 2]! - z) ** 2;
          if (squared > reach * reach) continue;
          const mirror = mirrors[row]!;
          if (self && (mirror.id === self.id || self.where.riders.includes(mirror.id))) continue;
          if (!rooms || rooms.cellAt(mirror).z === rooms.cellAt(at).z) this.rows[count++] = row;
        }
      }
    }
    return count;
  }

  /** Adds the boxes of the solids that are shut, and may be within `metres` of a point, as they were at a tick. */
  addBoxes(
    into: { push(box: MirroredBox): unknown },
    types: readonly BlockerType[],
    at: Readonly<Position>,
    metres: number,
    self: RegionEntity | null,
    tick: number,
  ): void {
    const { mirrors } = this.#region.context.replica.table;
    for (const blocker of types) {
      for (let index = this.search(blocker, at, metres, self) - 1; index >= 0; index--) {
        const mirror = mirrors[this.rows[index]!]!;
        if (!isShut(mirror.type.solid!, mirror.state)) continue;
        const box = this.#boxOf(mirror, tick);
        const reach = metres + box.halfX + box.halfY + Math.abs(box.stepX) + Math.abs(box.stepY);
        if ((box.x - at.x) ** 2 + (box.y - at.y) ** 2 <= reach * reach) into.push(box);
      }
    }
  }

  /** As `addBoxes`, by default for the present. */
  boxesNear(
    types: readonly BlockerType[],
    at: Readonly<Position>,
    metres: number,
    self: RegionEntity | null,
    tick = this.#region.tick,
  ): MirroredBox[] {
    const boxes: MirroredBox[] = [];
    this.addBoxes(boxes, types, at, metres, self, tick);
    return boxes;
  }

  /** The history forgets a mirror's past when it teleports, so a teleport is no step, and sweeps nobody along. */
  #boxOf(mirror: Mirror, tick: number): MirroredBox {
    const history = this.#region.context.history!;
    history.read(mirror.row, tick, now);
    history.read(mirror.row, tick - 1, before);
    const { x, y } = now;
    const { heading } = mirror;
    const stepX = x - before.x;
    const stepY = y - before.y;
    const known = this.#boxes.get(mirror);
    const isInPlace = known?.x === x && known.y === y && known.heading === heading;
    if (isInPlace && known.stepX === stepX && known.stepY === stepY) return known;
    const box = { ...orientedBox(x, y, heading, mirror.type.solid!.size), stepX, stepY, heading, mirror };
    this.#boxes.set(mirror, box);
    return box;
  }
}
