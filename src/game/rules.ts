import { hashText } from "../base/random.ts";
import type { Atlas } from "../space/atlas.ts";
import { checkPredictedFields } from "../space/movement/checks.ts";
import type { RoomRules } from "../space/rooms/types.ts";
import { type SpawnPoint, spawnPointsOf } from "../space/spawners.ts";
import { type Catalog, PAYLOAD_GROUPS } from "./catalog.ts";
import type { World } from "./setup.ts";

/** A world with its maps loaded: everything that stays the same while it runs. */
export interface Rules {
  readonly world: World;
  readonly catalog: Catalog;
  readonly atlas: Atlas;
  /** The spawn points of each space's spawners, by space name. An instance uses those of its template. */
  readonly spawnPoints: ReadonlyMap<string, readonly SpawnPoint[]>;
  /**
   * A hash of the game's types and spaces. Members work together only if their digests are equal. Handlers are not
   * hashed, so that handler code can be deployed one process at a time.
   */
  readonly digest: string;
}

export function makeRules(world: World, atlas: Atlas): Rules {
  const { catalog } = world.game;
  for (const type of catalog.types) checkPredictedFields(type);
  const types = catalog.types.map((type) => [
    [type.name, type.player, type.stored, type.wakesRooms, type.input.descriptor],
    type.fields.map(({ name, visibility, codec }) => [name, visibility, codec.descriptor]),
    PAYLOAD_GROUPS.map((group) => [...type[group].values()].map(({ name, codec }) => [name, codec.descriptor])),
    // Lazy timers are hashed, because a sleeping region has an alarm only for the timers that were not lazy when it
    // went to sleep.
    ...(world.behaviours.get(type.name)?.lazyTimers ?? []),
    ...(type.isService ? [type.indexes] : []),
    ...Array.from(type.requests.values(), (each) => [
      each.name,
      each.codec.descriptor,
      each.answer.descriptor,
      each.forClient,
    ]),
    ...Array.from(type.asks.values(), ({ name, codec }) => [name, codec.descriptor]),
  ]);
  const spawnPoints = new Map(Array.from(atlas.spaces, ([name, space]) => [name, spawnPointsOf(catalog, space)]));
  const spaces = [...atlas.spaces.values()].map(
    ({ name, grid, map, viewRadius, queryRadius, dimensions, isTemplate }) => [
      [name, grid.unit, map.bounds, viewRadius, queryRadius, dimensions, isTemplate],
      [map.walls, map.boundaries, map.rooms && [seedOf(map.rooms), map.rooms.extent]],
      [map.terrain !== undefined, grid.regions?.map(({ id, name, capacity }) => [id, name, capacity])],
      ...spawnPoints.get(name)!.map(({ name, home }) => [name, home.x, home.y]),
    ],
  );
  const text = JSON.stringify([catalog.tickRate, world.options.migrations?.length ?? 0, types, spaces]);
  const digest = [hashText(text), hashText(text, text.length)].map((half) => half.toString(36)).join("");
  return { world, catalog, atlas, spawnPoints, digest };
}

/** Describes the generator settings that the stored changes to a space's rooms depend on. */
export function seedOf({ seed, size, wrap, extent }: RoomRules): string {
  const period = wrap ? `, wrapping at ${JSON.stringify([extent.x, extent.y])}` : "";
  return `the seed ${JSON.stringify(seed)} and rooms of ${size} m${period}`;
}

/** Copies the rules for one member, because each member learns of added and removed regions at a different time. */
export function forkRules(rules: Rules): Rules {
  return { ...rules, atlas: rules.atlas.fork() };
}
