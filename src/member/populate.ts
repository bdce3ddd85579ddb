import { InputError, messageOf, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { seededRandom } from "../base/random.ts";
import { checkSync } from "../base/sync.ts";
import { typeNamed } from "../game/catalog.ts";
import type { SpawnOptions } from "../game/handlers/me.ts";
import type { Scope } from "../game/handlers/scope.ts";
import type { Rules } from "../game/rules.ts";
import { planSpawn } from "../game/spawn.ts";
import type { Change } from "../ports/store.ts";
import { alarmsFor } from "../protocol/rows/alarms.ts";
import { type EntityRecord, locationOf, newRecord, putEntity } from "../protocol/rows/entities.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import type { Space } from "../space/space.ts";
import { describeSpace } from "../space/zones/search.ts";
import { snapshotOfMap, type ZoneSnapshot } from "../space/zones/zone-set.ts";

/** One call of `spawn` in a game's `populate`. */
export interface Spawn {
  /** A new id, which `spawn` has returned. */
  readonly id: Id;
  readonly type: string;
  readonly options: SpawnOptions<Scope, string>;
  /** Throws if the entity has no place, or its state does not fit. It may be given other options than the spawn's own. */
  make(options?: SpawnOptions<Scope, string>): EntityRecord;
}

/** Runs the game's `populate` for a space or a new instance, and returns the spawns that it asked for. */
export function spawnsOf(rules: Rules, space: Space, mint: (prefix: string) => Id): Spawn[] {
  const spawns: Spawn[] = [];
  forEachSpawn(rules, space, mint, (spawn) => spawns.push(spawn));
  return spawns;
}

/** As `spawnsOf`, for a caller that need not keep every spawn in memory. */
export function forEachSpawn(
  rules: Rules,
  space: Space,
  mint: (prefix: string) => Id,
  take: (spawn: Spawn) => void,
): void {
  const { world, catalog, atlas } = rules;
  let plan: ZoneSnapshot | undefined;
  const zones = (): ZoneSnapshot => {
    plan ??= snapshotOfMap(rules, space);
    return plan;
  };
  const info = describeSpace(space, zones, space.naturalTerrain());
  const spawn = (name: string, options: SpawnOptions<Scope, string> = {}): Id => {
    const type = typeNamed(catalog, name);
    const copy = structuredClone(options);
    const id = mint(name);
    const make = (given = copy): EntityRecord => {
      const { at, state } = blamingPopulate(space, () => planSpawn(atlas, type, given, space, "code"));
      return newRecord(id, at, state, null);
    };
    take({ id, type: name, options: copy, make });
    return id;
  };
  blamingPopulate(space, () => {
    const random = seededRandom(space.key === null ? space.name : `${space.template}#${space.key}`);
    checkSync(world.options.populate?.[space.template]?.({ ...info, random, spawn: spawn as never }));
  });
}

/** The rows of new entities, and the alarms that wake their regions so that their `start` handlers run. */
export function placeEntities(rules: Rules, records: readonly EntityRecord[], mint: (prefix: string) => Id): Change[] {
  const regionOf = (record: EntityRecord): string => rules.atlas.regionOf(locationOf(record))!;
  const rows = records.map((record) => putEntity(record, indexKeyOf.arrivals(regionOf(record)), null));
  return [...rows, ...alarmsFor(rules, rows, mint)];
}

function blamingPopulate<T>(space: Space, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new InputError(`populate of the space ${quote(space.template)}: ${messageOf(error)}`, { cause: error });
  }
}
