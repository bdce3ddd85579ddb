import { hasPassed } from "../base/deadlines.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { OP } from "../feed/ops.ts";
import { clearanceOf } from "../game/catalog.ts";
import type { Refusal } from "../game/triggers.ts";
import type { Journey } from "../protocol/rows/entities.ts";
import type { Location } from "../space/atlas.ts";
import { capacityOfArea, capacityOfSpace, Guards } from "../space/zones/access.ts";
import type { Area } from "../space/zones/area.ts";
import { hurry } from "./arrivals.ts";
import type { RegionEntity } from "./entity.ts";
import { keep } from "./natives.ts";
import { ridersOf, seatOf, untie, vehicleOf } from "./party.ts";
import { suspend } from "./publish.ts";
import type { Region } from "./region.ts";
import { runHandler } from "./run.ts";
import { wantSeat } from "./seats.ts";
import { leaveZones } from "./zones.ts";

/** Where a journey ends, and the venues that count the player there. */
interface Cleared {
  readonly to: Location;
  readonly venues: readonly string[];
}

export function setOut(region: Region, entity: RegionEntity, place: Location, how: Partial<Journey> = {}): void {
  const to = region.site.rules.atlas.space(place.space).outsideKeepOut(entity.type, place);
  const untilMs = region.nowMs + TIMES.journeyMs;
  entity.update({ journey: { to, instance: null, remember: null, door: null, untilMs, ...how } });
  region.touch(entity);
}

/** The one rule for a zone or a door, however a player comes to it. Tells the player if it says no. */
export function mayEnter(region: Region, entity: RegionEntity, space: string, area: Area): boolean | "waiting" {
  const venue = capacityOfArea(space, area);
  const passes = area.guard === null || doorkeeperOf(region, entity).admits(area.guard, area.zone);
  const seat = passes && venue && wantSeat(region, entity, venue);
  if (seat === "waiting") return seat;
  if (passes && typeof seat !== "string") return true;
  refuse(region, entity, passes ? "full" : "guard", space, area, false);
  return false;
}

/** Takes a journey as far as it can go in this tick. When all is ready, the entity and its riders have destinations. */
export function travel(region: Region, entity: RegionEntity, journey: Journey): void {
  const { site } = region;
  const riders = ridersOf(region, entity);
  const party = [entity, ...(riders ?? [])];
  const players = party.filter(({ player }) => player);
  const cleared = riders ? clearParty(region, party, journey) : "waiting";
  if (entity.where.journey !== journey || !entity.present) return;
  const next = typeof cleared === "object" ? site.rules.atlas.regionOf(cleared[0]!.to) : undefined;
  if (typeof cleared === "object" && next !== undefined) {
    const near = next === region.id;
    const holds = near ? [] : party.flatMap(({ hold }) => hold ?? []);
    // A player is not sent where nobody would take it.
    const awake = near || players.length === 0 || site.reach(next) !== undefined;
    for (const hold of holds) hurry(region, hold);
    if (holds.length === 0 && awake) {
      untie(region, entity);
      party.forEach((member, index) => {
        if (index === 0 || vehicleOf(region, member) === entity) go(region, member, journey, cleared[index]!);
      });
      return;
    }
  }
  const hopeless = cleared === false || (typeof cleared === "object" && next === undefined);
  if (!hopeless && !(players.length > 0 && hasPassed(journey.untilMs, TIMES.journeyMs, region.nowMs))) return;
  entity.update({ journey: null });
  region.touch(entity);
  if (cleared !== false) for (const member of players) refuse(region, member, "timeout", journey.to.space, null, true);
}

/** Every member must be let in. The first player chooses the instance. */
function clearParty(region: Region, party: readonly RegionEntity[], journey: Journey): Cleared[] | false | "waiting" {
  const { atlas } = region.site.rules;
  let { space } = journey.to;
  const answers: ReturnType<typeof clear>[] = [];
  for (const [index, member] of party.entries()) {
    const { ride } = member.where;
    const to = { ...(index > 0 && ride ? seatOf(journey.to, ride) : journey.to), space };
    const answer = clear(region, member, { ...journey, to });
    if (answer === false || (answer === "waiting" && atlas.space(space).isTemplate)) return answer;
    if (answer !== "waiting") space = answer.to.space;
    answers.push(answer);
  }
  if (answers.includes("waiting")) return "waiting";
  return (
    !atlas.space(space).isTemplate && (answers as Cleared[]).map(({ to, venues }) => ({ to: { ...to, space }, venues }))
  );
}

