import type { Id } from "../../base/ids.ts";
import { typeNamed } from "../../game/catalog.ts";
import type { SpawnOptions } from "../../game/handlers/me.ts";
import type { Scope } from "../../game/handlers/scope.ts";
import { planSpawn } from "../../game/spawn.ts";
import { clamp, grow, type Point } from "../../geometry/shapes.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { newRecord } from "../../protocol/rows/entities.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

/** Throws if the entity cannot be spawned. Otherwise it gives the id, and the function that makes the entity. */
export function planSpawnBy(
  region: Region,
  parent: RegionEntity,
  name: string,
  options: SpawnOptions<Scope, string>,
): { id: Id; make: () => RegionEntity } {
  const { rules } = region.context;
  const type = typeNamed(rules.catalog, name);
  const { x, y, z, heading, pitch, roll } = parent.body;
  const here = { space: parent.space, x, y, z, heading, pitch, roll };
  const { at, state } = planSpawn(rules.atlas, type, options, options.at ? here : onGround(region, here), "code");
  const home = rules.atlas.regionOf(at)!;
  const originator = region.messages.originatorFor(parent);
  if (!region.population.hasRoom(originator) || region.links.isFull(home, originator)) {
    throw new RangeError(`there is no room for another entity at (${at.x}, ${at.y})`);
  }
  if (region.budget.full && !parent.player)
    throw new RangeError("its region is overloaded, and takes no more entities");
  // They would pile up, since an entity that never starts never despawns.
  if (region.context.monitor.isQuarantined(type, "start", "")) throw new RangeError(`${name}.start is quarantined`);
  const record = newRecord(region.context.mint(name), home === region.id ? at : here, state, null);
  const make = (): RegionEntity => {
    const child = region.createEntity({ ...record, originator, tick: region.tick } as EntityRecord);
    if (home !== region.id) child.destination = at;
    region.spawn(child, parent);
    return child;
  };
  return { id: record.id, make };
}

/** A rider may overhang the edge of a space's regions, and any entity may stand where a region has just been removed. */
function onGround<P extends Point>({ space: { grid } }: Region, at: P): P {
  const [nearest] = grid.contains(at.x, at.y) ? [] : grid.nearestTo(at.x, at.y, 1);
  if (!nearest) return at;
  const { minX, minY, maxX, maxY } = grow(nearest.box, -grid.margin);
  return { ...at, x: clamp(at.x, minX, maxX), y: clamp(at.y, minY, maxY) };
}
