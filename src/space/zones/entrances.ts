import { InputError, messageOf, quote } from "../../base/errors.ts";
import { checkKeys, choices } from "../../base/options.ts";
import type { Atlas } from "../atlas.ts";
import type { Marker } from "../map.ts";
import { checkPortalRadius } from "../portals/checks.ts";
import type { Space } from "../space.ts";
import { settingOf } from "./settings.ts";

const SHORTEST_KEY = 16;

/** A marker that other worlds' portals may watch, with the portal key that allows it. */
export interface PortalTarget {
  readonly key: string;
  readonly space: string;
  readonly marker: Marker;
  readonly radius: number;
}

function markerOf(space: Space, name: string): Marker {
  const marker = space.marker(name);
  if (marker) return marker;
  throw new InputError(`there is no marker ${quote(name)}; ${choices(space.map.markers.map((each) => each.name))}`);
}

function within<T>(space: Space, what: string, make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw new InputError(`${what} of the space ${quote(space.name)}: ${messageOf(error)}`);
  }
}

/**
 * Maps the name of each entrance to its `space#marker`. Both `space#marker` and the bare marker name are keys. If two
 * spaces have the same marker name, the first space wins.
 */
export function entrancesOf(atlas: Atlas): Map<string, string> {
  const places = [...atlas.spaces.values()].flatMap((space) => {
    const listed = within(space, "the entrances", () => space.options.entrances?.map((name) => markerOf(space, name)));
    const marked = space.map.markers.filter(({ properties }) => /^true$/i.test(`${settingOf(properties, "entrance")}`));
    return [...(listed ?? []), ...marked].map(({ name }) => [name, `${space.name}#${name}`] as const);
  });
  return new Map([...places.toReversed(), ...places.map(([, place]) => [place, place] as const)]);
}

export function portalTargetsOf(atlas: Atlas): PortalTarget[] {
  const keys = new Set<string>();
  return [...atlas.spaces.values()].flatMap((space) =>
    within(space, "the portalKeys", () =>
      (space.options.portalKeys ?? []).map((given) => {
        checkKeys(given, ["key", "marker", "radius"], "a portal key");
        const { key, marker, radius } = given;
        if (space.isTemplate) throw new InputError("no other world can look into an instance");
        if (typeof key !== "string" || key.length < SHORTEST_KEY || keys.size === keys.add(key).size) {
          throw new InputError(
            `the key for ${quote(marker)} must be its own, and have ${SHORTEST_KEY} characters or more`,
          );
        }
        return { key, space: space.name, marker: markerOf(space, marker), radius: checkPortalRadius(radius) };
      }),
    ),
  );
}
