import type { RegionOptions } from "../../space/grid/regions.ts";
import { UNIT } from "./game.ts";

export const PEN_CAPACITY = 2;

/** Two small regions against a large one. */
export const FIELDS: readonly RegionOptions[] = [
  { name: "Common", x: -2 * UNIT, y: -UNIT, size: 2 * UNIT },
  { name: "Lane", x: 0, y: -UNIT },
  { name: "Pen", x: 0, y: 0, capacity: PEN_CAPACITY },
];

/** It is added and removed as the world runs. */
export const FAIR: RegionOptions = { name: "Fair", x: -UNIT, y: UNIT };

/** Each spadeful lowers this sample by a metre. Four patches share it. */
export const PIT = { x: 0, y: 0 };

export function hills(x: number, y: number): number {
  return 20 + 2 * Math.sin(x / 5) * Math.sin(y / 3);
}
