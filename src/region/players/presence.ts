import { TIMES } from "../../base/limits.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

/** Has the directory say whether a player is online, and who and where it is. */
export function announcePresence(
  { context, space, steadyMs }: Region,
  { id, generation, hop, player }: RegionEntity,
  online: boolean,
): void {
  if (!player) return;
  player.presenceDueMs = steadyMs + TIMES.zonePollMs;
  context.presence.assert({
    id,
    generation,
    hop,
    space: space.template,
    profile: online ? player.stored.profile : null,
  });
}
