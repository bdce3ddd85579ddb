import type { Catalog } from "../../game/catalog.ts";
import type { Environment, Scenery } from "../../game/environment.ts";
import type { Plain } from "../../schema/field.ts";
import type { Features, Sound } from "../map.ts";
import type { ZoneSnapshot } from "./zone-set.ts";

/**
 * Returns the features at a point. Each comes from the highest-priority zone that has it, else from the room, else from
 * the space. Sounds from all of these are combined.
 */
export function environmentAt(
  catalog: Catalog,
  snapshot: ZoneSnapshot,
  x: number,
  y: number,
  room: Readonly<Plain> = {},
): Environment & Plain {
  const sources = [...snapshot.featured.at(x, y).map(({ features }) => features), room, snapshot.defaults];
  const first = <T>(name: string): T | undefined =>
    sources.find((features) => features[name] !== undefined)?.[name] as T;
  const sounds = new Map<string, Sound>();
  for (const sound of sources.flatMap((features: Features) => features.sounds ?? [])) {
    if (!sounds.has(sound.url)) sounds.set(sound.url, sound);
  }
  return {
    fog: first("fog") ?? null,
    ambientLight: first("ambientLight") ?? null,
    directionalLight: first("directionalLight") ?? null,
    ...Object.fromEntries(Array.from(catalog.features, ([name, codec]) => [name, first(name) ?? codec.initial()])),
    sounds: [...sounds.values()],
  };
}

const sceneries = new WeakMap<ZoneSnapshot, Scenery>();

/** Every client in a space needs this after each change to its zones, so they all share one result. */
export function sceneryOf(snapshot: ZoneSnapshot): Scenery {
  if (!sceneries.has(snapshot)) sceneries.set(snapshot, gatherScenery(snapshot));
  return sceneries.get(snapshot)!;
}

function gatherScenery({ featured, defaults }: ZoneSnapshot): Scenery {
  const sea = (defaults as Features).water;
  const zones = featured.items.map(({ shape, zone }) => ({ shape, ...zone.features }));
  return {
    forests: zones.flatMap(({ shape, forests = [] }) => forests.map((forest) => ({ ...forest, shape }))),
    grass: zones.flatMap(({ shape, grass }) => (grass ? { ...grass, shape } : [])),
    water: [
      ...(sea ? [{ ...sea, shape: null }] : []),
      ...zones.flatMap(({ shape, water }) => (water ? { ...water, shape } : [])),
    ],
  };
}
