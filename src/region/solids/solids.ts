import type { Mirror, WatchedCell } from "../../feed/mirror.ts";
import type { SpaceInfo } from "../../game/places.ts";
import { distanceToBox, isInBox } from "../../geometry/oriented-box.ts";
import type { Box, Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { Sweep } from "../../geometry/sweep.ts";
import type { Wall } from "../../geometry/walls.ts";
import type { StepContext } from "../../space/movement/movement.ts";
import { describeSpace } from "../../space/zones/search.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import type { SweepQuery } from "../sweep.ts";
import { Blockers } from "./blockers.ts";
import { Coverage } from "./coverage.ts";
import { Detours } from "./detours.ts";
import { freeSpot } from "./free-spots.ts";
import { RegionCollider } from "./region-collider.ts";

/** An arrival keeps clear of this many others of the same tick. Any further overlap is resolved by pushing. */
const REMEMBERED_ARRIVALS = 64;

const sweep = new Sweep();

/** Collisions between entities in one region. Only a game with `solid`, `blockedBy` or `spacing` has them. */
export class Solids {
  readonly detours: Detours;
  readonly #region: Region;
  readonly #blockers: Blockers;
  readonly #coverage: Coverage;
  readonly #collider: RegionCollider;
  readonly #stepContext: StepContext;
  /** By level of rooms. */
  readonly #infos = new Map<number, SpaceInfo>();
  /** The arrivals that wait for the region's warm-up, and those that have been placed in this tick. */
  readonly #unplaced = new Set<RegionEntity>();
  readonly #placed: RegionEntity[] = [];

  constructor(region: Region, watchedBox: Box, watched: readonly WatchedCell[]) {
    this.#region = region;
    this.#blockers = new Blockers(region, watchedBox);
    this.#coverage = new Coverage(region, watched);
    this.detours = new Detours(region, this.#blockers);
    const collider = new RegionCollider(region, this.#blockers, this.#coverage);
    this.#collider = collider;
    this.#stepContext = {
      ...region.stepContext,
      collider,
      slide: (body, dx, dy, radius) => collider.slide(body, dx, dy, radius),
    };
  }

  /** Call it in each tick, once the warm-up has been updated. */
  update(): void {
    if (this.#blockers.solids.length > 0) this.#coverage.update();
    this.#placed.length = 0;
    if (!this.#region.warmUp.isOver || this.#unplaced.size === 0) return;
    for (const entity of this.#unplaced) if (entity.present) this.place(entity);
    this.#unplaced.clear();
  }

  /** Call it in each tick, once the entities have been published. */
  published(): void {
    if (this.#blockers.solids.length > 0) this.#coverage.announce();
  }

  /**
   * Whether the entity must not take a step yet, because a solid that blocks it may lack a mirror. A solid waits too,
   * since a step that no mirror shows would take it past the entities that it should push.
   */
  holdsBack({ type }: RegionEntity): boolean {
    return (type.solid !== null || this.#blockers.solidsFor[type.index]!.length > 0) && !this.#coverage.isFed;
  }

  /** It serves the entity until the next call. */
  stepContextFor(entity: RegionEntity): StepContext {
    if (entity.type.blockedBy.length === 0) return this.#region.stepContext;
    this.#collider.select(entity);
    return this.#stepContext;
  }

  /** Moves an entity that has just arrived to the nearest spot where nothing blocks it. */
  place(entity: RegionEntity): void {
    const region = this.#region;
    const { body, where, type, space } = entity;
    const spacing = region.context.rules.world.behaviours.get(type.name)?.spacing ?? 0;
    if (type.blockedBy.length === 0 && spacing === 0) return;
    if (where.ride || where.riders.length > 0 || entity.destination) return;
    if (!region.warmUp.isOver) {
      this.#unplaced.add(entity);
      return;
    }
    const { x, y } = this.freeSpot(entity, body, spacing);
    if (this.#placed.push(entity) > REMEMBERED_ARRIVALS) this.#placed.shift();
    if (x === body.x && y === body.y) return;
    const z = Math.max(body.z, region.terrain?.heightAt(x, y) ?? body.z);
    entity.jumpTo({ ...body, space, x, y, z, velocity: [body.vx, body.vy, body.vz] });
    entity.zoneSnapshot = entity.tracker = null;
  }

  freeSpot(entity: RegionEntity, at: Readonly<Position>, spacing = 0): Point {
    return freeSpot(this.#region, this.#blockers, entity, at, this.#placed, spacing);
  }

  /** The solids that would stop an entity within this distance of a point. */
  wallsFor(entity: RegionEntity, at: Readonly<Position>, metres: number): Wall[] {
    const boxes = this.#blockers.boxesNear(this.#blockers.solidsFor[entity.type.index]!, at, metres, entity);
    return boxes.filter((box) => !isInBox(box, at));
  }

  /** The first solid that a ray or a projectile meets. Of two at once, the lower id comes first. */
  cast({ from, to, radius, ignore, solidTicks }: SweepQuery): { time: number; mirror: Mirror } | null {
    const blockers = this.#blockers;
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, z: from.z };
    const [firstTick, lastTick] = solidTicks ?? [this.#region.tick, this.#region.tick];
    const tick = Math.ceil(lastTick);
    const met: { time: number; mirror: Mirror }[] = [];
    const metres = Math.hypot(to.x - from.x, to.y - from.y) / 2 + radius;
    for (const box of blockers.boxesNear(blockers.solids, middle, metres, null, tick)) {
      const { mirror } = box;
      if (ignore.includes(mirror.id)) continue;
      // Relative to the box, so that a moving box cannot step over a slow projectile.
      const start = { x: from.x + box.stepX * (tick - firstTick), y: from.y + box.stepY * (tick - firstTick) };
      const end = { x: to.x + box.stepX * (tick - lastTick), y: to.y + box.stepY * (tick - lastTick) };
      const time = isInBox(box, start) ? 0 : sweep.cast(start, end.x - start.x, end.y - start.y, radius, [box]);
      if (time < 1) met.push({ time, mirror });
    }
    return met.sort((a, b) => a.time - b.time || (a.mirror.id < b.mirror.id ? -1 : 1))[0] ?? null;
  }

  /** The entity's `me.space`, whose `blocked` also sees the solids on the entity's level of rooms. */
  infoFor({ body }: RegionEntity): SpaceInfo {
    const { space, zoneSet, terrain } = this.#region;
    const level = space.rooms?.cellAt(body).z ?? 0;
    const known = this.#infos.get(level);
    if (known) return known;
    const blockers = this.#blockers;
    const { z } = body;
    const touchesSolid = (x: number, y: number, radius: number): boolean =>
      blockers
        .boxesNear(blockers.solids, { x, y, z }, radius, null)
        .some((box) => isInBox(box, { x, y }) || distanceToBox(box, x, y) < radius);
    const info = describeSpace(space, () => zoneSet.snapshot, terrain, touchesSolid);
    this.#infos.set(level, info);
    return info;
  }
}
