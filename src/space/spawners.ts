import { InputError, messageOf, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys, checkRange, choices } from "../base/options.ts";
import { between, seededRandom } from "../base/random.ts";
import { type Catalog, type EntityType, typeNamed } from "../game/catalog.ts";
import type { SpawnerOptions } from "../game/places.ts";
import { boxOfShape, type Pose, type Shape, shapeContains } from "../geometry/shapes.ts";
import type { Space } from "./space.ts";

/** A position at which a spawner keeps one entity alive. */
export interface SpawnPoint {
  /** `zone/type/number`. */
  readonly name: string;
  readonly type: string;
  readonly home: Readonly<Pose>;
  readonly respawnMs: number;
}

const TRIES = 10_000;

/**
 * Returns the spawn points of a space's spawners. They are seeded by name, so every member computes the same positions.
 */
export function spawnPointsOf(catalog: Catalog, space: Space): SpawnPoint[] {
  const { spawners = [] } = space.options;
  const whose = `of the space ${quote(space.name)}`;
  if (!Array.isArray(spawners)) throw new InputError(`spawners ${whose} must be a list, not ${quote(spawners)}`);
  const spawnPoints = new Map<string, SpawnPoint>();
  spawners.forEach((spawner: SpawnerOptions, index) => {
    try {
      for (const spawnPoint of spawnPointsOfSpawner(
        catalog,
        space,
        spawner,
        LIMITS.spawnedPerSpace - spawnPoints.size,
      )) {
        if (spawnPoints.has(spawnPoint.name)) throw new InputError("an earlier one has the same zone and type");
        spawnPoints.set(spawnPoint.name, spawnPoint);
      }
    } catch (error) {
      throw new InputError(`spawner ${index + 1} ${whose}: ${messageOf(error)}`, { cause: error });
    }
  });
  return [...spawnPoints.values()];
}

function spawnPointsOfSpawner(catalog: Catalog, space: Space, spawner: SpawnerOptions, most: number): SpawnPoint[] {
  checkKeys(spawner, ["zone", "type", "count", "respawn"], "it");
  const { zone, count, respawn = 0 } = spawner;
  const type = typeNamed(catalog, spawner.type);
  const { zones } = space.map;
  const shape = zones.find(({ name }) => name === zone)?.shape;
  if (!shape) throw new InputError(`the space has no zone ${quote(zone)}; ${choices(zones.map(({ name }) => name))}`);
  if (type.player) throw new InputError(`${type.name} is a player, which only join can make`);
  if (!Number.isInteger(checkRange(count, 0, most, "count"))) throw new InputError(`count must be whole, not ${count}`);
  const respawnMs = Math.round(checkRange(respawn, 0, 1e9, "respawn") * 1000);
  return Array.from({ length: count }, (_, number) => {
    const name = `${zone}/${type.name}/${number}`;
    const home = findHome(space, type, shape, name);
    if (!home) throw new InputError(`the zone ${quote(zone)} has no free ground for a ${type.name}`);
    return { name, type: type.name, home, respawnMs };
  });
}

function findHome(space: Space, type: EntityType, shape: Shape, seed: string): Pose | null {
  const { walls, rooms, grid } = space;
  const random = seededRandom(seed);
  const { minX, minY, maxX, maxY } = boxOfShape(shape);
  for (let tries = 0; tries < TRIES; tries++) {
    const drawn = { x: between(random, minX, maxX), y: between(random, minY, maxY), z: 0 };
    const at = space.outsideKeepOut(type, drawn);
    const { x, y } = at;
    if (!shapeContains(shape, x, y) || !grid.contains(x, y) || walls.blocked(x, y, type.radius + 0.01)) continue;
    if (!rooms || rooms.get(rooms.cellAt(at))?.closed === false)
      return { ...at, heading: between(random, -1, 1) * Math.PI };
  }
  return null;
}
