import { hasPassed } from "../../base/deadlines.ts";
import { isWorldUrl } from "../../base/urls.ts";
import { clearanceOf } from "../../game/catalog.ts";
import { attitudeOf, compose, quaternionOf, rotate } from "../../geometry/rotation.ts";
import type { Position } from "../../geometry/spheres.ts";
import { chord, fromCenter, legBetween } from "../../geometry/spheres.ts";
import type { Area } from "../../space/zones/area.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { startJourney } from "../relocation.ts";
import { sendToOtherWorld } from "./doors.ts";

/** Opens the first spherical door that the entity flew into along this path. A door that it began in stays shut. Gives whether it set out. */
export function passSphericalDoors(region: Region, entity: RegionEntity, path: readonly Readonly<Position>[]): boolean {
  const { journey, landed } = entity.where;
  if (journey || entity.destination || !entity.present) return false;
  for (let index = 1; index < path.length; index++) {
    const leg = legBetween(path[index - 1]!, path[index]!);
    let [first, nearest]: [Area | null, number] = [null, Infinity];
    for (const area of region.zoneSet.snapshot.spheres) {
      const sphere = area.door!.sphere!;
      if (fromCenter(sphere, leg.from) <= sphere.radius) continue;
      const [enters = -1] = chord(sphere, leg) ?? [];
      const reached = (enters >= 0 && enters <= leg.length) || fromCenter(sphere, path[index]!) <= sphere.radius;
      const delayMs = 1000 * sphere.delay;
      const resting =
        landed && !hasPassed(landed.ms + delayMs, delayMs, region.nowMs) && fromCenter(sphere, landed) <= sphere.radius;
      if (reached && !resting && enters < nearest) [first, nearest] = [area, enters];
    }
    if (!first) continue;
    passThrough(region, entity, first);
    return entity.where.journey !== null;
  }
  return false;
}

/** The velocity is taken now, since the entity flies on while its journey is being prepared, and may bounce. */
function passThrough(region: Region, entity: RegionEntity, area: Area): void {
  const { door, key, zone } = area;
  const { atlas } = region.context.rules;
  const { body, type, space, player, where } = entity;
  if (isWorldUrl(door!.to)) {
    sendToOtherWorld(region, entity, area);
    return;
  }
  try {
    const exit = atlas.locate(door!.to, clearanceOf(type), { space, heading: 0 });
    if (atlas.space(exit.space).isTemplate && !player && where.riders.length === 0) return;
    const turn = quaternionOf({ pitch: 0, roll: 0, ...exit });
    const velocity = rotate(turn, [body.vx, body.vy, body.vz]);
    startJourney(
      region,
      entity,
      { ...exit, ...attitudeOf(compose(turn, quaternionOf(body))), velocity },
      { door: key },
    );
  } catch (error) {
    region.context.reportError(`the door ${zone.name}`, entity.id, error);
  }
}
