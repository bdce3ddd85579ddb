import { timeToReach } from "../../geometry/contact.ts";
import { distanceToBox, exitsFrom, isInBox, type OrientedBox } from "../../geometry/oriented-box.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { SKIN, Sweep } from "../../geometry/sweep.ts";
import type { Wall } from "../../geometry/walls.ts";
import type { Body } from "../movement/movement.ts";

/** A solid entity's box, and how far it has moved in the last tick. */
export interface SolidBox extends OrientedBox {
  readonly stepX: number;
  readonly stepY: number;
}

/** How fast an overlap is resolved, in m/s. */
const SEPARATION_SPEED = 3;
/** Blockers are gathered this many metres beyond what is needed, so that one search serves an ordinary step. */
const SPARE_METRES = 0.75;
const MAX_DEFLECTIONS = 3;
/** A body is its x, y, z and radius, and the number of entities that give way in a collision with it: 1 or 2. */
const BODY_SIZE = 5;
const NO_WALLS: readonly Wall[] = [];

const sweep = new Sweep();

/**
 * Moves one entity among the entities that block it. Those are *bodies*, which are discs or spheres, and the boxes of
 * solids. It never moves another entity. The server and the client's prediction each say what is near, in a subclass.
 */
export abstract class Collider {
  /** The radius of the entity that moves, and the length of a tick in seconds. */
  protected radius = 0;
  protected dt = 0;
  /** 1 in a 3D space, and otherwise 0. */
  protected depth = 0;
  protected readonly boxes: SolidBox[] = [];
  /** The last contact with a body: the direction away from that body, and whether it gives way too. */
  protected readonly contact = { x: 0, y: 0, z: 0, isMutual: false };
  readonly #bodies: number[] = [];
  #end = 0;
  /** The blockers are known within `#metres` of `#centre`. */
  readonly #centre: Position = { x: 0, y: 0, z: 0 };
  #metres = 0;
  readonly #start: Position = { x: 0, y: 0, z: 0 };

  /** Must call `addBody`, or add to `boxes`, for every blocker that comes within this distance of the point. */
  protected abstract gather(at: Readonly<Position>, metres: number): void;
  /** Slides along the space's walls, and these others. */
  protected abstract slideAlong(body: Position, dx: number, dy: number, radius: number, more: readonly Wall[]): void;
  /** A number in [0, 1), which breaks ties. */
  protected abstract random(): number;
  /** Called when a move has ended between a wall and the body of `contact`. */
  protected wedged?(body: Position, radius: number, bodiesNear: number): void;

