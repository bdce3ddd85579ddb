import type { Box, Pose } from "../geometry/shapes.ts";
import type { Wall } from "../geometry/walls.ts";
import type { Art, Portal, SpaceMap, SphericalDoor, Zone } from "./map.ts";
import { PORTAL_RADIUS } from "./portals.ts";

/** Where a world's page may fetch from, besides its own server. */
export interface Policy {
  /** The origins of the worlds that its doors lead to. */
  readonly worlds: readonly string[];
  readonly avatarHosts: readonly string[];
}

/** One way through a portal, without its key, its guard or where it leads. */
export interface Opening extends Readonly<Pose> {
  readonly name: string;
  readonly radius: number;
  /** Its width. Null for a portal that shows all round it. */
  readonly opening: number | null;
  readonly door: boolean;
}

/** What anyone may know of a space's map: enough to draw it. */
export interface Scene {
  readonly bounds: Box | null;
  readonly northUp: boolean;
  /** Its regions are those that `/grid` lists. Otherwise they are one unit each, and cover the space. */
  readonly namedRegions: boolean;
  /** Its ground is that of generated rooms, which come over the connection. */
  readonly hasRooms: boolean;
  readonly walls: readonly Wall[];
  /** Without their properties, which belong to the game's server code and may be secret. */
  readonly zones: readonly Pick<Zone, "name" | "class" | "shape">[];
  /** Without where they lead, or their properties. */
  readonly sphericalDoors: readonly Pick<SphericalDoor, "name" | "center" | "radius">[];
  readonly portals: readonly Opening[];
  /** Its `images` are URLs, relative to the world's. */
  readonly art: Art;
}

/** Fields are copied by name, so that one added to the map is not published by accident. */
export function sceneOf(
  map: SpaceMap,
  portals: readonly Portal[],
  art: Art,
  pictureUrl: (index: number) => string,
): Scene {
  return {
    bounds: map.bounds,
    northUp: map.northUp ?? false,
    namedRegions: map.regions !== undefined,
    hasRooms: map.rooms !== undefined,
    walls: map.walls,
    zones: map.zones.map((zone) => ({ name: zone.name, class: zone.class, shape: zone.shape })),
    sphericalDoors: (map.sphericalDoors ?? []).map(({ name, center, radius }) => ({ name, center, radius })),
    portals: portals.map(({ name, x, y, z, heading, radius = PORTAL_RADIUS, opening = null, door = false }) => {
      return { name, x, y, z, heading, radius, opening, door };
    }),
    art: {
      images: art.images.map((_path, index) => pictureUrl(index)),
      stamps: art.stamps,
      layers: art.layers,
      background: art.background,
    },
  };
}
