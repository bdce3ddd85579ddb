import { InputError, messageOf, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkRange } from "../base/options.ts";
import type { EntityType } from "../game/catalog.ts";
import type { SpaceOptions } from "../game/places.ts";
import type { Box } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { type Wall, Walls } from "../geometry/walls.ts";
import { expel } from "./boundaries/confine.ts";
import { CELL_UNIT_METRES } from "./grid/cells.ts";
import { applyChanges, type GridChanges } from "./grid/changes.ts";
import { Grid } from "./grid/grid.ts";
import { outerWallsOf } from "./grid/outer-walls.ts";
import type { RegionOptions } from "./grid/regions.ts";
import { type Marker, NO_ART, type SpaceMap } from "./map.ts";
import { Markers } from "./markers.ts";
import type { MovementConstraints } from "./movement/advance.ts";
import { Obstacles } from "./paths/obstacles.ts";
import { Paths } from "./paths/paths.ts";
import { Rooms } from "./rooms/rooms.ts";
import { slideThrough } from "./rooms/walls.ts";
import { BaseTerrain } from "./terrain/base-terrain.ts";
import { Terrain } from "./terrain/terrain.ts";
import { type VoiceSettings, voiceSettingsOf } from "./voice/settings.ts";

const KEY_LENGTH = 64;
const GROUND = { unit: 256, viewRadius: 64, queryRadius: 32 };
const REWIND_SECONDS = 0.4;
const OPEN_SPACE = { unit: 2048, viewRadius: 1024, queryRadius: 256 };

export function checkInstanceKey(key: unknown): string {
  if (typeof key === "string" && key.length <= KEY_LENGTH && /^[^\p{Cc}\p{Cs}]+$/u.test(key)) return key;
  throw new InputError(`an instance's key must be text of 1 to ${KEY_LENGTH} characters, not ${quote(key)}`);
}

/** One coordinate system with its map, regions and walls. An instance's name is `template#key#serial`. */
export class Space {
  readonly name: string;
  /** The name that game code and clients use for the space. For an instance, it is the name of its template. */
  readonly template: string;
  /** The key of the instance, or null if the space is not an instance. */
  readonly key: string | null;
  readonly options: SpaceOptions;
  /** `grid`, `walls`, `obstacles` and `paths` are replaced when a region is added or removed. */
  grid: Grid;
  walls: Walls;
  obstacles: Obstacles;
  paths: Paths;
  /** Null if the space has no terrain. */
  readonly baseTerrain: BaseTerrain | null;
  readonly viewRadius: number;
  readonly viewLimit: number;
  readonly viewBytesPerSecond: number;
  readonly queryRadius: number;
  readonly rewindSeconds: number;
  /** Null if voice is off. */
  readonly voice: VoiceSettings | null;
  readonly dimensions: 2 | 3;
  /**
   * The weight of the squared z difference in a distance: 0 in 2D, 1 in 3D, and large enough to separate the levels in
   * a space of rooms.
   */
  readonly depth: number;
  /** Null unless the space is made of generated rooms. */
  readonly rooms: Rooms | null;
  /** A player keeps the rooms live that are at most this many rooms away. */
  readonly roomReach: number;
  /**
   * The side of a feed cell. It grows with the view radius, so that a player always subscribes to a few dozen cells.
   */
  readonly cellMetres: number;
  /**
   * How far past its region's border an entity may be while it waits for a handoff. Subscribers widen their range by
   * this much.
   */
  readonly strayMetres: number;
  readonly #confines: MovementConstraints[] = [];
  /** Shared with the space's instances and copies, so that `remap` updates them all. */
  readonly #shared: { map: SpaceMap; markers: Markers };

