import QuickLRU from "quick-lru";
import { InputError, messageOf, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkRange, choices } from "../base/options.ts";
import { checkCell } from "../game/generators.ts";
import type { Place } from "../game/handlers/me.ts";
import type { Attitude, Vector } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import { spaceOfRegion } from "./grid/grid.ts";
import { describeRegion, type RegionInfo } from "./grid/regions.ts";
import { type Cell, nameOfCell } from "./rooms/compass.ts";
import { Space } from "./space.ts";

/** Where an entity is placed. Pitch, roll and velocity default to 0. */
export interface Location extends Readonly<Pose>, Readonly<Partial<Omit<Attitude, "heading">>> {
  readonly space: string;
  readonly velocity?: Vector;
}

/** The space and orientation that a `Place` defaults to. */
type Origin = Pick<Location, "space" | "heading" | "pitch" | "roll">;

const CACHED_INSTANCES = 2048;

/** All the spaces of a world. It also resolves a `Place` to coordinates. */
export class Atlas {
  readonly spaces: ReadonlyMap<string, Space>;
  readonly first: Space;
  readonly #instances = new QuickLRU<string, Space>({ maxSize: CACHED_INSTANCES });

  constructor(spaces: readonly Space[]) {
    this.spaces = new Map(spaces.map((space) => [space.name, space]));
    this.first = spaces[0]!;
  }

  /** Returns a copy in which regions can be added and removed without affecting this atlas. */
  fork(): Atlas {
    const copy = (space: Space): Space => new Space(space.name, space.map, space.options, space);
    return new Atlas(Array.from(this.spaces.values(), (space) => (space.isChangeable ? copy(space) : space)));
  }

  /** Drops the cached rooms and paths that are out of use. The members of a process share those, and each may call this. */
  expireCaches(steadyMs: number): void {
    for (const { rooms, paths } of this.spaces.values()) {
      rooms?.expire(steadyMs);
      paths.expire(steadyMs);
    }
  }

  /**
   * Whether a stored space name is still valid: it names a space, or an instance of a space that is still a template.
   */
  has(name: string): boolean {
    const space = this.spaces.get(name.split("#")[0]!);
    return space !== undefined && space.isTemplate === name.includes("#");
  }

  /** Two calls for the same instance may return different objects, so compare spaces by name. */
  space(name: string): Space {
    const known = this.spaces.get(name) ?? this.#instances.get(name);
    if (known) return known;
    const template = this.declared(name.split("#")[0]!);
    const instance = new Space(name, template.map, template.options, template);
    this.#instances.set(name, instance);
    return instance;
  }

  /** Returns a space that the setup declares, which may be a template but is never an instance. */
  declared(name: string): Space {
    const space = this.spaces.get(name);
    if (!space) throw new InputError(`the world has no space ${quote(name)}; ${choices(this.spaces.keys())}`);
    return space;
  }

