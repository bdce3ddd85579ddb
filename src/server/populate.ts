import { InputError, messageOf, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { seededRandom } from "../base/random.ts";
import type { Change } from "../ports/store.ts";
import { newRecord, putEntity, shelfOf } from "../protocol/rows.ts";
import { typeNamed } from "../world/catalog.ts";
import type { Scope, SpawnOptions } from "../world/handlers.ts";
import type { Rules } from "../world/rules.ts";
import { planSpawn } from "../world/spawn.ts";

/** How many entities `populate` has placed, by `space#type`. */
export type Counts = Readonly<Record<string, number>>;

/** Runs the game's `populate`, and gives rows for the spawns beyond those already counted. */
export function populate(
  { world, catalog, atlas }: Rules,
  earlier: Counts,
  mint: (prefix: string) => Id,
): { changes: Change[]; counts: Counts } {
  const changes: Change[] = [];
  const counts: Record<string, number> = {};
  for (const [space, fill] of Object.entries(world.options.populate ?? {})) {
    const spawn = (name: string, options: SpawnOptions<Scope, string> = {}): void => {
      const type = typeNamed(catalog, name);
      if (type.player) throw new InputError(`${name} is a player, which only join can make`);
      const key = `${space}#${name}`;
      counts[key] = (counts[key] ?? 0) + 1;
      if (counts[key] <= (earlier[key] ?? 0)) return;
      const { at, state } = planSpawn(atlas, type, options, space);
      const record = newRecord(mint(name), at, state, null);
      changes.push(putEntity(record, shelfOf.arrivals(atlas.regionOf(at)), null));
    };
    try {
      const result: unknown = fill?.({ ...atlas.space(space).info, random: seededRandom(space), spawn });
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new InputError("it must not be async");
      }
    } catch (error) {
      throw new InputError(`populate of the space ${quote(space)}: ${messageOf(error)}`, { cause: error });
    }
  }
  for (const [key, count] of Object.entries(earlier)) counts[key] = Math.max(count, counts[key] ?? 0);
  return { changes, counts };
}
