// The hashes by which a client notices a deploy. Every gateway that runs the same world gives the same ones.

import { hashText } from "../../base/random.ts";
import type { Rules } from "../../game/rules.ts";
import type { SpaceMap } from "../../space/map.ts";
import { sceneOf } from "../../space/scene.ts";
import type { Space } from "../../space/space.ts";

const worldHashes = new WeakMap<Rules, string>();
const mapHashes = new WeakMap<SpaceMap, string>();

const hashOf = (value: unknown): string => hashText(JSON.stringify(value)).toString(36);

/** Covers the types, the maps and the text of the handlers, but not the functions and constants that those refer to. */
export function worldVersionOf(rules: Rules): string {
  if (!worldHashes.has(rules)) worldHashes.set(rules, hashWorld(rules));
  return worldHashes.get(rules)!;
}

function hashWorld({ digest, world, catalog, atlas }: Rules): string {
  const movements = catalog.types.map(({ movement }) => movement && [movement.recipe, String(movement.step)]);
  const maps = Array.from(atlas.spaces.values(), ({ map }) => [map.zones, map.markers, map.doors, map.features]);
  return hashOf([digest, movements, maps, sourcesIn([world.behaviours, world.options, world.setup], new Set())]);
}

/** The text of every function within a value. */
function sourcesIn(value: unknown, seen: Set<unknown>): string[] {
  if (typeof value === "function") return [String(value)];
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) return [];
  seen.add(value);
  return (value instanceof Map ? [...value.values()] : Object.values(value)).flatMap((part) => sourcesIn(part, seen));
}

/** Covers what a client can draw of a space. A map is hashed when a player first enters it, since its art can be large. */
export function mapVersionOf({ map, grid }: Space): string {
  if (!mapHashes.has(map)) mapHashes.set(map, hashOf([sceneOf("", map, map.portals ?? [], map.art()), map.regions]));
  return `${mapHashes.get(map)}-${grid.unit}`;
}
