import type { SceneRequest } from "../../client/scene.ts";
import type { Rules } from "../../game/rules.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import { portalLinksOf } from "../../space/portals/links.ts";
import { type Scene, sceneOf } from "../../space/scene.ts";
import { mayFetchMap } from "../../space/zones/map-access.ts";
import type { Storage } from "./storage.ts";

/** What `/scene` would answer. A simulation has no HTTP, so the URLs in it lead nowhere. */
export function sceneFor(
  { rules, storage }: { rules: Rules; storage: Storage },
  { id, space, arrived }: SceneRequest,
): Scene {
  const record = storage.rows.peek(keyOf.entity(id))?.value as EntityRecord | undefined;
  if (!arrived && !(record && mayFetchMap(rules, record, space))) {
    throw new Error(`the scene of ${JSON.stringify(space)} could not be fetched: the player may not be there`);
  }
  const declared = rules.atlas.declared(space);
  return sceneOf(space, declared.map, portalLinksOf(rules.atlas, declared), declared.map.art());
}
