import type { Box, Pose } from "../geometry/shapes.ts";
import type { Wall } from "../geometry/walls.ts";
import type { Art, Portal, SpaceMap, SphericalDoor, Zone } from "./map.ts";
import { PORTAL_RADIUS } from "./portals/checks.ts";

/** Where a world's page may fetch from, besides its own server. */
export interface Policy {
  /** The origins of the worlds that the doors of its public spaces lead to. */
  readonly worlds: readonly string[];
  /** Those, such as "https:", of the worlds that only its other spaces lead to. The page may reach any host by them. */
  readonly schemes?: readonly string[];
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

/** What a player may know of a space's map: enough to draw it. */
export interface Scene {
  readonly bounds: Box | null;
  readonly northUp: boolean;
  /** Its regions are those that `gridUrl` lists. Otherwise they are one unit each, and cover the space. */
  readonly namedRegions: boolean;
  readonly gridUrl: string;
  /** Its ground is that of generated rooms, which come over the connection. */
  readonly hasRooms: boolean;
  readonly walls: readonly Wall[];
  /** Without their properties, which belong to the game's server code and may be secret. */
  readonly zones: readonly Pick<Zone, "name" | "class" | "shape">[];
  /** Without where they lead, or their properties. */
  readonly sphericalDoors: readonly Pick<SphericalDoor, "name" | "center" | "radius">[];
  readonly portals: readonly Opening[];
  /** Its `images` are URLs. From `client.scene()`, they and `gridUrl` are absolute, and work until the player logs out. */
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
    sphericalDoors: (map.sphericalDoors ?? []).map(({ name, center, radius }) => ({ name, center, radius })),
    portals: portals.map(({ name, x, y, z, heading, radius = PORTAL_RADIUS, opening = null, door = false }) => {
      return { name, x, y, z, heading, radius, opening, door };
    }),
    art: {
      images: art.images.map((_path, index) => `pictures/${index}?${query}`),
      stamps: art.stamps,
      layers: art.layers,
      background: art.background,
    },
  };
}
