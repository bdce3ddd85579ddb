// An entity that is to appear somewhere else first has a journey, while it waits to be let in, and then a destination.

import { LIMITS, TIMES } from "../base/limits.ts";
import { OP } from "../feed/ops.ts";
import type { Journey } from "../protocol/rows/entities.ts";
import type { Location } from "../space/atlas.ts";
import type { Body } from "../space/movement/movement.ts";
import type { Admitted } from "../space/zones/admission.ts";
import type { RegionEntity } from "./entity.ts";
import { suspend } from "./publishing.ts";
import type { Region } from "./region.ts";
import { keepReservations } from "./reservations.ts";

export function startJourney(region: Region, entity: RegionEntity, place: Location, how: Partial<Journey> = {}): void {
  const to = region.context.rules.atlas.space(place.space).outsideKeepOut(entity.type, place);
  const untilMs = region.nowMs + TIMES.journeyMs;
  entity.update({ journey: { to, instance: null, remember: null, door: null, untilMs, ...how } });
}

/** For a journey that has been let in. The entity leaves its zones now, and goes at the end of the tick. */
export function setDestination(
  region: Region,
  entity: RegionEntity,
  journey: Journey,
  { to, capacities }: Admitted,
): void {
  const { x, y, z, heading, pitch, roll } = entity.body;
  const changesSpace = to.space !== entity.space;
  entity.update({ journey: null });
  region.leaveZones(entity, "travelled", to);
  if (!entity.present) return;

  let { returns } = entity.where;
  const last = returns.at(-1);
  const back = last?.space === to.space && (changesSpace || (last.x === to.x && last.y === to.y));
  if (journey.remember ?? (changesSpace && !back && region.context.rules.atlas.space(to.space).key !== null)) {
    returns = [...returns, { space: entity.space, x, y, z, heading, pitch, roll }].slice(-LIMITS.returnPoints);
  } else if (back) returns = returns.slice(0, -1);

  const seats = entity.where.seats.flatMap((seat) => {
    if (capacities.includes(seat.venue)) return { ...seat, untilMs: null };
    return !changesSpace && !seat.venue.startsWith("door/") ? seat : [];
  });
  const { sphericalDoors } = region.context.rules.atlas.space(to.space).map;
  const landed = sphericalDoors?.length ? { x: to.x, y: to.y, z: to.z, ms: region.nowMs } : null;
  keepReservations(region, entity, seats);
  entity.update({ returns, landed, arriving: "travelled", ...(changesSpace ? { zonesAsOfMs: 0 } : {}) });
  if (entity.type.stored) region.persist(entity);
  if (journey.door !== null && region.zoneSet.snapshot.area(journey.door)?.door?.portal)
    suspend(region, entity, OP.slipped);
  entity.destination = to;
  entity.zoneSnapshot = entity.tracker = null;
}

/** For a body that a step has taken over the edge of a wrapping space. The entity sets out for the other side. */
export function wrapAround(region: Region, entity: RegionEntity, body: Readonly<Body>): boolean {
  const { rooms, name: space } = region.space;
  const { x, y, z, heading, pitch, roll, vx, vy, vz } = body;
  const from = rooms?.cellAt(body);
  const to = from && rooms?.resolve(from);
  if (!to) return false;
  const at = { x: x + (to.x - from.x) * rooms!.size, y: y + (to.y - from.y) * rooms!.size, z };
  const place = { space, ...at, heading, pitch, roll, velocity: [vx, vy, vz] } as const;
  if (!entity.where.journey) startJourney(region, entity, place, { remember: false });
  return true;
}
