import { InputError } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { clearanceOf, typeOfEntity } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import type { Change } from "../../ports/store.ts";
import { AT_ONCE, alarmsFor, putAlarm } from "../../protocol/rows/alarms.ts";
import { bodyAt, type EntityRecord, locationOf } from "../../protocol/rows/entities.ts";
import { regionOfIndexKey } from "../../protocol/rows/rows.ts";
import type { Location } from "../../space/atlas.ts";

/** An entity that touches a wall must not be moved by a rounding error. */
const SAME_SPOT_METRES = 1e-6;

/**
 * Moves an entity off a place that is gone or has become a wall. An entity that is not a player stays in a space that has
 * been removed, and a rider stays in its seat.
 */
export function onFreeGround(rules: Rules, record: EntityRecord): EntityRecord {
  const { atlas, catalog } = rules;
  const { space, player, whereabouts } = record;
  if (!player && !atlas.has(space)) return record;
  const radius = clearanceOf(typeOfEntity(catalog, record.id));
  const returns = whereabouts.returns.flatMap((point) => nearby(rules, point, radius) ?? []);
  const target = whereabouts.journey && atlas.spaces.get(whereabouts.journey.to.space.split("#")[0]!);
  const isValid = (to: Location): boolean => to.space === target!.name || atlas.has(to.space);
  const to = target && isValid(whereabouts.journey!.to) ? nearby(rules, whereabouts.journey!.to, radius, true) : null;
  const where = { ...whereabouts, returns, journey: to ? { ...whereabouts.journey!, to } : null };
  if (!atlas.has(space)) {
    const at = returns.at(-1) ?? atlas.start(radius);
    const left = { seats: [], ride: null, riders: [], zonesAsOfMs: 0, returns: returns.slice(0, -1) };
    return { ...record, space: at.space, body: bodyAt(at), whereabouts: { ...where, ...left } };
  }
  const was = locationOf(record);
  const at = whereabouts.ride?.untilMs === null ? was : (nearby(rules, was, radius) ?? atlas.start(radius, space));
  const stays = Math.hypot(at.x - was.x, at.y - was.y) < SAME_SPOT_METRES;
  return { ...record, body: stays ? record.body : bodyAt(at), whereabouts: where };
}

/** The same spot, or a spot nearby if a wall is now there. Null if the spot is no longer in any space. */
function nearby({ atlas }: Rules, was: Location, radius: number, mayBeTemplate = false): Location | null {
  try {
    return mayBeTemplate || atlas.has(was.space) ? { ...was, ...atlas.locate(was, radius, was) } : null;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return null;
  }
}

/**
 * The alarms for entities that have been put among the arrivals of other regions. A player's region must run, or the
 * player would never be logged out.
 */
export function alarmsForMoved(rules: Rules, moved: readonly Change[], mint: (prefix: string) => Id): Change[] {
  const urgent = moved.flatMap(({ key, put }) => {
    const { id, player } = put!.value as EntityRecord;
    const region = regionOfIndexKey(put!.indexKey);
    if (region === null || !(player || typeOfEntity(rules.catalog, id)?.wakesRooms)) return [];
    return putAlarm(mint("alarm"), AT_ONCE, { region, keys: [key] });
  });
  return [...urgent, ...alarmsFor(rules, moved, mint)];
}