  /**
   * Resolves a space name as used from the space `here`. Inside an instance, the template's name means that instance.
   */
  #seenFrom(here: string, name: string): Space {
    return name === here || name === this.space(here).template ? this.space(here) : this.declared(name);
  }

  region(id: string): { space: Space; square: RegionInfo } {
    const space = this.space(spaceOfRegion(id));
    return { space, square: space.grid.region(id) };
  }

  /**
   * The id of the region at a location. A location from `locate` has a region, unless that region has since been
   * removed.
   */
  regionOf({ space, x, y }: Omit<Location, "z" | "heading">): string | undefined {
    return this.space(space).grid.regionAt(x, y)?.id;
  }

  /** The default location of a new player in a space. */
  start(radius: number, space = this.first.name): Location {
    const { entry, walls } = this.space(space);
    return { space, z: 0, heading: 0, ...entry, ...walls.nearestFree(entry.x, entry.y, radius) };
  }

  /** Resolves a place to a location. If a disc of this radius does not fit there, returns the nearest free spot. */
  locate(place: Place, radius: number, from: Origin): Location {
    const wanted = this.#inOpenRoom(this.#resolve(place, from), typeof place === "string");
    const { walls, grid } = this.space(wanted.space);
    const { x, y, z, heading } = wanted;
    if (![x, y, z, heading].every(Number.isFinite)) {
      throw new InputError(
        `a place needs finite numbers, not (${[x, y, z].map(quote).join(", ")}) facing ${quote(heading)}`,
      );
    }
    checkRange(z, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, "a place's z");
    if (grid.regions && !grid.contains(x, y)) {
      throw new InputError(`there is no region at (${x}, ${y}) in the space ${quote(wanted.space)}`);
    }
    // Limit the search around a point, since a point may come from a client and the cost is quadratic in the distance.
    const free = walls.nearestFree(x, y, radius, typeof place === "string" ? undefined : LIMITS.freeSpotMetres);
    if (free && grid.contains(free.x, free.y)) return { ...wanted, ...free };
    throw new InputError(`there is no free ground near (${x}, ${y}) in the space ${quote(wanted.space)}`);
  }

  /**
   * Wraps a point that is beyond the edge of a wrapping space. A named place in a closed room moves to the nearest open
   * room.
   */
  #inOpenRoom(at: Location, named: boolean): Location {
    const { rooms, template } = this.space(at.space);
    if (!rooms || !Number.isFinite(at.x + at.y + at.z)) return at;
    const cell = rooms.cellAt(at);
    const room = rooms.get(cell);
    if (room && !room.closed) {
      return { ...at, x: at.x + (room.x - cell.x) * rooms.size, y: at.y + (room.y - cell.y) * rooms.size };
    }
    const open = named && rooms.nearestOpen(cell);
    if (open) return { ...at, ...rooms.centerOf(open) };
    const cause = room?.failure ? `, since its generator failed: ${messageOf(room.failure.error)}` : "";
    throw new InputError(
      `the room ${nameOfCell(cell)} of the space ${quote(template)} ${room ? "is closed" : "does not exist"}${cause}`,
    );
  }

  #resolve(place: Place, from: Origin): Location {
    const facing = facingOf(from);
    if (typeof place !== "string") {
      if (typeof place !== "object" || !place)
        throw new InputError(`a place must be a name or a point, not ${quote(place)}`);
      const space = this.#seenFrom(from.space, place.space ?? from.space);
      if ("room" in place) return { ...inRoom(space, place.room), ...facing };
      if ("region" in place && place.region !== undefined)
        return { ...inRegion(space, place.region, place), ...facing };
      return { space: space.name, x: place.x!, y: place.y!, z: place.z ?? 0, ...facing };
    }
    const [name, ...rest] = place.split("#");
    const space = this.#seenFrom(from.space, name!);
    if (rest.length === 0) return { space: space.name, z: 0, ...facing, ...space.entry };
    const spot = rest.join("#");
    const marker = space.marker(spot);
    if (marker) return { space: space.name, x: marker.x, y: marker.y, z: marker.z, ...facingOf(marker) };
    if (space.grid.regions && space.grid.byName(spot)) return { ...inRegion(space, spot, {}), ...facing };
    const known = choices(
      new Set([...space.map.markers, ...(space.grid.regions ?? [])].flatMap((at) => at.name || [])),
    );
    throw new InputError(`the space ${quote(name)} has no marker ${quote(spot)}; ${known}`);
  }
}

function facingOf({ heading, pitch = 0, roll = 0 }: Omit<Origin, "space">): Attitude {
  return { heading, pitch, roll };
}

function inRoom({ name: space, template, rooms }: Space, given: Partial<Cell>): Omit<Location, "heading"> {
  if (!rooms) throw new InputError(`the space ${quote(template)} has no rooms`);
  const cell = checkCell(given?.x, given?.y, given?.z);
  if (rooms.resolve(cell)) return { space, ...rooms.centerOf(cell) };
  throw new InputError(`the room ${nameOfCell(cell)} of the space ${quote(template)} does not exist`);
}

function inRegion({ name: space, grid }: Space, name: string, local: Partial<Pose>): Omit<Location, "heading"> {
  const region = grid.byName(String(name)) ?? grid.byId(String(name));
  if (!region) {
    const known = grid.regions ? `; ${choices(grid.regions.map((each) => each.name))}` : "";
    throw new InputError(`the space ${quote(space)} has no region ${quote(name)}${known}`);
  }
  const { x, y, z } = local.x === undefined && local.y === undefined ? region.landing : local;
  const point = grid.toWorld(region, { x: x!, y: y! });
  if (typeof x === "number" && typeof y === "number" && grid.contains(point.x, point.y, region)) {
    return { space, ...point, z: local.z ?? z ?? 0 };
  }
  throw new InputError(`(${quote(x)}, ${quote(y)}) is not within the region ${describeRegion(region)}`);
}
