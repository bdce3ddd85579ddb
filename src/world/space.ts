import { InputError, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkRange } from "../base/options.ts";
import type { Box } from "../geometry/shapes.ts";
import { Walls } from "../geometry/walls.ts";
import { Grid } from "../grid/grid.ts";
import type { SpaceInfo } from "./handlers.ts";
import type { Marker, SpaceMap } from "./map.ts";
import type { SpaceOptions } from "./setup.ts";

/** One coordinate system, ready to be simulated. */
export class Space {
  readonly name: string;
  readonly map: SpaceMap;
  readonly grid: Grid;
  readonly walls: Walls;
  readonly viewRadius: number;
  readonly queryRadius: number;
  readonly info: SpaceInfo;
  readonly #markers: ReadonlyMap<string, Marker>;

  constructor(name: string, map: SpaceMap, { unit = 256, viewRadius = 64, queryRadius = 32 }: SpaceOptions) {
    if (!/^[^#\p{Cc}]{1,80}$/u.test(name)) {
      throw new InputError(`${quote(name)} cannot name a space: use 1 to 80 characters, and no #`);
    }
    const of = `of the space ${quote(name)}`;
    this.name = name;
    this.map = map;
    this.grid = new Grid(name, checkRange(unit, 8, 8192, `the unit ${of}`), map.bounds);
    this.walls = new Walls(map.walls, map.bounds);
    this.viewRadius = checkRange(viewRadius, 1, 1024, `the viewRadius ${of}`);
    this.queryRadius = checkRange(queryRadius, 0, 1024, `the queryRadius ${of}`);
    this.#markers = new Map(map.markers.map((marker) => [marker.name, marker]));
    this.info = { name, markers: map.markers, blocked: (x, y, radius) => this.walls.blocked(x, y, radius) };
  }

  /** Of two with one name, the last. */
  marker(name: string): Marker | undefined {
    return this.#markers.get(name);
  }
}

/** The map of a space that is made in code. */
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
    art: () => ({ images: [], stamps: [], layers: [], background: null }),
  };
}
