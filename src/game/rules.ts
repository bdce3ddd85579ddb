import { hashText } from "../base/random.ts";
import type { Atlas } from "../space/atlas.ts";
import type { RoomRules } from "../space/rooms/types.ts";
import { type SpawnPoint, spawnPointsOf } from "../space/spawners.ts";
import { type Catalog, PAYLOAD_GROUPS } from "./catalog.ts";
import type { World } from "./setup.ts";

/** A world with its maps read: everything that stays the same while it runs. */
export interface Rules {
  readonly world: World;
  readonly catalog: Catalog;
  readonly atlas: Atlas;
  /** Those of each space's spawners. An instance has its template's. */
  readonly spawnPoints: ReadonlyMap<string, readonly SpawnPoint[]>;
  /** Members work together only if theirs are equal. Handlers are left out, so code can be replaced one by one. */
  readonly digest: string;
}

export function makeRules(world: World, atlas: Atlas): Rules {
  const { catalog } = world.game;
  const types = catalog.types.map((type) => [
    [type.name, type.player, type.stored, type.wakesRooms, type.input.descriptor],
    type.fields.map(({ name, visibility, codec }) => [name, visibility, codec.descriptor]),
    PAYLOAD_GROUPS.map((group) => [...type[group].values()].map(({ name, codec }) => [name, codec.descriptor])),
    // A sleeping region has an alarm only for the timers that were not lazy when it went to sleep.
    ...(world.behaviours.get(type.name)?.lazyTimers ?? []),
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

/** What stored changes to a space's rooms make sense only with. */
export function seedOf({ seed, size, wrap, extent }: RoomRules): string {
  const period = wrap ? `, wrapping at ${JSON.stringify([extent.x, extent.y])}` : "";
  return `the seed ${JSON.stringify(seed)} and rooms of ${size} m${period}`;
}

/** Rules for one member, which hears of changes to the grids in its own time. */
export function forkRules(rules: Rules): Rules {
  return { ...rules, atlas: rules.atlas.fork() };
}
