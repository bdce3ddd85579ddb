import { checkKeys, checkRange } from "../base/options.ts";
import { checkWithin } from "../schema/containers.ts";
import type { Plain } from "../schema/field.ts";
import type { Atlas, Location } from "./atlas.ts";
import type { EntityType } from "./catalog.ts";
import type { Scope, SpawnOptions } from "./handlers.ts";

export function checkHeading(heading: number): number {
  return checkRange(heading, -1e6, 1e6, "a heading");
}

/** Where a new entity begins, and with what state. Without `at`, it is at `from`: a location, or a space's entry. */
export function planSpawn(
  atlas: Atlas,
  type: EntityType,
  options: SpawnOptions<Scope, string>,
  from: Location | string,
): { at: Location; state: Plain } {
  checkKeys(options, ["at", "heading", "state"], `the options for a new ${type.name}`);
  const origin = typeof from === "string" ? { space: from, heading: 0 } : from;
  const found = atlas.locate(options.at ?? from, type.movement?.radius ?? 0, origin);
  return {
    at: { ...found, heading: checkHeading(options.heading ?? found.heading) },
    state: checkWithin(type.state, options.state ?? {}, "state"),
  };
}
