import { TIMES } from "../base/limits.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

/** Has the directory say whether a player is online, and who and where it is. */
export function list(
  { site, space, steadyMs }: Region,
  { id, generation, hop, player }: RegionEntity,
  online: boolean,
): void {
  if (!player) return;
  player.listAtMs = steadyMs + TIMES.zonePollMs;
  site.listings.assert({ id, generation, hop, space: space.template, profile: online ? player.profile : null });
}
