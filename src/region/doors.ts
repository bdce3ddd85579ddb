import { isWorldUrl } from "../base/urls.ts";
import { clearanceOf } from "../game/catalog.ts";
import type { Location } from "../space/atlas.ts";
import { carry, fromLocal } from "../space/portals/geometry.ts";
import type { Joint } from "../space/portals/joints.ts";
import type { Area } from "../space/zones/area.ts";
import type { RegionEntity } from "./entity.ts";
import { mayEnter, setOut } from "./journeys.ts";
import { vehicleOf } from "./party.ts";
import type { Region } from "./region.ts";

/** A rider opens it for its whole party. */
export function openDoor(region: Region, opener: RegionEntity, area: Area): void {
  const { to, portal } = area.door!;
  const entity = vehicleOf(region, opener) ?? opener;
  // The back of a portal is no door.
  if (portal && entity.stepX * Math.cos(portal.heading) + entity.stepY * Math.sin(portal.heading) <= 0) return;
  try {
    if (isWorldUrl(to)) showOut(region, opener, area);
    else {
      const from = { space: entity.space, heading: entity.body.heading };
      const radius = clearanceOf(entity.type);
      const place = portal ? beyond(region, entity, portal) : region.site.rules.atlas.locate(to, radius, from);
      setOut(region, entity, place, { door: area.key });
    }
  } catch (error) {
    region.site.blame(`the door ${area.zone.name}`, entity.id, error);
  }
}

/** The rest is up to the player's client. */
export function showOut(region: Region, entity: RegionEntity, area: Area): void {
  const { player } = entity;
  // Nobody could be counted once they had left.
  if (!player || mayEnter(region, entity, entity.space, { ...area, capacity: null }) !== true) return;
  player.asides.push({ door: area.door!.to });
  player.reportDue = entity.attended = true;
}

/** Where those on the far side already see the entity, going the way that they see it go. */
function beyond(region: Region, { body, space, type }: RegionEntity, portal: Joint): Location {
  const far = portal.far!;
  const { heading, ...point } = carry(body, portal, far);
  const facing = { space, heading, pitch: body.pitch, roll: body.roll };
  const place = region.site.rules.atlas.locate({ space: far.space, ...point }, clearanceOf(type), facing);
  const { x, y } = fromLocal({ x: 0, y: 0, z: 0, heading: far.heading - portal.heading }, body.vx, body.vy);
  return { ...place, velocity: [x, y, body.vz] };
}
