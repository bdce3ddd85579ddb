import { InputError, quote } from "../../base/errors.ts";
import { freeze } from "../../base/freeze.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { checkRange } from "../../base/options.ts";
import { hashText, type Random, seededRandom } from "../../base/random.ts";
import { Recent } from "../../base/recent.ts";
import { checkSync } from "../../base/sync.ts";
import { clamp } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { beyond, type Cell, cellsGained, compass, type Direction, nameOfCell, OFFSETS } from "./compass.ts";
import { noiseAt, type Periods } from "./noise.ts";
import type { GeneratedRoom, RoomRules, RoomView, Span, Spot } from "./types.ts";

/** The cache of a space never holds more than twice this many rooms. */
const CACHED_ROOMS = 32_768;
const SEARCH_ROOMS = 64;
const FAILED_ROOM = {
  description: "",
  properties: {},
  features: {},
  blocked: ["up", "down"],
  closed: true,
  generated: [],
} as const;

/**
 * Generates and caches the rooms of a space. A room depends only on the seed, so every member generates rooms for
 * itself, and the members in one process share the cache.
 */
export class Rooms {
  readonly rules: RoomRules;
  readonly size: number;
  readonly #periods: Periods;
  readonly #seed: number;
  readonly #cache = new Recent<string, GeneratedRoom>(CACHED_ROOMS);
  #expiredMs = -Infinity;
  #entry: Cell | undefined;

  constructor(rules: RoomRules) {
    const period = (span: Span | null): number => (rules.wrap && span ? span[1] - span[0] + 1 : 0);
    this.rules = rules;
    this.size = rules.size;
    this.#periods = [period(rules.extent.x), period(rules.extent.y)];
    this.#seed = hashText(rules.seed);
  }

  /**
   * Returns the coordinates of the room at a position. A position above or below the space's levels is in the nearest
   * level.
   */
  cellAt({ x, y, z }: Readonly<Position>): Cell {
    const { size } = this;
    const [lowest, highest] = this.rules.extent.z ?? [-Infinity, Infinity];
    return {
      x: Math.floor(x / size) + 0,
      y: Math.floor(y / size) + 0,
      z: clamp(Math.floor(z / size), lowest, highest) + 0,
    };
  }

  /** The centre of a room's floor. */
  centerOf({ x, y, z }: Cell): Position {
    return { x: (x + 0.5) * this.size, y: (y + 0.5) * this.size, z: z * this.size };
  }