  /** For an instance or a copy, `of` is the original space, whose walls, rooms and terrain are shared. */
  constructor(name: string, map: SpaceMap, options: SpaceOptions, of?: Space) {
    const { dimensions = map.dimensions ?? 2, capacity, instance, persistent } = options;
    const defaults = dimensions === 3 ? OPEN_SPACE : GROUND;
    const { viewRadius = defaults.viewRadius, queryRadius = defaults.queryRadius } = options;
    const tile = map.rooms?.size ?? 1;
    const unit = options.unit ?? Math.ceil((map.regions ? GROUND : defaults).unit / tile) * tile;
    if (!of && !/^[^#\p{Cc}]{1,80}$/u.test(name)) {
      throw new InputError(`${quote(name)} cannot name a space: use 1 to 80 characters, and no #`);
    }
    const whose = `of the space ${quote(name)}`;
    if (capacity !== undefined) checkRange(capacity, 1, LIMITS.capacity, `the capacity ${whose}`);
    if (persistent && !instance) throw new InputError(`persistent ${whose} means nothing without instance`);
    if (options.closeAfterSeconds !== undefined) {
      checkRange(options.closeAfterSeconds, 0, 1e8, `closeAfterSeconds ${whose}`);
      if (persistent || !instance)
        throw new InputError(`closeAfterSeconds ${whose} is for instances that are not persistent`);
    }
    if (dimensions !== 2 && dimensions !== 3) {
      throw new InputError(`dimensions ${whose} must be 2 or 3, not ${quote(dimensions)}`);
    }
    this.name = name;
    this.dimensions = dimensions;
    this.template = of?.name ?? name;
    this.key = of && of.name !== name ? name.slice(of.name.length + 1, name.lastIndexOf("#")) : null;
    this.#shared = of ? of.#shared : { map, markers: new Markers(map.markers) };
    this.options = options;
    checkRange(unit, 8, LIMITS.regionMetres, `the unit ${whose}`);
    if (map.rooms && unit % tile !== 0) {
      throw new InputError(`the unit ${whose} must be a multiple of its rooms' ${tile} m, not ${unit}`);
    }
    this.rooms = of?.rooms ?? (map.rooms ? new Rooms(map.rooms) : null);
    this.grid = of?.name === name ? of.grid : new Grid(name, unit, map.bounds, map.regions);
    this.walls = of?.walls ?? this.#buildWalls();
    this.obstacles = of?.obstacles ?? new Obstacles(this.walls, this.rooms);
    this.paths = of?.paths ?? new Paths(this.obstacles);
    const heights = typeof options.terrain === "function" ? options.terrain : undefined;
    this.baseTerrain = of?.baseTerrain ?? (map.terrain ? new BaseTerrain(map.terrain, heights) : null);
    this.viewRadius = checkRange(viewRadius, 1, 1024, `the viewRadius ${whose}`);
    this.viewLimit = Math.floor(
      checkRange(options.viewLimit ?? LIMITS.entitiesInView, 1, 1e5, `the viewLimit ${whose}`),
    );
    this.viewBytesPerSecond = checkRange(
      options.viewBytesPerSecond ?? LIMITS.viewBytesPerSecond,
      100,
      1e8,
      `the viewBytesPerSecond ${whose}`,
    );
    this.queryRadius = checkRange(queryRadius, 0, 1024, `the queryRadius ${whose}`);
    const { rewindSeconds = REWIND_SECONDS } = options;
    this.rewindSeconds = checkRange(rewindSeconds, 0, LIMITS.rewindSeconds, `the rewindSeconds ${whose}`);
    this.voice = voiceSettingsOf(options.voice, this);
    this.cellMetres = CELL_UNIT_METRES * Math.max(1, Math.floor(viewRadius / 64));
    this.strayMetres = this.cellMetres / 4;
    const levels = map.rooms && map.rooms.extent.z?.[0] !== (map.rooms.extent.z?.[1] ?? Number.NaN);
    this.depth = levels ? (2048 / tile) ** 2 : dimensions - 2;
    this.roomReach = Math.ceil(viewRadius / tile);
    if (map.rooms && this.roomReach > LIMITS.biomeMapRooms) {
      throw new InputError(`the viewRadius ${whose} can span ${LIMITS.biomeMapRooms} rooms, not ${this.roomReach}`);
    }
    const least = Math.ceil(Math.max(viewRadius, queryRadius) / LIMITS.regionsPerView);
    if (unit < least) throw new InputError(`the unit ${whose} must be at least ${least} for its radii, not ${unit}`);
  }

  get map(): SpaceMap {
    return this.#shared.map;
  }

  /** Replaces the map. The new map may differ only in its zones, doors, markers, features and art. */
  remap(map: SpaceMap): void {
    Object.assign(this.#shared, { map, markers: new Markers(map.markers) });
  }

  /** Whether this is a template for instances. No entity is ever in a template itself. */
  get isTemplate(): boolean {
    return this.key === null && Boolean(this.options.instance);
  }

  /** Whether regions can be added and removed while the world runs. */
  get isChangeable(): boolean {
    return this.map.regions !== undefined && !this.options.instance;
  }

  /**
   * Where players arrive by default. If no region contains the map's entry, it is the nearest region's landing point.
   */
  get entry(): SpaceMap["entry"] {
    if (this.rooms) return this.rooms.centerOf(this.rooms.entry);
    const { entry } = this.map;
    const [region] = this.grid.contains(entry.x, entry.y) ? [] : this.grid.nearestTo(entry.x, entry.y, 1);
    return region ? { ...region.landing, ...this.grid.toWorld(region, region.landing) } : entry;
  }

  /** The terrain without edits. If the game's height function throws, reading a height throws too. */
  naturalTerrain(): Terrain | null {
    const rethrow = (error: unknown): never => {
      throw new InputError(`the terrain of the space ${quote(this.template)}: ${messageOf(error)}`, { cause: error });
    };
    return this.baseTerrain && new Terrain(this.baseTerrain, true, rethrow);
  }

  /** Slides along the space's walls, and `more`. */
  slide(body: Position, dx: number, dy: number, radius: number, more?: readonly Wall[]): void {
    // With such a radius every test would fail, and the body would pass through walls.
    if (!Number.isFinite(radius)) throw new InputError(`the radius of a slide must be finite, not ${quote(radius)}`);
    if (this.rooms) slideThrough(this.rooms, this.walls, body, dx, dy, radius, more);
    else this.walls.slide(body, dx, dy, radius, more);
  }

  constraintsOf({ index, name }: EntityType): MovementConstraints {
    this.#confines[index] ??= {
      boundaries: (this.map.boundaries ?? []).filter(({ entities }) => entities?.includes(name) ?? true),
      level: this.dimensions === 2,
    };
    return this.#confines[index];
  }

  /** Moves an arrival point that is inside a keep-out sphere to its surface, if the entity type has a movement. */
  outsideKeepOut<At extends Readonly<Position>>(type: EntityType, at: At): At {
    const { boundaries, level } = this.constraintsOf(type);
    const { x, y, z } = type.movement ? expel(boundaries, at, level) : at;
    return this.grid.contains(x, y) ? { ...at, x, y, z } : at;
  }

  gridOf(regions: readonly RegionOptions[]): Grid {
    return new Grid(this.name, this.grid.unit, this.map.bounds, regions);
  }

  /** Applies changes to the named regions, and returns the new list of regions. */
  regrid(changes: GridChanges): RegionOptions[] {
    const regions = applyChanges(this.map.regions!, changes, (some) => this.gridOf(some));
    this.grid = this.gridOf(regions);
    this.walls = this.#buildWalls();
    this.obstacles = new Obstacles(this.walls, this.rooms);
    this.paths = new Paths(this.obstacles);
    return regions;
  }

  #buildWalls(): Walls {
    const { grid, map } = this;
    // A space of rooms gets no wall at its edge, since rooms have their own walls and the edge may wrap.
    const edge = map.rooms ? null : map.bounds;
    return new Walls(
      [...map.walls, ...outerWallsOf(grid)],
      edge,
      (x, y) => !(grid.regions || map.rooms) || grid.contains(x, y),
    );
  }

  /** Returns the marker of this name. If several have the name, it returns the last. */
  marker(name: string): Marker | undefined {
    return this.#shared.markers.named(name);
  }

  markersAt(x: number, y: number, radius: number): Marker[] {
    return this.#shared.markers.within(x, y, radius);
  }
}

/** An empty map, for a space that has no map file. */
export function openGround(name: string, bounds: Box | undefined): SpaceMap {
  if (bounds) {
    const most = LIMITS.coordinateMetres;
    const of = `in the bounds of the space ${quote(name)}`;
    checkRange(bounds.maxX, checkRange(bounds.minX, -most, most, `minX ${of}`) + 1, most, `maxX ${of}`);
    checkRange(bounds.maxY, checkRange(bounds.minY, -most, most, `minY ${of}`) + 1, most, `maxY ${of}`);
  }
  return {
    name,
    file: "",
    bounds: bounds ?? null,
    walls: [],
    zones: [],
    markers: [],
    paths: [],
    doors: [],
    entry: bounds ? { x: (bounds.minX + bounds.maxX) / 2, y: (bounds.minY + bounds.maxY) / 2 } : { x: 0, y: 0 },
    properties: {},
    features: {},
    art: () => NO_ART,
  };
}
