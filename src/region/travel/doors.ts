import { isWorldUrl } from "../../base/urls.ts";
import { clearanceOf } from "../../game/catalog.ts";
import type { Location } from "../../space/atlas.ts";
import { carry, fromLocal } from "../../space/portals/geometry.ts";
import type { PortalLink } from "../../space/portals/links.ts";
import type { Area } from "../../space/zones/area.ts";
import { BUILT_IN_TRIGGERS } from "../../space/zones/built-in.ts";
import { mayEnter } from "../admission.ts";
import type { RegionEntity } from "../entity.ts";
import { vehicleOf } from "../mount-groups.ts";
import type { Region } from "../region.ts";
import { startJourney } from "../relocation.ts";

/** The doors that an entity is standing in, including the zones that have the trigger `instanceEntry`. */
export function doorsUnder(region: Region, { type, body }: RegionEntity): Area[] {
  return region.zoneSet.snapshot
    .watchedBy(type)
    .at(body.x, body.y)
    .filter(({ door, onEnter }) => door || onEnter.some(([, trigger]) => trigger === BUILT_IN_TRIGGERS.instanceEntry));
}

/** A rider opens a door for its whole mount group. */
export function openDoor(region: Region, opener: RegionEntity, area: Area): void {
  const { to, portal } = area.door!;
  const entity = vehicleOf(region, opener) ?? opener;
  // The back of a portal is no door.
  if (portal && entity.stepX * Math.cos(portal.heading) + entity.stepY * Math.sin(portal.heading) <= 0) return;
  try {
    if (isWorldUrl(to)) sendToOtherWorld(region, opener, area);
    else {
      const from = { space: entity.space, heading: entity.body.heading };
      const radius = clearanceOf(entity.type);
      const place = portal ? beyond(region, entity, portal) : region.context.rules.atlas.locate(to, radius, from);
      startJourney(region, entity, place, { door: area.key });
    }
  } catch (error) {
    region.context.reportError(`the door ${area.zone.name}`, entity.id, error);
  }
}

/** Tells the player's client to connect to the world behind a door. */
export function sendToOtherWorld(region: Region, entity: RegionEntity, area: Area): void {
  const { player } = entity;
  // The door's capacity does not apply, since a player who has left cannot be counted.
  if (!player || !mayEnter(region, entity, { ...area, capacity: null })) return;
  player.tell({ door: area.door!.to });
}

/** The pose and velocity with which the players on the far side of a portal already see the entity. */
function beyond(region: Region, { body, space, type }: RegionEntity, portal: PortalLink): Location {
  const far = portal.far!;
  const { heading, ...point } = carry(body, portal, far);
  const facing = { space, heading, pitch: body.pitch, roll: body.roll };
  const place = region.context.rules.atlas.locate({ space: far.space, ...point }, clearanceOf(type), facing);
  const { x, y } = fromLocal({ x: 0, y: 0, z: 0, heading: far.heading - portal.heading }, body.vx, body.vy);
  return { ...place, velocity: [x, y, body.vz] };
}
