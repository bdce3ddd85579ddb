import { portalLinksOf } from "../../space/portals/links.ts";
import { entrancesOf, portalTargetsOf } from "../../space/zones/entrances.ts";
import { policyOf } from "../http/viewer-policy.ts";
import type { Loaded } from "./load.ts";

/** Everything that a running world has derived from its maps and cannot change without a restart. */
function fixedIn({ rules: { atlas, digest } }: Loaded): string {
  const spaces = [...atlas.spaces.values()];
  const maps = spaces.map(({ map }) => map);
  const parts = spaces.map((space) => [portalLinksOf(atlas, space), space.map.terrain, space.map.regions]);
  const fixed = [digest, parts, [...entrancesOf(atlas)], portalTargetsOf(atlas), policyOf(maps, [])];
  return JSON.stringify(fixed, (_, value) => (ArrayBuffer.isView(value) ? undefined : value));
}

/**
 * Replaces the maps of a world that runs in this process, without disconnecting anyone. Returns false if the new maps
 * need a restart.
 */
export function remap(running: Loaded, next: Loaded): boolean {
  if (fixedIn(running) !== fixedIn(next)) return false;
  running.sounds.clear();
  for (const [url, file] of next.sounds) running.sounds.set(url, file);
  for (const [name, space] of running.rules.atlas.spaces) space.remap(next.rules.atlas.declared(name).map);
  return true;
}
