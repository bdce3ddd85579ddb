import { InputError, quote } from "../../base/errors.ts";
import type { Direction } from "../../space/rooms/compass.ts";
import { beyond, OFFSETS } from "../../space/rooms/compass.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { startJourney } from "../relocation.ts";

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
  return () => startJourney(region, entity, to, { remember: false });
}
