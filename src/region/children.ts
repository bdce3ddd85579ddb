import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { typeNamed } from "../game/catalog.ts";
import type { Scope, SpawnOptions } from "../game/handlers.ts";
import { planSpawn } from "../game/spawn.ts";
import { newRecord } from "../protocol/rows/entities.ts";
import { RegionEntity } from "./entity.ts";
import { launchFrom } from "./projectiles.ts";
import type { Region } from "./region.ts";

/** Throws if the entity cannot be spawned, and otherwise gives its id and the function that makes it. */
export function planChild(
  region: Region,
  parent: RegionEntity,
  name: string,
  options: SpawnOptions<Scope, string>,
): { id: Id; make: () => void } {
  const { rules } = region.site;
  const type = typeNamed(rules.catalog, name);
  const { x, y, z, heading, pitch, roll } = parent.body;
  const here = { space: parent.space, x, y, z, heading, pitch, roll };
  const { at, state } = planSpawn(rules.atlas, type, options, here, "code");
  const home = rules.atlas.regionOf(at)!;
  if (region.entities.size >= LIMITS.entitiesPerRegion || region.links.isFull(home)) {
    throw new RangeError(`there is no room for another entity at (${at.x}, ${at.y})`);
  }
  const record = newRecord(region.site.mint(name), home === region.id ? at : here, state, null);
  const make = (): void => {
    const child = new RegionEntity(rules, { ...record, tick: region.tick }, null);
    if (type.movement?.shot) child.update({ flight: launchFrom(region, parent) });
    if (home !== region.id) child.destination = at;
    // It is stored together with whatever its parent gave up for it, or not at all.
    if (type.stored) child.hold = parent.hold;
    child.hold?.members.push(child);
    region.add(child, "spawn");
    region.touch(child);
    region.touch(parent);
  };
  return { id: record.id, make };
}
