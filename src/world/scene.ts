import type { Box } from "../geometry/shapes.ts";
import type { Wall } from "../geometry/walls.ts";
import type { Art, SpaceMap, SphericalDoor, Zone } from "./map.ts";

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
  /** Its `images` are URLs, relative to the viewer's page. */
  readonly art: Art;
}

/** Fields are copied by name, so that one added to the map is not published by accident. */
export function sceneOf(map: SpaceMap, art: Art, pictureUrl: (index: number) => string): Scene {
  return {
    bounds: map.bounds,
    northUp: map.northUp ?? false,
    namedRegions: map.regions !== undefined,
    hasRooms: map.rooms !== undefined,
    walls: map.walls,
    zones: map.zones.map((zone) => ({ name: zone.name, class: zone.class, shape: zone.shape })),
    sphericalDoors: (map.sphericalDoors ?? []).map(({ name, center, radius }) => ({ name, center, radius })),
    art: {
      images: art.images.map((_path, index) => pictureUrl(index)),
      stamps: art.stamps,
      layers: art.layers,
      background: art.background,
    },
  };
}
