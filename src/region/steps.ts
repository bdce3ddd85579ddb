import { InputError, quote } from "../base/errors.ts";
import { beyond, type Direction, OFFSETS } from "../space/rooms/compass.ts";
import type { RegionEntity } from "./entity.ts";
import { setOut } from "./journeys.ts";
import type { Region } from "./region.ts";

/** The function that takes an entity to the middle of the next room, or null if it cannot go that way now. */
export function planStep(region: Region, entity: RegionEntity, direction: Direction): (() => void) | null {
  const { rooms, name: space, template } = region.space;
  if (!rooms) throw new InputError(`the space ${quote(template)} has no rooms`);
  const { body, where, destination } = entity;
  const from = rooms.cellAt(body);
  if (where.journey || destination || !rooms.isPassable(from, direction)) return null;
  const { x, y, z } = OFFSETS[direction];
  const center = rooms.centerOf(rooms.resolve(beyond(from, direction))!);
  const to = { space, ...center, heading: z === 0 ? Math.atan2(y, x) : body.heading };
  return () => setOut(region, entity, to, { remember: false });
}

/** For an entity whose step has taken it over the edge of a wrapping space: it sets out for the other side. */
export function wrapAround(region: Region, entity: RegionEntity): boolean {
  const { rooms, name: space } = region.space;
  const { x, y, z, heading, pitch, roll, vx, vy, vz } = entity.body;
  const from = rooms?.cellAt(entity.body);
  const to = from && rooms?.resolve(from);
  if (!to) return false;
  const at = { x: x + (to.x - from.x) * rooms!.size, y: y + (to.y - from.y) * rooms!.size, z };
  const place = { space, ...at, heading, pitch, roll, velocity: [vx, vy, vz] } as const;
  if (!entity.where.journey) setOut(region, entity, place, { remember: false });
  return true;
}
