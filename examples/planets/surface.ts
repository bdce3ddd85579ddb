import type { RoomDraft, Spot } from "marchland/server";
import { BIOMES } from "./biomes.ts";
import type { game } from "./game.ts";
import { PLANETS, type Planet, type PlanetName } from "./planets.ts";

export type Draft = RoomDraft<typeof game>;

export const ROOM_METRES = 16;
const PAD_SPACING = 10;
const REGROW_SECONDS = 600;

/** Noise is the same on every level, so the two ends of a shaft agree. */
const hasShaft = ({ noise }: Spot): boolean => noise(0.7, "shafts") > 0.97;

function biomeOf(planet: Planet, spot: Spot): string {
  const { x, y, z, noise } = spot;
  if (z > 0) return "sky";
  if (z < 0) return hasShaft(spot) || noise(4, "tunnels") > 0.4 ? "cave" : "bedrock";
  const land = planet.land(spot);
  if (land === "sea" || BIOMES[land]?.closed) return land;
  if (x % PAD_SPACING === 0 && y % PAD_SPACING === 0) return "launch pad";
  return hasShaft(spot) ? "shaft" : land;
}

function generate(planet: Planet, room: Draft): void {
  const pick = (choices: readonly string[]): string => choices[Math.floor(room.random() * choices.length)]!;
  const view = BIOMES[room.biome]?.view;
  if (view) room.description = `${view} ${pick(planet.details)}`;
  if (room.biome === "launch pad") room.open("up");
  if (room.biome === "shaft") room.open("down");
  if (room.biome === "cave") {
    room.features.fog = { near: 6, far: 36, color: [0.04, 0.03, 0.05] };
    if (hasShaft(room)) room.open("up");
  }
  const name = planet.resources[room.biome];
  if (!name) return;
  if (room.random() < 0.4) {
    room.spawn("resource", { state: { name, count: 1 + Math.floor(room.random() * 3) }, regrow: REGROW_SECONDS });
  }
  if (room.random() < 0.12) room.spawn("creature", { state: { name: room.z < 0 ? "bat" : pick(planet.creatures) } });
}

/** A planet's space, `side` rooms each way: caves, the ground, and the sky that shuttles leave through. */
export function surface(name: PlanetName, side = 100) {
  const planet: Planet = PLANETS[name];
  const span = [-side / 2, side / 2 - 1] as const;
  return {
    viewRadius: 3 * ROOM_METRES,
    queryRadius: 2 * ROOM_METRES,
    rooms: {
      size: ROOM_METRES,
      seed: `${name} ${planet.seed}`,
      extent: { x: span, y: span, z: [-1, 1] as const },
      wrap: true,
      biomes: BIOMES,
      biome: (spot: Spot): string => biomeOf(planet, spot),
      generate: (room: Draft): void => generate(planet, room),
    },
  };
}
