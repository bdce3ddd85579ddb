import type { Box, Pose } from "../geometry/shapes.ts";
import type { Wall } from "../geometry/walls.ts";
import type { Art, Door, Marker, Portal, SpaceMap, SphericalDoor, Zone } from "./map.ts";
import { PORTAL_RADIUS } from "./portals/checks.ts";
import { isInstanceEntry } from "./zones/built-in.ts";
import { isOnRequest } from "./zones/settings.ts";

/** The hosts that a world's viewer page may fetch from, besides its own server. */
export interface Policy {
  /** The origins of the worlds that the doors of its public spaces lead to. */
  readonly worlds: readonly string[];
  /**
   * The URL schemes, such as "https:", of worlds that only non-public spaces lead to. The page may reach any host with
   * these schemes.
   */
  readonly schemes?: readonly string[];
  readonly avatarHosts: readonly string[];
}

/** A portal as clients see it: without its key, its guard or its destination. */
export interface Opening extends Readonly<Pose> {
  readonly name: string;
  readonly radius: number;
  /** The width of the portal's window, or null for a portal that is visible from all sides. */
  readonly opening: number | null;
  readonly door: boolean;
}

/** The part of a space's map that a client may fetch in order to draw it. */
export interface Scene {
  readonly bounds: Box | null;
  readonly northUp: boolean;
  /** Whether the space has named regions, which `gridUrl` lists. Otherwise regions of one unit cover the space. */
  readonly namedRegions: boolean;
  readonly gridUrl: string;
  /** Whether the space is made of generated rooms, which the client receives over its connection. */
  readonly hasRooms: boolean;
  readonly walls: readonly Wall[];
  /** The zones, without their properties, which are for server code and may be secret. */
  readonly zones: readonly Pick<Zone, "name" | "class" | "shape">[];
  /** The markers whose property `public` is true, without their properties. Any other marker may be secret. */
  readonly markers: readonly Pick<Marker, "name" | "class" | "x" | "y" | "z" | "heading">[];
  /** The doors, and the zones that have the trigger `instanceEntry`, without their destinations or properties. */
  readonly doors: readonly (Pick<Door, "name" | "shape"> & { readonly onRequest: boolean })[];
  /** The spherical doors, without their destinations or properties. */
  readonly sphericalDoors: readonly Pick<SphericalDoor, "name" | "center" | "radius">[];
  readonly portals: readonly Opening[];
  /**
   * The art, whose `images` are URLs. In the result of `client.scene()`, these URLs and `gridUrl` are absolute, and
   * work until the player logs out.
   */
  readonly art: Art;
}

/** Fields are copied by name, so that one added to the map is not published by accident. */
export function sceneOf(space: string, map: SpaceMap, portals: readonly Portal[], art: Art): Scene {
  const query = new URLSearchParams({ space });
  return {
    bounds: map.bounds,
    northUp: map.northUp ?? false,
    namedRegions: map.regions !== undefined,
    gridUrl: `grid?${query}`,
    hasRooms: map.rooms !== undefined,
    walls: map.walls,
    zones: map.zones.map((zone) => ({ name: zone.name, class: zone.class, shape: zone.shape })),
    markers: map.markers
      .filter(({ properties }) => properties.public === true)
      .map(({ name, class: kind, x, y, z, heading }) => ({ name, class: kind, x, y, z, heading })),
    doors: [
      ...map.doors.map(({ name, shape, properties = {} }) => ({ name, shape, onRequest: isOnRequest(properties) })),
      ...map.zones.filter(isInstanceEntry).map(({ name, shape }) => ({ name, shape, onRequest: false })),
    ],
    sphericalDoors: (map.sphericalDoors ?? []).map(({ name, center, radius }) => ({ name, center, radius })),
    portals: portals.map(({ name, x, y, z, heading, radius = PORTAL_RADIUS, opening = null, door = false }) => {
      return { name, x, y, z, heading, radius, opening, door };
    }),
    art: {
      images: art.images.map((_path, index) => `pictures/${index}?${query}`),
      stamps: art.stamps,
      animations: art.animations,
      layers: art.layers,
      background: art.background,
    },
  };
}
