import { NAMES, PLANETS, type PlanetName } from "./planets.ts";
import { type Draft, ROOM_METRES } from "./surface.ts";

interface Berth {
  readonly x: number;
  readonly y: number;
}

export const planetBelow = ({ x, y }: Berth): PlanetName => NAMES[3 * (1 - y) + x + 1]!;

export function berthOf(planet: PlanetName): Berth {
  const index = NAMES.indexOf(planet);
  return { x: (index % 3) - 1, y: 1 - Math.floor(index / 3) };
}

/** Three by three rooms, one above each planet. The level below exists only to give each room a `down` exit. */
export const orbit = {
  viewRadius: 3 * ROOM_METRES,
  queryRadius: 2 * ROOM_METRES,
  rooms: {
    size: ROOM_METRES,
    extent: { x: [-1, 1], y: [-1, 1], z: [-1, 0] } as const,
    biomes: Object.fromEntries(NAMES.map((name, at) => [name, { color: PLANETS[name].color, symbol: `${at + 1}` }])),
    biome: planetBelow,
    generate(room: Draft): void {
      const name = planetBelow(room);
      room.description = `Below you turns ${name}, ${PLANETS[name].look}. Go down to land, or sideways to another planet.`;
      room.open("down");
    },
  },
};
