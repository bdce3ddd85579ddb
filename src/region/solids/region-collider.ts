import { POSE_SIZE } from "../../feed/table.ts";
import { extentOf } from "../../game/solids.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Wall } from "../../geometry/walls.ts";
import { Collider } from "../../space/solids/collider.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import type { Blockers } from "./blockers.ts";
import type { Coverage } from "./coverage.ts";

/** How often an entity that is wedged gives way, and by what share of its radius. */
const YIELDS_PER_SECOND = { amongFew: 2, inCrowd: 10 };
const CROWD = 3;
const YIELD_SHARE = 0.5;

/** The collider of one region. It moves one entity at a time, against the mirrors of the others. */
export class RegionCollider extends Collider {
  /** The entity whose step is being worked out. */
  entity!: RegionEntity;
  readonly #region: Region;
  readonly #blockers: Blockers;
  readonly #coverage: Coverage;
  /** By the index of a type, the extent of the largest solid that blocks it, or 0. */
  readonly #extents: readonly number[];

  constructor(region: Region, blockers: Blockers, coverage: Coverage) {
    super();
    this.#region = region;
    this.#blockers = blockers;
    this.#coverage = coverage;
    this.#extents = blockers.solidsFor.map((all) => Math.max(0, ...all.map(({ type }) => extentOf(type))));
    this.dt = region.stepContext.dt;
    this.depth = region.space.dimensions - 2;
  }

  select(entity: RegionEntity): void {
    this.entity = entity;
    this.radius = entity.type.radius;
  }

  protected gather(at: Readonly<Position>, metres: number): void {
    const { entity } = this;
    const blockers = this.#blockers;
    const { poses } = this.#region.context.replica.table;
    for (const blocker of blockers.bodiesFor[entity.type.index]!) {
      const count = blockers.search(blocker, at, metres, entity);
      for (let index = 0; index < count; index++) {
        const pose = blockers.rows[index]! * POSE_SIZE;
        this.addBody(poses[pose]!, poses[pose + 1]!, poses[pose + 2]!, blocker.metres, blocker.isMutual);
      }
    }
    blockers.addBoxes(this.boxes, blockers.solidsFor[entity.type.index]!, at, metres, entity, entity.tick);
  }

  protected slideAlong(body: Position, dx: number, dy: number, radius: number, more: readonly Wall[]): void {
    const extent = this.#extents[this.entity.type.index]!;
    const share = extent > 0 ? this.#coverage.allowed(body, dx, dy, extent + radius) : 1;
    this.#region.space.slide(body, dx * share, dy * share, radius, more);
  }

  protected random(): number {
    return this.#region.context.host.random();
  }

  /** A crowd forms an arch across a doorway, which would stand for ever unless one of its ends stepped back. */
  protected override wedged(body: Position, radius: number, bodiesNear: number): void {
    const { x, y, isMutual } = this.contact;
    const rate = bodiesNear < CROWD ? YIELDS_PER_SECOND.amongFew : YIELDS_PER_SECOND.inCrowd;
    if (!isMutual || this.random() >= rate * this.dt) return;
    // The wall takes most of a step straight away from the contact, and the rest would leave no gap to move into.
    const metres = radius * YIELD_SHARE;
    const probe = { ...body };
    this.slideAmongBoxes(probe, x * metres, y * metres, radius);
    const [dx, dy] = [probe.x - body.x, probe.y - body.y];
    const scale = metres / (Math.hypot(dx, dy) || 1);
    this.slideAmongBoxes(body, dx * scale, dy * scale, radius);
  }
}