  /** Resolves the overlaps that others have caused since the entity's last step. */
  beforeStep(body: Body): void {
    this.#metres = -1;
    this.#cover(body, this.radius);
    if (this.#end > 0) this.#leaveBodies(body);
    // A box comes last, so that no crowd can hold an entity inside it.
    if (this.boxes.length > 0) for (const box of [...this.boxes]) this.#leaveBox(body, box);
    if (this.depth) copyPosition(this.#start, body);
  }

  /** For `StepContext.slide`. */
  slide(body: Body, dx: number, dy: number, radius: number): void {
    // A move is tested against bodies for twice its length.
    this.#cover(body, 2 * Math.sqrt(dx * dx + dy * dy) + radius);
    if (this.#end === 0 || this.depth) this.slideAmongBoxes(body, dx, dy, radius);
    else this.#move(body, dx, dy, 0, radius);
  }

  /** A step changes z by itself, so in 3D only the whole step can be swept against bodies. */
  afterStep(body: Body): void {
    if (!this.depth) return;
    const [start, { radius, contact }] = [this.#start, this];
    const [dx, dy, dz] = [body.x - start.x, body.y - start.y, body.z - start.z];
    this.#cover(start, 2 * Math.hypot(dx, dy, dz) + radius);
    if (this.#cast(start, dx, dy, dz, radius) === 1) return;
    const into = Math.min(0, body.vx * contact.x + body.vy * contact.y + body.vz * contact.z);
    body.vx -= into * contact.x;
    body.vy -= into * contact.y;
    body.vz -= into * contact.z;
    copyPosition(body, start);
    this.#move(body, dx, dy, dz, radius);
  }

  protected addBody(x: number, y: number, z: number, radius: number, isMutual: boolean): void {
    const bodies = this.#bodies;
    bodies[this.#end++] = x;
    bodies[this.#end++] = y;
    bodies[this.#end++] = z;
    bodies[this.#end++] = radius;
    bodies[this.#end++] = isMutual ? 2 : 1;
  }

  /** A box that the entity is inside does not stop it, or its sides would trap the entity. */
  protected slideAmongBoxes(body: Position, dx: number, dy: number, radius: number, except?: SolidBox): void {
    const { boxes } = this;
    const walls = boxes.length > 0 ? boxes.filter((box) => !isInBox(box, body) && !isSame(box, except)) : NO_WALLS;
    this.slideAlong(body, dx, dy, radius, walls);
  }

  #cover(at: Readonly<Position>, metres: number): void {
    const centre = this.#centre;
    const away = Math.abs(at.x - centre.x) + Math.abs(at.y - centre.y) + this.depth * Math.abs(at.z - centre.z);
    if (away + metres <= this.#metres) return;
    copyPosition(centre, at);
    this.#metres = metres + SPARE_METRES;
    this.#end = this.boxes.length = 0;
    this.gather(centre, this.#metres);
  }

  /** Walls and bodies deflect the move in turn, until it meets neither. */
  #move(body: Position, wantedX: number, wantedY: number, wantedZ: number, radius: number): void {
    const { contact } = this;
    const { x, y } = body;
    let dx = wantedX;
    let dy = wantedY;
    let dz = wantedZ;
    let metWall = false;
    let metBody = false;
    for (let deflections = 0; ; deflections++) {
      this.slideAmongBoxes(body, dx, dy, radius);
      const { x: toX, y: toY } = body;
      metWall ||= Math.abs(x + dx - toX) + Math.abs(y + dy - toY) > 1e-6;
      dx = toX - x;
      dy = toY - y;
      body.x = x;
      body.y = y;
      const time = this.#cast(body, dx, dy, dz, radius);
      if (time === 1) {
        body.x = toX;
        body.y = toY;
        body.z += dz;
        break;
      }
      metBody = true;
      const into = (dx * contact.x + dy * contact.y + dz * contact.z) * (1 - time);
      const nextX = dx - into * contact.x;
      const nextY = dy - into * contact.y;
      const nextZ = dz - into * contact.z;
      // A move that points against the wanted direction would make the entity jitter.
      if (deflections === MAX_DEFLECTIONS || nextX * wantedX + nextY * wantedY + nextZ * wantedZ <= 1e-12) {
        this.slideAmongBoxes(body, dx * time, dy * time, radius);
        body.z += dz * time;
        break;
      }
      dx = nextX;
      dy = nextY;
      dz = nextZ;
    }
    if (metWall && metBody && Math.abs(body.x - x) + Math.abs(body.y - y) < SKIN)
      this.wedged?.(body, radius, this.#end / BODY_SIZE);
  }

  /** Returns the fraction of a move that can be made before a body stops it, and sets `contact` if that is under 1. */
  #cast(from: Readonly<Position>, dx: number, dy: number, dz: number, radius: number): number {
    const { contact } = this;
    const bodies = this.#bodies;
    let first = 1;
    for (let at = 0; at < this.#end; at += BODY_SIZE) {
      const x = from.x - bodies[at]!;
      const y = from.y - bodies[at + 1]!;
      const z = this.depth * (from.z - bodies[at + 2]!);
      const reach = radius + bodies[at + 3]!;
      const movers = bodies[at + 4]!;
      if (x * dx + y * dy + z * dz > -1e-9) continue;
      if (timeToReach(x, y, z, movers * dx, movers * dy, movers * dz, reach) > 1) continue;
      const touch = movers * timeToReach(x, y, z, movers * dx, movers * dy, movers * dz, reach + 2 * SKIN);
      // The other may be coming just as fast. Each takes little more than its half of the gap, so they cannot swap sides.
      const time = Math.min(touch, touch / movers + reach / 4 / Math.sqrt(dx * dx + dy * dy + dz * dz));
      if (time > first - 1e-9) continue;
      first = time;
      const length = Math.sqrt((x + dx * time) ** 2 + (y + dy * time) ** 2 + (z + dz * time) ** 2) || 1;
      contact.x = (x + dx * time) / length;
      contact.y = (y + dy * time) / length;
      contact.z = (z + dz * time) / length;
      contact.isMutual = movers === 2;
    }
    return first;
  }

  #leaveBodies(body: Position): void {
    const bodies = this.#bodies;
    let dx = 0;
    let dy = 0;
    let dz = 0;
    for (let at = 0; at < this.#end; at += BODY_SIZE) {
      let x = body.x - bodies[at]!;
      let y = body.y - bodies[at + 1]!;
      const z = this.depth * (body.z - bodies[at + 2]!);
      const distance = Math.sqrt(x * x + y * y + z * z);
      const overlap = this.radius + bodies[at + 3]! - distance;
      if (overlap < SKIN) continue;
      if (distance === 0) {
        const angle = 2 * Math.PI * this.random();
        [x, y] = [Math.cos(angle), Math.sin(angle)];
      }
      const scale = (overlap / bodies[at + 4]! + SKIN) / (distance || 1);
      dx += x * scale;
      dy += y * scale;
      dz += z * scale;
    }
    if (dx === 0 && dy === 0 && dz === 0) return;
    const share = Math.min(1, (SEPARATION_SPEED * this.dt) / Math.sqrt(dx * dx + dy * dy + dz * dz));
    this.#push(body, dx * share, dy * share);
    body.z += dz * share;
  }

  #leaveBox(body: Position, box: SolidBox): void {
    const { radius } = this;
    const { stepX, stepY } = box;
    if (stepX !== 0 || stepY !== 0) {
      // Seen from the box, the entity has moved the other way. Whatever part of that the box stops is a push.
      const to = { x: body.x + stepX, y: body.y + stepY };
      if (!isInBox(box, to)) sweep.slide(to, -stepX, -stepY, radius, [box]);
      if (Math.hypot(to.x - body.x, to.y - body.y) > 1e-6) this.#push(body, to.x - body.x, to.y - body.y, box);
    }
    if (distanceToBox(box, body.x, body.y) >= Math.max(radius, SKIN / 2)) return;
    const exits = exitsFrom(box, body, radius + 2 * SKIN);
    const isOpen = (exit: Point): boolean => {
      const to = { ...body };
      this.#push(to, exit.x, exit.y, box);
      return distanceToBox(box, to.x, to.y) > radius;
    };
    const { x, y } = exits.find(isOpen) ?? exits[0]!;
    const share = Math.min(1, (SEPARATION_SPEED * this.dt) / Math.hypot(x, y));
    this.#push(body, x * share, y * share, box);
  }

  #push(body: Position, dx: number, dy: number, by?: SolidBox): void {
    this.#cover(body, Math.sqrt(dx * dx + dy * dy) + this.radius);
    this.slideAmongBoxes(body, dx, dy, this.radius, by);
  }
}

/** A second search may have made another object for the same box. */
function isSame(box: SolidBox, other: SolidBox | undefined): boolean {
  return other?.points.every((value, index) => value === box.points[index]) === true;
}

function copyPosition(to: Position, from: Readonly<Position>): void {
  to.x = from.x;
  to.y = from.y;
  to.z = from.z;
}
