// The one rule for entering a guarded place. A region applies it to steps and journeys, and a gateway to logins.

import type { EntityType } from "../../game/catalog.ts";
import type { Atlas, Location } from "../atlas.ts";
import type { Capacity, CapacityAnswer, Guards } from "./access.ts";
import { capacityOfArea, capacityOfSpace } from "./access.ts";
import type { Area } from "./area.ts";
import type { ZoneSnapshot } from "./zone-set.ts";

/** What admission needs to know of one player. */
export interface Applicant {
  readonly type: EntityType;
  guards(): Guards;
  /** Gives "waiting" until the store has answered. The caller then runs the whole admission again. */
  reserve(capacity: Capacity): CapacityAnswer | "waiting";
  /** Null until the zones of that space have been loaded. */
  zonesOf(space: string): ZoneSnapshot | null;
}

export interface Admitted {
  /** In an instance, if the place was in a template. */
  readonly to: Location;
  /** The names of the capacities that count the player there. */
  readonly capacities: readonly string[];
}

export interface Denied {
  /** "gone" is for an instance that has closed. */
  readonly reason: "guard" | "full" | "gone";
  readonly space: string;
  /** Null if it was the space itself that denied the player. */
  readonly area: Area | null;
}

export interface AdmissionRequest {
  readonly to: Location;
  /** The key of the instance, if `to` is in a template and the game has named one. */
  readonly instance: string | null;
  /** Where the player is, if it is in the world: its space, its zones, and the door that it is going through. */
  readonly from?: { readonly space: string; readonly zones: readonly { readonly key: string }[]; readonly door?: Area };
}

/** Asks the guard of a zone or a door, and then its capacity. */
export function admitToArea(applicant: Applicant, space: string, area: Area): true | Denied | "waiting" {
  if (area.guard !== null && !applicant.guards().admits(area.guard, area.zone)) return { reason: "guard", space, area };
  const capacity = capacityOfArea(space, area);
  const answer = capacity && applicant.reserve(capacity);
  if (answer === "waiting") return answer;
  return typeof answer === "string" ? { reason: "full", space, area } : true;
}

/** Asks the door, then the space, and then each zone at the destination that the player is not in already. */
export function admit(
  atlas: Atlas,
  applicant: Applicant,
  { to, instance, from }: AdmissionRequest,
): Admitted | Denied | "waiting" {
  const capacities: string[] = [];
  const pass = (space: string, area: Area): ReturnType<typeof admitToArea> => {
    const capacity = capacityOfArea(space, area);
    if (capacity) capacities.push(capacity.name);
    return admitToArea(applicant, space, area);
  };
  const opened = !from?.door || pass(from.space, from.door);
  if (opened !== true) return opened;

  const target = atlas.space(to.space);
  let space = target.name;
  if (space !== from?.space) {
    const guards = applicant.guards();
    const key = target.isTemplate ? (instance ?? guards.keyFor(target)) : target.key;
    if ((target.isTemplate && key === null) || !guards.admits(target.options.guard, null))
      return { reason: "guard", space, area: null };
    const capacity = capacityOfSpace(target, key);
    const answer = capacity ? applicant.reserve(capacity) : { space };
    if (answer === "waiting") return answer;
    if (typeof answer === "string") return { reason: answer, space, area: null };
    if (capacity) capacities.push(capacity.name);
    space = answer.space;
  }

  const zones = applicant.zonesOf(space);
  if (!zones) return "waiting";
  for (const area of zones.watchedBy(applicant.type).at(to.x, to.y)) {
    const stays = space === from?.space && from.zones.some(({ key }) => key === area.key);
    const answer = stays || area.door !== null || pass(space, area);
    if (answer !== true) return answer;
  }
  return { to: { ...to, space }, capacities };
}
