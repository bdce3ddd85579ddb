import type { Plain } from "../../schema/field.ts";
import type { Cell, Direction } from "./compass.ts";

/** A room's coordinates, with random numbers and noise that are seeded by them. */
export interface Spot extends Cell {
  /** Returns a random number in [0, 1). The sequence depends only on the seed and the coordinates. */
  random(): number;
  /**
   * Returns noise from 0 to 1 that is smooth from room to room, with features about `scale` rooms across. Each `layer`
   * name gives independent noise.
   */
  noise(scale: number, layer?: string): number;
}

/** How a biome is drawn on a map. */
export interface Biome {
  /** Red, green and blue, from 0 to 1. */
  readonly color: readonly [number, number, number];
  /** One character, for a terminal. */
  readonly symbol: string;
  /** Whether the biome's rooms are closed, so that nobody can enter them. */
  readonly closed?: boolean;
}

export interface RoomView extends Cell {
  readonly biome: string;
  readonly description: string;
  /** The exits that are open. */
  readonly exits: readonly Direction[];
  /** Whether the room is closed, so that nobody can enter it. */
  readonly closed: boolean;
}

/** An entity that the generator puts in a room. */
export interface GeneratedEntity {
  /** Identifies the entity within its room: its type, and its index among the room's entities of that type. */
  readonly slot: string;
  readonly type: string;
  /** The position in metres from the room's south-west corner. */
  readonly x: number;
  readonly y: number;
  readonly heading: number;
  readonly state: Plain;
  /** How long after it despawns the entity respawns, or null for never. */
  readonly regrowMs: number | null;
}

/** The generator's output for one room. */
export interface GeneratedRoom extends Cell {
  readonly biome: string;
  readonly description: string;
  readonly properties: Plain;
  readonly features: Plain;
  readonly blocked: readonly Direction[];
  readonly closed: boolean;
  readonly generated: readonly GeneratedEntity[];
  /** Set if the generator threw. The room is then closed. */
  readonly failure?: { readonly error: unknown };
}

/** The lowest and the highest room along an axis. */
export type Span = readonly [number, number];

/** A space's `rooms` option, validated and with every default filled in. */
export interface RoomRules {
  readonly size: number;
  readonly seed: string;
  readonly extent: { readonly x: Span | null; readonly y: Span | null; readonly z: Span | null };
  readonly wrap: boolean;
  readonly graceMs: number;
  readonly biomes: Readonly<Record<string, Biome>>;
  readonly biome: (spot: Spot) => string;
  /** Runs the game's generator. */
  readonly draft: (spot: Spot, biome: string) => Omit<GeneratedRoom, keyof Cell | "biome">;
}
