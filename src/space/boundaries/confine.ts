import type { Vector } from "../../geometry/rotation.ts";
import {
  along,
  centerOf,
  chord,
  fromCenter,
  type Leg,
  legBetween,
  outwards,
  type Position,
} from "../../geometry/spheres.ts";
import type { Boundary } from "./boundary.ts";

export interface Moving extends Position {
  vx: number;
  vy: number;
  vz: number;
}

/** A body stops this far short of a boundary. It is larger than the rounding error of the largest coordinate. */
const SKIN_METRES = 1e-6;
const MAX_BOUNCES = 8;
const RESTITUTION = 0.5;
const AXES: readonly Vector[] = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
  [0, 0, -1],
];

interface Contact {
  readonly metres: number;
  readonly boundary: Boundary;
}

/** Whether the point is inside this boundary, and the boundary is a keep-in sphere. */
export function holds(boundary: Boundary, at: Readonly<Position>): boolean {
  return boundary.reaction === "keep-in" && fromCenter(boundary, at) <= boundary.radius;
}

function keepsOut(boundary: Boundary, at: Readonly<Position>): boolean {
  return boundary.reaction === "keep-out" && fromCenter(boundary, at) < boundary.radius;
}

function allows(boundaries: readonly Boundary[], at: Readonly<Position>, held: boolean): boolean {
  return !boundaries.some((each) => keepsOut(each, at)) && (!held || boundaries.some((each) => holds(each, at)));
}

/**
 * Pushes a point out of any keep-out sphere, to the nearest allowed point on the surface. Other points are returned
 * unchanged.
 */
export function expel(boundaries: readonly Boundary[], at: Readonly<Position>, level: boolean): Readonly<Position> {
  const inside = boundaries.find((each) => keepsOut(each, at));
  if (!inside) return at;
  const held = boundaries.some((each) => holds(each, at));
  const nearest = outwards(inside, level ? { ...at, z: inside.center[2] } : at);
  const exits = [nearest, ...AXES.slice(0, level ? 4 : 6)].map((direction) => {
    const ray = { from: at, direction };
    const spans = boundaries.flatMap((each) => (each.reaction === "keep-out" ? [chord(each, ray) ?? [0, 0]] : []));
    let metres = 0;
    for (const [enters, leaves] of spans.sort((a, b) => a[0] - b[0])) {
      if (enters <= metres + SKIN_METRES) metres = Math.max(metres, leaves + SKIN_METRES);
    }
    return along(ray, metres);
  });
  return exits.find((exit) => allows(boundaries, exit, held)) ?? exits[0]!;
}

/**
 * Bounces a body that has just moved in a straight line from `from` off the boundaries that it hit, and returns the
 * bounce points. The whole path is swept, so a fast body cannot tunnel. With `level`, bounces are horizontal.
 */
export function confine(
  boundaries: readonly Boundary[],
  body: Moving,
  from: Readonly<Position>,
  level: boolean,
): Position[] {
  const bounces: Position[] = [];
  let leg: Leg = { ...legBetween(from, body), from: expel(boundaries, from, level) };
  let end: Readonly<Position> = leg.from === from ? body : along(leg, leg.length);
  let held = boundaries.some((each) => holds(each, leg.from));
  for (let contact = firstContact(boundaries, leg, held); contact; contact = firstContact(boundaries, leg, held)) {
    const { boundary, metres } = contact;
    const keepsIn = boundary.reaction === "keep-in";
    const out = outwards(boundary, along(leg, metres));
    const short = keepsIn ? Math.max(0, boundary.radius - SKIN_METRES) : boundary.radius + SKIN_METRES;
    const touch = along({ from: centerOf(boundary), direction: out }, short);
    const wall = level ? outwards(boundary, { ...touch, z: boundary.center[2] }) : out;
    const reflect = ([x, y, z]: Vector): Vector => {
      const into = x * wall[0] + y * wall[1] + z * wall[2];
      const twice = into > 0 === keepsIn ? 2 * into : 0;
      return [x - twice * wall[0], y - twice * wall[1], z - twice * wall[2]];
    };
    const [vx, vy, vz] = reflect([body.vx, body.vy, body.vz]);
    [body.vx, body.vy, body.vz] = [vx * RESTITUTION, vy * RESTITUTION, vz * RESTITUTION];
    if (level) touch.z = along(leg, metres).z;
    // Where two spheres intersect, a point just off one surface may be on the wrong side of the other.
    const start = allows(boundaries, touch, held || keepsIn) ? touch : leg.from;
    leg = { from: start, direction: reflect(leg.direction), length: (leg.length - metres) * RESTITUTION };
    held = boundaries.some((each) => holds(each, start));
    end = bounces.push(start) < MAX_BOUNCES ? along(leg, leg.length) : start;
    if (end === start) break;
  }
  const { x, y, z } = allows(boundaries, end, held) ? end : leg.from;
  [body.x, body.y, body.z] = [x, y, z];
  return bounces;
}

function firstContact(boundaries: readonly Boundary[], leg: Leg, held: boolean): Contact | null {
  if (leg.length === 0) return null;
  const keepIns: { boundary: Boundary; enters: number; leaves: number }[] = [];
  let first: Contact | null = null;
  for (const boundary of boundaries) {
    const span = boundary.reaction !== "damage" && chord(boundary, leg);
    if (!span || span[0] > leg.length) continue;
    const [enters, leaves] = span;
    if (boundary.reaction === "keep-in") {
      if (leaves >= 0 || holds(boundary, leg.from)) keepIns.push({ boundary, enters, leaves: Math.max(0, leaves) });
    } else if (enters + leaves > 0 && enters < (first?.metres ?? Infinity)) {
      first = { boundary, metres: Math.max(0, enters) };
    }
  }
  // Overlapping keep-in spheres form one volume. A body that enters one from outside is kept in from then on.
  let exit: Contact | null = null;
  for (const { boundary, enters, leaves } of keepIns.sort((a, b) => a.enters - b.enters)) {
    if (exit ? enters > exit.metres : held && enters > SKIN_METRES) break;
    if (!exit || leaves > exit.metres) exit = { boundary, metres: leaves };
  }
  return exit && exit.metres < Math.min(leg.length, first?.metres ?? Infinity) ? exit : first;
}
