import { InputError, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys, checkRange, choices } from "../base/options.ts";
import { checkSync } from "../base/sync.ts";
import type { Box, Point } from "../geometry/shapes.ts";
import { checkWithin } from "../schema/containers.ts";
import type { Plain, Values } from "../schema/field.ts";
import { t } from "../schema/t.ts";
import type { Properties, Property } from "../space/map.ts";
import { checkFeatures, checkProperties } from "../space/options.ts";
import { type Cell, compass, type Direction } from "../space/rooms/compass.ts";
import { describeBiome, EARTH, earthlike } from "../space/rooms/earthlike.ts";
import type { Biome, GeneratedEntity, RoomRules, RoomView, Span, Spot } from "../space/rooms/types.ts";
import { type Catalog, typeNamed } from "./catalog.ts";
import type { Game, TypeName } from "./game.ts";
import type { Sync } from "./handlers/handlers.ts";
import type { FeatureOptions } from "./places.ts";

type Writable<T> = { -readonly [K in keyof T]: T[K] };

interface GeneratedEntityOptions<State> {
  /** The position in metres from the room's south-west corner. Default: a random position in the room. */
  readonly at?: Point;
  readonly heading?: number;
  readonly state?: Partial<State>;
  /** The entity respawns this many seconds after it despawns. Default: it never respawns. */
  readonly regrow?: number;
}

/** A room that is being generated. The `generate` function fills it in. */
export interface RoomDraft<G extends Game = Game> extends Spot {
  readonly biome: string;
  /** The text that players are shown. It is already filled in for a built-in biome. */
  description: string;
  /** Data for game code. It is not sent to clients. */
  properties: Record<string, Property>;
  /** The features that apply in the room, wherever no zone overrides them. */
  features: Writable<Omit<FeatureOptions<G>, "forests" | "grass" | "water">>;
  /** Blocks exits. The eight horizontal exits start open, and `up` and `down` start blocked. */
  block(...exits: Direction[]): void;
  /** Opens exits, such as `up` and `down`. */
  open(...exits: Direction[]): void;
  /** Closes the room, so that nobody can enter it. */
  close(): void;
  /** Adds a generated entity to the room. */
  spawn<Type extends TypeName<G>>(
    type: Type,
    options?: GeneratedEntityOptions<Values<G["entities"][Type]["state"]>>,
  ): void;
}

/** A room as game code sees it. */
export interface Room extends RoomView {
  readonly properties: Properties;
}

/** The options of a space that is made of generated rooms. */
export interface RoomOptions<G extends Game = Game> {
  /** The side of a room and the height of a level, in whole metres. Default: 32. */
  readonly size?: number;
  /** The seed of the generator. Default: the name of the space. */
  readonly seed?: string | number;
  /** The lowest and the highest room coordinate along each axis. An axis that is left out is unbounded. */
  readonly extent?: { readonly x?: Span; readonly y?: Span; readonly z?: Span };
  /** Whether an entity that leaves the extent in x or y comes back on the opposite side. */
  readonly wrap?: boolean;
  /** How many seconds a room stays live after nobody is near it. Default: 30. */
  readonly grace?: number;
  /** Returns the name of the biome at a room's coordinates. Default: `earthlike()`. */
  readonly biome?: (spot: Spot) => string;
  /** Biomes that add to or replace the built-in biomes, by name. */
  readonly biomes?: Readonly<Record<string, Biome>>;
  /** Fills in a room. It must depend only on the room that it is given, since any process may run it again. */
  readonly generate?: (room: RoomDraft<G>) => Sync;
}

const look = t.record({ color: t.list(t.f64(), 3), symbol: t.string(2), closed: t.bool() }).codec;
const text = t.string(LIMITS.descriptionLength).codec;

/**
 * Validates a space's `rooms` option. `flat` means that z is a height in this space, so it has only one level of rooms.
 */
export function checkRooms(catalog: Catalog, space: string, given: RoomOptions, flat: boolean): RoomRules {
  checkKeys(given, ["size", "seed", "extent", "wrap", "grace", "biome", "biomes", "generate"], "rooms");
  const { size = 32, seed = space, extent = {}, wrap = false, grace = 30, biome = earthlike(), generate } = given;
  if (!Number.isInteger(checkRange(size, 2, 1024, "size"))) throw new InputError(`size must be whole, not ${size}`);
  for (const [name, value] of Object.entries({ biome, generate })) {
    if (value !== undefined && typeof value !== "function") throw new InputError(`${name} must be a function`);
  }
  checkKeys(extent, ["x", "y", "z"], "extent");
  const [x, y, z] = (["x", "y", "z"] as const).map((axis) => checkSpan(extent[axis], size, `extent.${axis}`));
  if (wrap && !x && !y) throw new InputError("wrap needs an extent in x or y");
  if (flat && z && z[0] !== z[1]) throw new InputError("a space with terrain or three dimensions has only one level");
  const biomes: Record<string, Biome> = {};
  for (const [name, { color, symbol, closed }] of Object.entries({ ...EARTH, ...given.biomes })) {
    if (color?.length !== 3) throw new InputError(`biomes.${name}.color must be three numbers`);
    biomes[name] = checkWithin(look, { color, symbol, closed }, `biomes.${name}`) as never;
  }
  return {
    size,
    seed: String(seed),
    wrap: Boolean(wrap),
    biomes,
    biome,
    extent: { x: x!, y: y!, z: z ?? (flat ? [0, 0] : null) },
    graceMs: 1000 * checkRange(grace, 0, 86_400, "grace"),
    draft: (spot, name) => draft(catalog, size, spot, name, biomes[name]?.closed === true, generate),
  };
}

