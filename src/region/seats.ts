import { hasPassed } from "../base/deadlines.ts";
import { TIMES } from "../base/limits.ts";
import { boxContains } from "../geometry/shapes.ts";
import type { Reservation } from "../protocol/rows/entities.ts";
import { type Capacity, capacityNameOf, capacityOfArea } from "../space/zones/access.ts";
import { keyOfRegion } from "../space/zones/area.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

export type SeatAnswer = { readonly space: string } | "waiting" | "full" | "gone";

/**
 * Gets the player a seat, over a few ticks. The claim goes into the player's own row before the venue is asked, so a
 * holder whose row lacks it can safely be struck off, and no clock decides who is counted.
 */
export function wantSeat(region: Region, entity: RegionEntity, venue: Capacity): SeatAnswer {
  const player = entity.player!;
  const { denial } = player;
  if (denial?.venue === venue.name && denial.only === venue.only && region.steadyMs < denial.untilMs)
    return denial.answer;
  const held = entity.where.seats.find((each) => each.venue === venue.name);
  if (held?.space) return (venue.only ?? held.space) === held.space ? { space: held.space } : "gone";
  const seat = held ?? { venue: venue.name, space: null, untilMs: region.nowMs + TIMES.journeyMs };
  if (player.asking.has(seat)) return "waiting";
  if (!held) entity.update({ seats: [...entity.where.seats, seat] });
  player.asking.add(seat);
  region.touch(entity);
  region.hurried = true;
  region.ledgerOf(entity).afterwards.push(() =>
    region.site.venues.request(venue, entity.id, (answer) => {
      player.asking.delete(seat);
      if (answer === null || !entity.present || !entity.where.seats.includes(seat)) return;
      const others = entity.where.seats.filter((each) => each !== seat);
      entity.update({ seats: typeof answer === "string" ? others : [...others, { ...seat, ...answer }] });
      region.touch(entity);
      if (typeof answer !== "string") return;
      player.denial = { venue: venue.name, only: venue.only, answer, untilMs: region.steadyMs + TIMES.pollMs };
    }),
  );
  return "waiting";
}

/** Asks for a seat in the region that the player is heading for, so that it need not wait at the border. */
export function lookAhead(region: Region, entity: RegionEntity): void {
  const { space, square, zoneSet } = region;
  if (!space.grid.regions || !entity.present) return;
  const { x, y, vx, vy } = entity.body;
  const [aheadX, aheadY] = [x + (vx * TIMES.lookAheadMs) / 1000, y + (vy * TIMES.lookAheadMs) / 1000];
  if (boxContains(square.box, aheadX, aheadY) && boxContains(square.box, x, y)) return;
  const next = space.grid.regionAt(aheadX, aheadY);
  const area = next && !boxContains(next.box, x, y) && zoneSet.plan.area(keyOfRegion(next));
  if (area) wantSeat(region, entity, capacityOfArea(space.name, area)!);
}

/** Keeps the seats of the zones that the player is in, and gives up those of zones that it has left or never reached. */
export function settleSeats(region: Region, entity: RegionEntity): void {
  const { seats, zones } = entity.where;
  if (seats.length === 0) return;
  const inUse = zones.map(({ key }) => capacityNameOf(entity.space, key));
  const settled = seats.flatMap((seat): Reservation[] => {
    const ofZone = seat.venue.startsWith("zone/");
    if (ofZone && seat.space && inUse.includes(seat.venue))
      return [seat.untilMs === null ? seat : { ...seat, untilMs: null }];
    if (seat.untilMs !== null) return hasPassed(seat.untilMs, TIMES.journeyMs, region.nowMs) ? [] : [seat];
    return ofZone && !entity.where.arriving ? [] : [seat];
  });
  if (settled.length === seats.length && settled.every((seat, index) => seat === seats[index])) return;
  entity.update({ seats: settled });
  region.touch(entity);
}
