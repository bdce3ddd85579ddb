import { timeToReach } from "../geometry/contact.ts";
import { orientedBox } from "../geometry/oriented-box.ts";
import { clamp, type Outline, type Point } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { Sweep } from "../geometry/sweep.ts";
import type { Wall } from "../geometry/walls.ts";
import { STEPS_PER_METRE } from "../protocol/wire/constants.ts";
import type { VehicleNews } from "../protocol/wire/motion.ts";
import { Collider } from "../space/solids/collider.ts";
import { isShut } from "../space/solids/solid.ts";
import type { View } from "./view.ts";

/** Other entities are extrapolated for at most this long. */
const AHEAD_SECONDS = 0.5;
/** While a zone keeps refusing the player, the server says so once a second. */
const BARRIER_SECONDS = 3;

const sweep = new Sweep();

/** What stops the predicted player, besides walls: the entities in its view, and the zones that have refused it. */
export class ClientCollider extends Collider {
  /** While the player steers, the vehicle is what moves, and its own riders do not block it. */
  vehicle: VehicleNews | null = null;
  readonly #view: View;
  #walls: readonly Wall[] = [];
  #tick = 0;
  #type = "";
  #blockedBy: readonly string[] = [];
  #barriers: { readonly walls: readonly Wall[]; readonly untilTick: number }[] = [];

  constructor(view: View) {
    super();
    this.#view = view;
    this.dt = 1 / view.schema.tickRate;
  }

  /** Call it before each predicted step. */
  prepare(tick: number, walls: readonly Wall[], dimensions: number): void {
    const type = this.vehicle ? this.#view.schema.types[this.vehicle.type]!.name : this.#view.own.type;
    const { radius = 0, blockedBy = [] } = this.#view.schema.types.find(({ name }) => name === type)!;
    [this.#tick, this.#walls, this.#type, this.#blockedBy] = [tick, walls, type, blockedBy];
    this.radius = radius;
    this.depth = dimensions - 2;
  }

  addBarrier(segments: readonly Outline[]): void {
    const walls = segments.map((points) => ({ points, solid: false }));
    const untilTick = this.#view.tick + BARRIER_SECONDS / this.dt;
    this.#barriers = [...this.#barriers.slice(-7), { walls, untilTick }];
  }

  /** Whether a step crosses the edge of a zone that has refused the player. The server drops the whole of such a step. */
  refuses(from: Point, to: Point): boolean {
    return this.#barriers.some(({ walls, untilTick }) => this.#tick < untilTick && crosses(walls, from, to));
  }

  /** Forgets the barriers that the server has let the player cross, or all of them after a teleport. */
  moved(from: Point | null, to: Point): void {
    this.#barriers = this.#barriers.filter(({ walls }) => from && !crosses(walls, from, to));
  }

  protected gather(at: Readonly<Position>, metres: number): void {
    const view = this.#view;
    // The server's step meets the poses of the tick before.
    const ticks = clamp(this.#tick - 1 - view.tick, -AHEAD_SECONDS / this.dt, AHEAD_SECONDS / this.dt);
    for (const listed of this.#blockedBy.length > 0 ? view.listed : []) {
      const { id, type, portal, state, latest } = listed.shown;
      if (portal !== null || !this.#blockedBy.includes(type) || this.vehicle?.seats.some((seat) => seat[0] === id))
        continue;
      const { radius = 0, solid, blockedBy } = this.#view.schema.types.find(({ name }) => name === type)!;
      const [x, y, z, stepX, stepY, stepZ] = [listed.x, listed.y, listed.z, listed.vx, listed.vy, listed.vz].map(
        (steps) => steps / STEPS_PER_METRE,
      ) as [number, number, number, number, number, number];
      const [dx, dy, dz] = [stepX * ticks, stepY * ticks, stepZ * ticks];
      const extent = solid ? solid.size[0] + solid.size[1] + Math.hypot(stepX, stepY) : radius;
      if (Math.hypot(x - at.x, y - at.y) > metres + extent + Math.hypot(dx, dy)) continue;
      if (solid) {
        const box = orientedBox(x + dx, y + dy, latest.heading, solid.size);
        if (isShut(solid, { ...state, ...listed.hidden })) this.boxes.push({ ...box, stepX, stepY });
        continue;
      }
      // An entity that the player blocks will stop at the player, and must not be extrapolated into it.
      const isMutual = blockedBy?.includes(this.#type) === true;
      const [awayX, awayY, awayZ] = [x - at.x, y - at.y, this.depth * (z - at.z)];
      const isComing = isMutual && ticks > 0 && awayX * dx + awayY * dy + awayZ * dz < 0;
      const share = isComing ? Math.min(1, timeToReach(awayX, awayY, awayZ, dx, dy, dz, radius + this.radius)) : 1;
      this.addBody(x + dx * share, y + dy * share, z + dz * share, radius, isMutual);
    }
  }

  protected slideAlong(body: Position, dx: number, dy: number, radius: number, more: readonly Wall[]): void {
    sweep.slide(body, dx, dy, radius, more.length > 0 ? this.#walls.concat(more) : this.#walls);
  }

  /** A replay must give the same result each time. */
  protected random(): number {
    return 0;
  }
}

function crosses(walls: readonly Wall[], from: Point, to: Point): boolean {
  return sweep.cast(from, to.x - from.x, to.y - from.y, 0, walls) < 1;
}
