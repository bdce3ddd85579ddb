import type { Plain } from "../../schema/field.ts";
import type { Cell, Direction } from "./compass.ts";

/** A room's coordinates, with the chance that belongs to them. */
export interface Spot extends Cell {
  /** Numbers in [0, 1), in an order that the seed and the coordinates decide. */
  random(): number;
  /** From 0 to 1, and smooth from room to room, with features about `scale` rooms across. Each layer is another landscape. */
  noise(scale: number, layer?: string): number;
}

/** How a biome is drawn on a map. */
export interface Biome {
  /** Red, green and blue, from 0 to 1. */
  readonly color: readonly [number, number, number];
  /** One character, for a terminal. */
  readonly symbol: string;
  /** Nobody can enter its rooms. */
  readonly closed?: boolean;
}

export interface RoomView extends Cell {
  readonly biome: string;
  readonly description: string;
  /** The ways that can be taken. */
  readonly exits: readonly Direction[];
  /** Nobody can enter it. */
  readonly closed: boolean;
}

/** An entity that a room has when it is untouched. */
export interface GeneratedEntity {
  /** Unique in its room: the type, and how many of that came before. */
  readonly slot: string;
  readonly type: string;
  /** From the room's south-west corner. */
  readonly x: number;
  readonly y: number;
  readonly heading: number;
  readonly state: Plain;
  /** How long after its end it is back, or null for never. */
  readonly regrowMs: number | null;
}

/** What the generator made of one room. */
export interface Blueprint extends Cell {
  readonly biome: string;
  readonly description: string;
  readonly properties: Plain;
  readonly features: Plain;
  readonly blocked: readonly Direction[];
  readonly closed: boolean;
  readonly natives: readonly GeneratedEntity[];
  /** What the generator threw, which leaves the room closed. */
  readonly failure?: { readonly error: unknown };
}

/** The lowest and the highest room along an axis. */
export type Span = readonly [number, number];

/** A space's `rooms`, checked, and with every default filled in. */
export interface RoomRules {
  readonly size: number;
  readonly seed: string;
  readonly extent: { readonly x: Span | null; readonly y: Span | null; readonly z: Span | null };
  readonly wrap: boolean;
  readonly graceMs: number;
  readonly biomes: Readonly<Record<string, Biome>>;
  readonly biome: (spot: Spot) => string;
  /** Runs the game's generator. */
  readonly draft: (spot: Spot, biome: string) => Omit<Blueprint, keyof Cell | "biome">;
}