export function clear(region: Region, entity: RegionEntity, journey: Journey): Cleared | false | "waiting" {
  if (!entity.player) return { to: journey.to, venues: [] };
  const { rules, zoneSets } = region.site;
  const { to, instance } = journey;
  const target = rules.atlas.space(to.space);
  const door = journey.door === null ? undefined : region.zoneSet.plan.area(journey.door);
  const venues: string[] = [];
  const pass = (space: string, area: Area): boolean | "waiting" => {
    const venue = capacityOfArea(space, area);
    if (venue) venues.push(venue.name);
    return mayEnter(region, entity, space, area);
  };
  const opened = !door || pass(entity.space, door);
  if (opened !== true) return opened;

  let space = target.name;
  if (space !== entity.space) {
    const doorkeeper = doorkeeperOf(region, entity);
    const key = target.isTemplate ? (instance ?? doorkeeper.keyFor(target)) : target.key;
    if ((target.isTemplate && key === null) || !doorkeeper.admits(target.options.guard, null)) {
      return refuse(region, entity, "guard", space, null, true);
    }
    const venue = capacityOfSpace(target, key);
    const seat = venue ? wantSeat(region, entity, venue) : { space };
    if (seat === "gone" && entity.where.journey) fallBack(region, entity);
    if (seat === "full") return refuse(region, entity, "full", space, null, true);
    if (typeof seat === "string") return "waiting";
    if (venue) venues.push(venue.name);
    space = seat.space;
  }

  const zoneSet = zoneSets.get(space);
  if (!zoneSet.loaded) return "waiting";
  for (const area of zoneSet.plan.watchedBy(entity.type).at(to.x, to.y)) {
    const stays = space === entity.space && entity.where.zones.some(({ key }) => key === area.key);
    const answer = stays || area.door !== null || pass(space, area);
    if (answer !== true) return answer;
  }
  return { to: { ...to, space }, venues };
}

/** The instance that the player was going back to has closed. */
function fallBack(region: Region, entity: RegionEntity): void {
  const { atlas } = region.site.rules;
  const gone = entity.where.journey!.to.space;
  const returns = entity.where.returns.filter(({ space }) => space !== gone);
  entity.update({ returns });
  setOut(region, entity, returns.at(-1) ?? atlas.start(clearanceOf(entity.type)), { remember: false });
}

export function go(region: Region, entity: RegionEntity, journey: Journey, { to, venues }: Cleared): void {
  const { x, y, z, heading, pitch, roll } = entity.body;
  const leaves = to.space !== entity.space;
  entity.update({ journey: null });
  leaveZones(region, entity, "travelled", to);
  if (!entity.present) return;

  let { returns } = entity.where;
  const last = returns.at(-1);
  const back = last?.space === to.space && (leaves || (last.x === to.x && last.y === to.y));
  if (journey.remember ?? (leaves && !back && region.site.rules.atlas.space(to.space).key !== null)) {
    returns = [...returns, { space: entity.space, x, y, z, heading, pitch, roll }].slice(-LIMITS.returnPoints);
  } else if (back) returns = returns.slice(0, -1);

  const seats = entity.where.seats.flatMap((seat) => {
    if (venues.includes(seat.venue)) return { ...seat, untilMs: null };
    return !leaves && !seat.venue.startsWith("door/") ? seat : [];
  });
  const { sphericalDoors } = region.site.rules.atlas.space(to.space).map;
  const landed = sphericalDoors?.length ? { x: to.x, y: to.y, z: to.z, ms: region.nowMs } : null;
  entity.update({ returns, seats, landed, arriving: "travelled", ...(leaves ? { zonesAsOfMs: 0 } : {}) });
  if (entity.type.stored) keep(region, entity);
  if (journey.door !== null && region.zoneSet.plan.area(journey.door)?.door?.portal)
    suspend(region, entity, OP.slipped);
  entity.destination = to;
  entity.plan = entity.tracker = null;
}

/** A player who pushes against a guarded zone hears of it once a second, unless it is `always` to. */
export function refuse(
  region: Region,
  entity: RegionEntity,
  reason: Refusal["reason"],
  name: string,
  area: Area | null,
  always: boolean,
): false {
  const player = entity.player!;
  const space = region.site.rules.atlas.space(name).template;
  if (region.steadyMs - player.refusedMs < TIMES.pollMs && !entity.where.journey && !always) return false;
  player.refusedMs = region.steadyMs;
  const barrier = area?.isRegion ? { zone: null, region: area.zone.name } : { zone: area?.zone.name ?? null };
  runHandler(region, entity, entity.behaviour.refused, "refused", { reason, space, ...barrier });
  return false;
}

function doorkeeperOf({ site }: Region, { id, player, state }: RegionEntity): Guards {
  return new Guards(site.rules, id, player!.user, state, (where, error) => site.blame(where, id, error));
}
