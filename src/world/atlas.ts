import { InputError, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkRange, choices } from "../base/options.ts";
import { boxContains, type Pose } from "../geometry/shapes.ts";
import { type Square, spaceOfRegion } from "../grid/grid.ts";
import type { Place } from "./handlers.ts";
import { Space } from "./space.ts";

export interface Location extends Readonly<Pose> {
  readonly space: string;
}

const REMEMBERED_INSTANCES = 4096;

/** All the spaces of a world, and the way from a place's name to its coordinates. */
export class Atlas {
  readonly spaces: ReadonlyMap<string, Space>;
  readonly first: Space;
  readonly #instances = new Map<string, Space>();

  constructor(spaces: readonly Space[]) {
    this.spaces = new Map(spaces.map((space) => [space.name, space]));
    this.first = spaces[0]!;
  }

  /** Whether a stored name still means something: a space, or an instance of what is still a template. */
  has(name: string): boolean {
    const space = this.spaces.get(name.split("#")[0]!);
    return space !== undefined && space.isTemplate === name.includes("#");
  }

  /** Two calls for one instance may give two objects, so compare spaces by name. */
  space(name: string): Space {
    const known = this.spaces.get(name) ?? this.#instances.get(name);
    if (known) return known;
    const template = this.#declared(name.split("#")[0]!);
    const instance = new Space(name, template.map, template.options, template);
    if (this.#instances.size >= REMEMBERED_INSTANCES) this.#instances.clear();
    this.#instances.set(name, instance);
    return instance;
  }

  #declared(name: string): Space {
    const space = this.spaces.get(name);
    if (!space) throw new InputError(`the world has no space ${quote(name)}; ${choices(this.spaces.keys())}`);
    return space;
  }

  /** From inside an instance, the name of its template means that instance. */
  #seenFrom(here: string, name: string): Space {
    return name === here || name === this.space(here).template ? this.space(here) : this.#declared(name);
  }

  region(id: string): { space: Space; square: Square } {
    const space = this.space(spaceOfRegion(id));
    return { space, square: space.grid.region(id) };
  }

  /** For a location that `locate` gave, or an entity's own. */
  regionOf({ space, x, y }: Location): string {
    return this.space(space).grid.regionAt(x, y)!.id;
  }

  /** Where a player begins in a space, if nothing says otherwise. */
  start(radius: number, space = this.first.name): Location {
    const { map, walls } = this.space(space);
    return { space, z: 0, heading: 0, ...map.entry, ...walls.nearestFree(map.entry.x, map.entry.y, radius) };
  }

  /** The place itself or, if a disc of this radius does not fit there, the nearest free spot. */
  locate(place: Place, radius: number, from: { space: string; heading: number }): Location {
    const wanted = this.#resolve(place, from);
    const { walls, grid } = this.space(wanted.space);
    const { x, y, z, heading } = wanted;
    if (![x, y, z, heading].every(Number.isFinite)) {
      throw new InputError(
        `a place needs finite numbers, not (${[x, y, z].map(quote).join(", ")}) facing ${quote(heading)}`,
      );
    }
    checkRange(z, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, "a place's z");
    // A point may come from a client, and a search costs the square of its reach.
    const free = walls.nearestFree(x, y, radius, typeof place === "string" ? undefined : LIMITS.freeSpotMetres);
    if (free && boxContains(grid.extent, free.x, free.y)) return { ...wanted, ...free };
    throw new InputError(`there is no free ground near (${x}, ${y}) in the space ${quote(wanted.space)}`);
  }

  #resolve(place: Place, from: { space: string; heading: number }): Location {
    const { heading } = from;
    if (typeof place !== "string") {
      if (typeof place !== "object" || !place)
        throw new InputError(`a place must be a name or a point, not ${quote(place)}`);
      return {
        space: this.#seenFrom(from.space, place.space ?? from.space).name,
        x: place.x,
        y: place.y,
        z: place.z ?? 0,
        heading,
      };
    }
    const [name, ...rest] = place.split("#");
    const space = this.#seenFrom(from.space, name!);
    if (rest.length === 0) return { space: space.name, z: 0, heading, ...space.map.entry };
    const marker = space.marker(rest.join("#"));
    if (marker) return { space: space.name, x: marker.x, y: marker.y, z: marker.z, heading: marker.heading };
    const known = choices(new Set(space.map.markers.map((each) => each.name).filter(Boolean)));
    throw new InputError(`the space ${quote(name)} has no marker ${quote(rest.join("#"))}; ${known}`);
  }
}
