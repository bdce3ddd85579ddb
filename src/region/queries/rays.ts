import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import type { Aim, Hit, RayOptions } from "../../game/acting.ts";
import { typeNamed } from "../../game/catalog.ts";
import type { Scope } from "../../game/handlers/scope.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Call } from "../../shard/handlers/call.ts";
import type { RegionEntity } from "../entity.ts";
import { metresApart, otherOf } from "../others.ts";
import type { Region } from "../region.ts";
import { firstContact, isSolid, partWay } from "../sweep.ts";
import { seenTickOf } from "./as-seen.ts";
import { checkPoint, poseOf } from "./near.ts";

/** A walker's z is that of its feet, from where every bump would hide everything. */
const EYE_METRES = 1;
/** So that rounding does not refuse a ray of exactly the query radius. */
const SLACK_METRES = 1e-6;

/** The first thing on the line from an entity to a point. */
export function ray(
  region: Region,
  call: Call<RegionEntity>,
  aim: Aim,
  options: RayOptions<string>,
): Hit<Scope, string> | undefined {
  const { context, space, terrain } = region;
  const { catalog } = context.rules;
  const asker = call.subject;
  const { body: from } = asker;
  const flat = space.dimensions === 2;
  checkKeys(options, ["types", "radius", "ignore", "height", "asSeen"], "the options of a ray");
  const { radius = 0, ignore = [], height = flat && terrain ? EYE_METRES : 0, asSeen = true } = options;
  const seenTick = seenTickOf(region, call, asSeen);
  checkRange(radius, 0, space.queryRadius, "a ray's radius");
  checkRange(height, -LIMITS.heightMetres, LIMITS.heightMetres, "a ray's height");
  for (const [name, list] of Object.entries({ types: options.types ?? [], ignore })) {
    if (!Array.isArray(list)) throw new InputError(`a ray's ${name} must be a list, not ${quote(list)}`);
  }
  const types = options.types?.map((name) => typeNamed(catalog, name)) ?? catalog.types.filter(isSolid);

  const { x, y } = checkPoint(aim);
  const z = checkRange(aim.z ?? from.z, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, "a point's z");
  const to: Position = { x, y, z };
  const length = metresApart(space, from, to);
  if (length + radius > space.queryRadius + SLACK_METRES) {
    throw new InputError(
      `a ray's length and radius can add up to ${space.queryRadius}, the queryRadius of the space ` +
        `${quote(space.template)}, not ${length + radius}`,
    );
  }
  if (aim.z === undefined && flat && terrain) to.z = terrain.heightAt(x, y);

  const ignored = [asker.id, ...ignore.flatMap((id) => id ?? [])];
  const ticks = seenTick === null ? null : ([seenTick, seenTick] as const);
  const contact = firstContact(region, { from, to, radius, types, ignore: ignored, height, ticks, asSeen: !!ticks });
  if (!contact) return undefined;
  const { time, mirror } = contact;
  const at = partWay(from, to, time);
  const pose = mirror && poseOf(region, mirror, mirror.type.solid ? null : seenTick);
  const entity = pose && otherOf(mirror, metresApart(space, from, pose), pose);
  return { ...at, z: at.z + height, distance: length * time, entity };
}
