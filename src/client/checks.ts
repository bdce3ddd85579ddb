// A door can lead a client to a stranger's server. These refuse the numbers that would hang or poison it.

import { CLIENT_LIMITS } from "../base/limits.ts";
import { checkRange } from "../base/options.ts";
import type { News } from "../protocol/wire/news.ts";
import type { Welcome } from "../protocol/wire/welcome.ts";
import type { FrameChanges, View } from "./view.ts";

/** Far beyond any space, and still exact when it is counted in rooms. */
const FARTHEST = 2 ** 40;

function checkNumbers(numbers: readonly number[], what: string): void {
  for (const number of numbers) checkRange(number, -FARTHEST, FARTHEST, what);
}

export function checkWelcome({ schema, id, helloMs }: Welcome): void {
  if (typeof id !== "string") throw new RangeError("the player's id must be text");
  checkRange(schema.tickRate, 1, 120, "the tick rate");
  checkRange(helloMs, 0, Number.MAX_SAFE_INTEGER, "the time of the hello");
}

export function checkFrame({ own, velocity }: View, { space, zones }: FrameChanges): void {
  const { x, y, z, heading, pitch, roll } = own.latest;
  if (!Number.isFinite(x + y + z + heading + pitch + roll + velocity.vx + velocity.vy + velocity.vz)) {
    throw new RangeError("the player's pose is not finite");
  }
  if (Math.hypot(x, y, z) > FARTHEST) throw new RangeError("the player is beyond every space");
  if (space) checkNumbers([space.unit, space.viewRadius], "a size of the space");
  if (zones) checkNews(zones);
}

function checkNews({ rooms, walls, boundaries, vehicle }: News): void {
  // The first seat is the player's, so it must be there.
  for (const [, offset] of vehicle ? [vehicle.seats[0]!, ...vehicle.seats] : [])
    checkNumbers([offset[0], offset[1], offset[2]], "the offset of a seat");
  for (const [, { points }] of walls?.add ?? []) checkNumbers(points, "a corner of a wall");
  for (const { center, radius } of [...(boundaries ?? []), ...(vehicle?.boundaries ?? [])])
    checkNumbers([center[0], center[1], center[2], radius], "a measure of a boundary");
  if (!rooms) return;
  const { here, layout } = rooms;
  checkNumbers([here.x, here.y, here.z], "the place of a room");
  for (const reach of layout ? [layout.reach, layout.mapReach] : [])
    checkRange(reach, 0, 2 * CLIENT_LIMITS.biomeMapRooms, "a reach in rooms");
}
