import type { SpaceOptions } from "../../game/places.ts";
import { type game, UNIT } from "./game.ts";

/** Two rooms that overlap, with a rock in them, and a far one behind a pair of doors. Each spans a corner. */
export const SKY = {
  dimensions: 3,
  boundaries: [
    { center: [0, 0, 0], radius: 14 },
    { center: [UNIT, 2, 3], radius: 10 },
    { center: [-3, 5, 0], radius: 4, reaction: "keep-out" },
    { center: [10 * UNIT, 0, 50], radius: 9 },
    { center: [0, 0, 0], radius: 10, reaction: "damage", damage: 1, entities: ["drone"] },
  ],
  markers: [
    { name: "near", x: 0, y: -9, z: 0, heading: 1 },
    { name: "far", x: 10 * UNIT, y: 4, z: 50, pitch: 1 },
  ],
  doors: [
    { name: "out", shape: { kind: "sphere", x: 0, y: -9, z: 0, radius: 4 }, to: "sky#far", delay: 1 },
    { name: "back", shape: { kind: "sphere", x: 10 * UNIT, y: 4, z: 50, radius: 4 }, to: "sky#near" },
  ],
} as const satisfies SpaceOptions<typeof game, "sky">;
