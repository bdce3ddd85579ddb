import { hasPassed } from "../base/deadlines.ts";
import { TIMES } from "../base/limits.ts";
import { boxContains } from "../geometry/shapes.ts";
import type { Reservation } from "../protocol/rows/entities.ts";
import type { Capacity, CapacityAnswer } from "../space/zones/access.ts";
import { capacityNameOf, capacityOfArea } from "../space/zones/access.ts";
import { keyOfRegion } from "../space/zones/area.ts";
import type { RegionEntity } from "./entity.ts";
import { vehicleOf } from "./mount-groups.ts";
import type { Region } from "./region.ts";

/**
 * Gets the player a reservation, over a few ticks. The reservation goes into the player's own row before the capacity's
 * row is asked. So a holder whose own row lacks it can safely be struck off, and no clock decides who is counted.
 */
export function reserve(region: Region, entity: RegionEntity, capacity: Capacity): CapacityAnswer | "waiting" {
  const player = entity.player!;
  const { denial } = player;
  const { name, only } = capacity;
  if (denial?.capacity === name && denial.only === only && region.steadyMs < denial.untilMs) return denial.answer;
  const held = entity.where.seats.find(({ venue }) => venue === name);
  if (held?.space) return (only ?? held.space) === held.space ? { space: held.space } : "gone";
  if (!held && !region.context.capacities.mayApply(capacity, entity.id)) return "full";
  const reservation = held ?? { venue: name, space: null, untilMs: region.nowMs + TIMES.journeyMs };
  if (player.asking.has(reservation)) return "waiting";
  if (!held) entity.update({ seats: [...entity.where.seats, reservation] });
  player.asking.add(reservation);
  const take = (answer: CapacityAnswer): void => {
    player.asking.delete(reservation);
    if (!entity.present || !entity.where.seats.includes(reservation)) return;
    const others = entity.where.seats.filter((each) => each !== reservation);
    // However long the store took, the player has the whole time to use its place.
    const untilMs = region.nowMs + TIMES.journeyMs;
    entity.update({ seats: typeof answer === "string" ? others : [...others, { ...reservation, ...answer, untilMs }] });
    if (typeof answer === "string")
      player.denial = { capacity: name, only, answer, untilMs: region.steadyMs + TIMES.pollMs };
  };
  region.write(entity, [], () => region.context.capacities.request(capacity, entity.id, take));
  region.ownership.hurry();
  return "waiting";
}

/** Reserves a place in the region that the player is heading for, so that the player need not wait at the border. */
export function reserveAhead(region: Region, entity: RegionEntity): void {
  const { space, square, zoneSet } = region;
  if (!space.grid.regions || !entity.present) return;
  const { x, y, vx, vy } = entity.body;
  const [aheadX, aheadY] = [x + (vx * TIMES.lookAheadMs) / 1000, y + (vy * TIMES.lookAheadMs) / 1000];
  if (boxContains(square.box, aheadX, aheadY) && boxContains(square.box, x, y)) return;
  const next = space.grid.regionAt(aheadX, aheadY);
  const area = next && !boxContains(next.box, x, y) && zoneSet.snapshot.area(keyOfRegion(next));
  if (area) reserve(region, entity, capacityOfArea(space.name, area)!);
}

/** Keeps the reservations of the zones that the player is in, and gives up those of zones that it has left or never reached. */
export function settleReservations(region: Region, entity: RegionEntity): void {
  const { seats, zones } = entity.where;
  if (seats.length === 0) return;
  const inUse = zones.map(({ key }) => capacityNameOf(entity.space, key));
  const settled = seats.flatMap((reservation): Reservation[] => {
    const ofZone = reservation.venue.startsWith("zone/");
    if (ofZone && reservation.space && inUse.includes(reservation.venue))
      return [reservation.untilMs === null ? reservation : { ...reservation, untilMs: null }];
    if (reservation.untilMs !== null) {
      const isNeeded = entity.player!.asking.has(reservation) || (vehicleOf(region, entity) ?? entity).where.journey;
      return !isNeeded && hasPassed(reservation.untilMs, TIMES.journeyMs, region.nowMs) ? [] : [reservation];
    }
    return ofZone && !entity.where.arriving ? [] : [reservation];
  });
  if (settled.length === seats.length && settled.every((reservation, index) => reservation === seats[index])) return;
  keepReservations(region, entity, settled);
}

/** Gives up the player's other reservations. Once that is stored, the members at which players wait for them are told. */
export function keepReservations(region: Region, entity: RegionEntity, kept: readonly Reservation[]): void {
  const { seats } = entity.where;
  if (seats.length === 0) return;
  for (const { venue } of seats) {
    if (kept.some((reservation) => reservation.venue === venue)) continue;
    region.batchOf(entity).landed.push(() => region.context.capacities.announceVacancy(venue, entity.id));
  }
  entity.update({ seats: kept });
}