  /** Wraps room coordinates into the extent. Returns null if they are beyond an edge that does not wrap. */
  resolve({ x, y, z }: Cell): Cell | null {
    const { extent } = this.rules;
    const far = Math.floor(LIMITS.coordinateMetres / this.size) - 1;
    const fit = (at: number, span: Span | null, period: number): number => {
      const [low, high] = span ?? [-far, far];
      if (period > 0) return low + ((((at - low) % period) + period) % period);
      return at >= low && at <= high ? at + 0 : Number.NaN;
    };
    const cell = {
      x: fit(x, extent.x, this.#periods[0]),
      y: fit(y, extent.y, this.#periods[1]),
      z: fit(z, extent.z, 0),
    };
    return Number.isNaN(cell.x + cell.y + cell.z) ? null : cell;
  }

  /**
   * Returns a room's biome without generating the room. Null beyond the edge, or if the game's `biome` function throws.
   */
  biomeAt(given: Cell): string | null {
    const cell = this.resolve(given);
    try {
      return cell && this.#biomeOf(cell);
    } catch {
      // The error is reported when the room is generated.
      return null;
    }
  }

  get(given: Cell): GeneratedRoom | null {
    const cell = this.resolve(given);
    if (!cell) return null;
    const name = nameOfCell(cell);
    let room = this.#cache.get(name);
    if (!room) {
      room = this.#generate(cell);
      this.#cache.set(name, room);
    }
    return room;
  }

  /** Drops the rooms that have not been used lately. */
  expire(steadyMs: number): void {
    if (steadyMs - this.#expiredMs < TIMES.cacheMs) return;
    this.#expiredMs = steadyMs;
    this.#cache.expire();
  }

  /** Marks a live room as recently used, so that it is not evicted and generated again. */
  retain(room: GeneratedRoom): void {
    this.#cache.set(nameOfCell(room), room);
  }

  /**
   * Whether an exit can be used. Either room can block a horizontal exit. A diagonal exit also needs an open route
   * through one of the two rooms beside it.
   */
  isPassable(from: Cell, direction: Direction): boolean {
    const { x, y, z } = OFFSETS[direction];
    if (this.get(from)?.blocked.includes(direction) !== false) return false;
    const next = this.get(beyond(from, direction));
    if (!next || next.closed) return false;
    if (z !== 0) return true;
    if (next.blocked.includes(compass[(compass.indexOf(direction) + 4) % 8]!)) return false;
    if (x === 0 || y === 0) return true;
    const [across, along] = [x > 0 ? "e" : "w", y > 0 ? "n" : "s"] as const;
    const byWayOf = (first: Direction, second: Direction): boolean =>
      this.isPassable(from, first) && this.isPassable(beyond(from, first), second);
    return byWayOf(across, along) || byWayOf(along, across);
  }

  viewOf(room: GeneratedRoom): RoomView {
    const { x, y, z, biome, description, closed } = room;
    return { x, y, z, biome, description, closed, exits: compass.filter((way) => this.isPassable(room, way)) };
  }

  /** Where players arrive by default: the open room nearest to the centre of the extent. */
  get entry(): Cell {
    const { x, y, z } = this.rules.extent;
    const middle = (span: Span | null): number => (span ? Math.floor((span[0] + span[1]) / 2) : 0);
    const wanted = { x: middle(x), y: middle(y), z: z ? clamp(0, ...z) : 0 };
    this.#entry ??= this.nearestOpen(wanted) ?? wanted;
    return this.#entry;
  }

  nearestOpen(center: Cell): Cell | null {
    const shut = (biome: string | null): boolean => biome === null || this.rules.biomes[biome]?.closed === true;
    const distance = ({ x, y }: Cell): number => (x - center.x) ** 2 + (y - center.y) ** 2;
    for (let reach = 0; reach <= SEARCH_ROOMS; reach++) {
      const ring = cellsGained(null, center, reach).filter(({ x, y }) => {
        return Math.abs(x - center.x) === reach || Math.abs(y - center.y) === reach;
      });
      const open = ring
        .sort((a, b) => distance(a) - distance(b))
        .find((at) => !shut(this.biomeAt(at)) && !this.get(at)!.closed);
      if (open) return this.resolve(open);
    }
    return null;
  }

  #generate(cell: Cell): GeneratedRoom {
    let biome = "";
    try {
      biome = this.#biomeOf(cell);
      return freeze({ ...cell, biome, ...this.rules.draft(this.#spot(cell, "room"), biome) });
    } catch (error) {
      return { ...cell, biome, ...FAILED_ROOM, failure: { error } };
    }
  }

  #biomeOf(cell: Cell): string {
    const biome: unknown = checkSync(this.rules.biome(this.#spot(cell, "biome")));
    if (typeof biome === "string" && /^[^\p{Cc}]{1,32}$/u.test(biome)) return biome;
    throw new InputError(`a biome must be a name of 1 to 32 characters, not ${quote(biome)}`);
  }

  #spot({ x, y, z }: Cell, purpose: string): Spot {
    let random: Random | undefined;
    return {
      x,
      y,
      z,
      random: () => {
        random ??= seededRandom(`${purpose} ${x},${y},${z} ${this.rules.seed}`);
        return random();
      },
      noise: (scale, layer = "") =>
        noiseAt(hashText(layer, this.#seed), x, y, checkRange(scale, 0.01, 1e7, "the scale of noise"), this.#periods),
    };
  }
}
