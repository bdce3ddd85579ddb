import { InputError, messageOf, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { seededRandom } from "../base/random.ts";
import { checkSync } from "../base/sync.ts";
import { type EntityRecord, newRecord } from "../protocol/entity-rows.ts";
import { typeNamed } from "../world/catalog.ts";
import type { Scope, SpawnOptions } from "../world/handlers.ts";
import type { Rules } from "../world/rules.ts";
import type { Space } from "../world/space.ts";
import { planSpawn } from "../world/spawn.ts";
import { type Plan, planOfMap } from "../zones/book.ts";
import { describeSpace } from "../zones/search.ts";

/** Runs the game's `populate` for a space or a new instance. `mint` may give null for a spawn that should not happen. */
export function populate(rules: Rules, space: Space, mint: (type: string) => Id | null): EntityRecord[] {
  const { world, catalog, atlas } = rules;
  const records: EntityRecord[] = [];
  let plan: Plan | undefined;
  const zones = (): Plan => {
    plan ??= planOfMap(rules, space);
    return plan;
  };
  const info = describeSpace(space, zones, space.naturalTerrain());
  const spawn = (name: string, options: SpawnOptions<Scope, string> = {}): void => {
    const type = typeNamed(catalog, name);
    const id = mint(name);
    if (id === null) return;
    const { at, state } = planSpawn(atlas, type, options, space, "code");
    records.push(newRecord(id, at, state, null));
  };
  try {
    const random = seededRandom(space.key === null ? space.name : `${space.template}#${space.key}`);
    checkSync(world.options.populate?.[space.template]?.({ ...info, random, spawn }));
    return records;
  } catch (error) {
    throw new InputError(`populate of the space ${quote(space.template)}: ${messageOf(error)}`, { cause: error });
  }
}
