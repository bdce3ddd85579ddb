import { hasPassed } from "../base/deadlines.ts";
import { isWorldUrl } from "../base/urls.ts";
import { clearanceOf } from "../game/catalog.ts";
import { attitudeOf, compose, quaternionOf, rotate } from "../geometry/rotation.ts";
import { chord, fromCenter, legBetween, type Position } from "../geometry/spheres.ts";
import { damageAlong } from "../space/boundaries/damage.ts";
import type { Area } from "../space/zones/area.ts";
import { showOut } from "./doors.ts";
import type { RegionEntity } from "./entity.ts";
import { setOut } from "./journeys.ts";
import type { Region } from "./region.ts";
import { runHandler } from "./run.ts";

/** Hurts an entity for the step that it has just taken beyond a damage boundary. */
export function hurt(region: Region, entity: RegionEntity, from: Readonly<Position>): void {
  const { behaviour, body, type, where } = entity;
  const damage = damageAlong(region.space.confinesOf(type).boundaries, from, body, region.stepContext.dt);
  if (!damage) return;
  const amount = behaviour.hurtsWhole ? Math.floor(where.wear + damage.amount) : damage.amount;
  if (behaviour.hurtsWhole) entity.update({ wear: where.wear + damage.amount - amount });
  if (amount > 0) runHandler(region, entity, behaviour.hurt, "hurt", { ...damage, amount });
}

/** Opens the first spherical door that the entity flew into along this path. One that it began in stays shut. */
export function passDoors(region: Region, entity: RegionEntity, path: readonly Readonly<Position>[]): void {
  const { journey, landed } = entity.where;
  if (journey || entity.destination || !entity.present) return;
  for (let index = 1; index < path.length; index++) {
    const leg = legBetween(path[index - 1]!, path[index]!);
    let [first, nearest]: [Area | null, number] = [null, Infinity];
    for (const area of region.zoneSet.plan.spheres) {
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
    return;
  }
}

/** The velocity is taken now, since the entity flies on while its journey is being prepared, and may bounce. */
function passThrough(region: Region, entity: RegionEntity, area: Area): void {
  const { door, key, zone } = area;
  const { atlas } = region.site.rules;
  const { body, type, space, player, where } = entity;
  if (isWorldUrl(door!.to)) {
    showOut(region, entity, area);
    return;
  }
  try {
    const exit = atlas.locate(door!.to, clearanceOf(type), { space, heading: 0 });
    if (atlas.space(exit.space).isTemplate && !player && where.riders.length === 0) return;
    const turn = quaternionOf({ pitch: 0, roll: 0, ...exit });
    const velocity = rotate(turn, [body.vx, body.vy, body.vz]);
    setOut(region, entity, { ...exit, ...attitudeOf(compose(turn, quaternionOf(body))), velocity }, { door: key });
  } catch (error) {
    region.site.blame(`the door ${zone.name}`, entity.id, error);
  }
}
