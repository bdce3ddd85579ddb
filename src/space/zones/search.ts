import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import { checkCell, type Room } from "../../game/generators.ts";
import type { SearchOptions, SpaceInfo } from "../../game/places.ts";
import { sameValue } from "../../schema/field.ts";
import type { Grid } from "../grid/grid.ts";
import type { Marker, Properties, Zone } from "../map.ts";
import type { Space } from "../space.ts";
import type { Terrain } from "../terrain/terrain.ts";
import { isZone, keyOfZone } from "./area.ts";
import type { ZoneSnapshot } from "./zone-set.ts";

/** Returns the terrain's height at a point that comes from game code, and so must be validated. */
export function heightOf(terrain: Terrain | null, x: number, y: number): number {
  checkRange(x, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, "a coordinate");
  checkRange(y, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, "a coordinate");
  return terrain?.heightAt(x, y) ?? 0;
}

/** Makes the `SpaceInfo` that game code sees. `snapshot` returns the space's current zones. */
export function describeSpace(
  space: Space,
  snapshot: () => ZoneSnapshot,
  terrain: Terrain | null,
  touchesSolid?: (x: number, y: number, radius: number) => boolean,
): SpaceInfo {
  const zones = (): Zone[] => Array.from(snapshot().areas.filter(isZone), ({ zone }) => zone);
  const zoneShape = ({ shape }: Zone): object => ({ shape });
  const markerShape = ({ x, y, z, heading }: Marker): object => ({ x, y, z, heading });
  return {
    name: space.template,
    instance: space.key,
    get markers(): readonly Marker[] {
      return space.map.markers;
    },
    get grid(): Grid {
      return space.grid;
    },
    heightAt: (x, y) => heightOf(terrain, x, y),
    room(x: number, y: number, z?: number): Room | null {
      const room = space.rooms?.get(checkCell(x, y, z));
      return room ? { ...space.rooms!.viewOf(room), properties: room.properties as Properties } : null;
    },
    biome: (x, y, z) => space.rooms?.biomeAt(checkCell(x, y, z)) ?? null,
    blocked(x: number, y: number, radius = 0): boolean {
      checkRange(radius, 0, LIMITS.coordinateMetres, "a radius");
      return space.walls.blocked(x, y, radius) || (touchesSolid?.(x, y, radius) ?? false);
    },
    zone: (name) => snapshot().area(keyOfZone(name))?.zone,
    zonesAt: (x, y) => Array.from(snapshot().zones.at(x, y), ({ zone }) => zone),
    findZones: (query, options) => search(zones(), zoneShape, query, options, "first") as never,
    marker: (name) => space.marker(name),
    markersAt: (x, y, radius = 0) => space.markersAt(x, y, radius),
    findMarkers: (query, options) => search(space.map.markers, markerShape, query, options, "last") as never,
  };
}

function search<T extends Zone | Marker>(
  all: readonly T[],
  shapeOf: (item: T) => object,
  query: Properties = {},
  options: SearchOptions = {},
  winner: "first" | "last",
): unknown {
  checkKeys(options, ["parts", "result"], "the options of a search");
  const { parts = "all", result = "list" } = options;
  if (!["all", "shape", "properties"].includes(parts)) {
    throw new InputError(`a search's parts must be "all", "shape" or "properties", not ${quote(parts)}`);
  }
  const wanted = Object.entries(query);
  const found = all.filter(({ properties }) =>
    wanted.every(([name, value]) => Object.hasOwn(properties, name) && sameValue(properties[name], value)),
  );
  const select = (item: T): object => {
    if (parts === "all") return item;
    return { name: item.name, ...(parts === "shape" ? shapeOf(item) : { properties: item.properties }) };
  };
  if (result === "list") return found.map(select);
  if (result === "names") return found.map(({ name }) => name);
  if (result !== "keyed") {
    throw new InputError(`a search's result must be "list", "keyed" or "names", not ${quote(result)}`);
  }
  const keyed = new Map<string, object>();
  for (const item of found) if (winner === "last" || !keyed.has(item.name)) keyed.set(item.name, select(item));
  return keyed;
}