function checkSpan(span: Span | undefined, size: number, what: string): Span | null {
  if (span === undefined) return null;
  const far = LIMITS.coordinateMetres / size - 1;
  const fits =
    Array.isArray(span) && span.length === 2 && span.every((end) => Number.isInteger(end) && Math.abs(end) < far);
  if (fits && span[0] <= span[1]) return [span[0], span[1]];
  throw new InputError(`${what} must be [lowest, highest], in whole rooms, not ${quote(span)}`);
}

export function boundsOfRooms({ size, extent: { x, y } }: RoomRules): Box | null {
  const far = LIMITS.coordinateMetres;
  const [minX, maxX] = x ? [x[0] * size, (x[1] + 1) * size] : [-far, far];
  const [minY, maxY] = y ? [y[0] * size, (y[1] + 1) * size] : [-far, far];
  return x || y ? { minX, minY, maxX, maxY } : null;
}

export function checkCell(x: unknown, y: unknown, z: unknown = 0): Cell {
  if ([x, y, z].every(Number.isInteger)) return { x, y, z } as Cell;
  throw new InputError(`a room's coordinates must be whole numbers, not (${[x, y, z].map(quote).join(", ")})`);
}

export function checkDirection(direction: unknown): Direction {
  if (compass.includes(direction as Direction)) return direction as Direction;
  throw new InputError(`there is no direction ${quote(direction)}; ${choices(compass)}`);
}

function draft(
  catalog: Catalog,
  size: number,
  spot: Spot,
  biome: string,
  startsClosed: boolean,
  generate: RoomOptions["generate"],
): ReturnType<RoomRules["draft"]> {
  const blocked = new Set<Direction>(["up", "down"]);
  const generated: GeneratedEntity[] = [];
  let closed = startsClosed;
  const room: RoomDraft = {
    ...spot,
    biome,
    description: describeBiome(biome, spot.random),
    properties: {},
    features: {},
    block(...exits) {
      for (const exit of exits) blocked.add(checkDirection(exit));
    },
    open(...exits) {
      for (const exit of exits) blocked.delete(checkDirection(exit));
    },
    close() {
      closed = true;
    },
    spawn(name, options = {}) {
      if (generated.length >= LIMITS.generatedPerRoom)
        throw new RangeError(`a room can spawn ${generated.length} at most`);
      const slot = `${name}/${generated.filter(({ type }) => type === name).length}`;
      generated.push({ slot, type: name, ...checkGeneratedEntity(catalog, size, spot, name, options) });
    },
  };
  checkSync(generate?.(room));
  if (room.biome !== biome) throw new InputError("a room's biome comes from `biome`, so that the map agrees with it");
  const features = checkFeatures(catalog, room.features) as Plain;
  const scenery = ["forests", "grass", "water"].find((name) => name in features);
  if (scenery) throw new InputError(`a room cannot have ${scenery}: give that to a zone`);
  const description = checkWithin(text, room.description, "description");
  return {
    description,
    properties: checkProperties(room.properties),
    features,
    blocked: [...blocked],
    closed,
    generated,
  };
}

function checkGeneratedEntity(
  catalog: Catalog,
  size: number,
  { random }: Spot,
  name: string,
  options: GeneratedEntityOptions<Plain>,
): Omit<GeneratedEntity, "slot" | "type"> {
  const type = typeNamed(catalog, name);
  if (type.player || type.wakesRooms) throw new InputError(`a room cannot spawn ${name}, which wakes rooms itself`);
  checkKeys(options, ["at", "heading", "state", "regrow"], `the options for a new ${name}`);
  const { x, y } = options.at ?? { x: (0.1 + 0.8 * random()) * size, y: (0.1 + 0.8 * random()) * size };
  if (![x, y].every((metres) => typeof metres === "number" && metres >= 0 && metres < size)) {
    throw new InputError(`(${quote(x)}, ${quote(y)}) is not within a room of ${size} m`);
  }
  const heading = checkRange(options.heading ?? 0, -1e6, 1e6, "a heading");
  const regrowMs = options.regrow === undefined ? null : 1000 * checkRange(options.regrow, 0, 1e10, "regrow");
  return { x, y, heading, regrowMs, state: checkWithin(type.state, options.state ?? {}, "state") };
}
