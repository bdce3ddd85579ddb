import type { Id } from "../base/ids.ts";
import { populate } from "../cluster/populate.ts";
import type { Change } from "../ports/store.ts";
import { locationOf, putEntity } from "../protocol/entity-rows.ts";
import { shelfOf } from "../protocol/rows.ts";
import type { Rules } from "../world/rules.ts";

/** How many entities `populate` has placed, by `space#type`. */
export type Counts = Readonly<Record<string, number>>;

/** Runs the game's `populate`, and gives rows for the spawns beyond those already counted. */
export function populateWorld(
  rules: Rules,
  earlier: Counts,
  mint: (prefix: string) => Id,
): { changes: Change[]; counts: Counts } {
  const { atlas } = rules;
  const counts: Record<string, number> = {};
  const spaces = [...atlas.spaces.values()].filter((space) => !space.isTemplate);
  const records = spaces.flatMap((space) =>
    populate(rules, space, (type) => {
      const key = `${space.name}#${type}`;
      counts[key] = (counts[key] ?? 0) + 1;
      return counts[key] > (earlier[key] ?? 0) ? mint(type) : null;
    }),
  );
  for (const [key, count] of Object.entries(earlier)) counts[key] = Math.max(count, counts[key] ?? 0);
  const changes = records.map((record) =>
    putEntity(record, shelfOf.arrivals(atlas.regionOf(locationOf(record))!), null),
  );
  return { changes, counts };
}
