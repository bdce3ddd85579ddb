import Flatbush from "flatbush";
import { InputError, quote } from "../../base/errors.ts";
import { freeze } from "../../base/freeze.ts";
import { LIMITS } from "../../base/limits.ts";
import {
  type Box,
  boxAround,
  boxContains,
  boxesMeet,
  grow,
  overlap,
  type Point,
  spansMeet,
} from "../../geometry/shapes.ts";
import { cellKey } from "./cells.ts";
import { checkRegion, describeRegion, type RegionInfo, type RegionOptions } from "./regions.ts";

const NOWHERE: Box = { minX: 0, minY: 0, maxX: 0, maxY: 0 };
const EVERYWHERE = grow(NOWHERE, LIMITS.coordinateMetres);
const NO_PROPERTIES = freeze({});
const HALF_HANDLE = 2 ** 32;
const MAX_CACHED_IDS = 4096;

export function spaceOfRegion(id: string): string {
  return id.slice(0, id.lastIndexOf("@"));
}

/** The layout of one space's regions at one moment. All arithmetic on region borders is here. */
export class Grid {
  /** In metres. Every region's corner and size are multiples of the unit. */
  readonly unit: number;
  /** The space's named regions, or null if the space is covered by squares of one unit. */
  readonly regions: readonly RegionInfo[] | null;
  /** The box that every entity stays within. */
  readonly extent: Box;
  /**
   * @internal How far past a border an entity must be before it is handed off, so that walking along the border causes
   * no handoffs.
   */
  readonly margin: number;
  readonly #space: string;
  readonly #index: Flatbush | null = null;
  readonly #byName = new Map<string, RegionInfo>();
  readonly #byId = new Map<string, RegionInfo>();
  /** A cache of the ids of unit squares, which saves building and hashing a new string for each look-up. */
  readonly #ids = new Map<number, string>();

  /** @internal Throws if two regions overlap or share a name. */
  constructor(space: string, unit: number, bounds: Box | null, named?: readonly RegionOptions[]) {
    this.#space = space;
    this.unit = unit;
    this.extent = bounds ?? EVERYWHERE;
    this.margin = Math.min(1, unit / 8);
    this.regions = null;
    if (!named) return;
    if (!(named.length >= 1 && named.length <= LIMITS.regionsPerSpace)) {
      throw new InputError(`a space can name from 1 to ${LIMITS.regionsPerSpace} regions, not ${named.length}`);
    }
    this.regions = freeze(named.map((given) => this.#named(given)));
    this.#index = new Flatbush(named.length);
    for (const { box } of this.regions) this.#index.add(box.minX, box.minY, box.maxX, box.maxY);
    this.#index.finish();
    const corners = this.regions.flatMap(({ box }) => [box.minX, box.minY, box.maxX, box.maxY]);
    this.extent = overlap(this.extent, boxAround(corners));
    for (const region of this.regions) this.#register(region);
  }

  /** Returns the region that contains a point. A region includes its low edges and excludes its high edges. */
  regionAt(x: number, y: number): RegionInfo | null {
    if (!boxContains(this.extent, x, y)) return null;
    if (!this.#index) return this.#square(this.#indexOf(x), this.#indexOf(y), 1);
    return this.#touching({ minX: x, minY: y, maxX: x, maxY: y }).find(({ box }) => boxContains(box, x, y)) ?? null;
  }

  /** Whether the point is in the given region or, if none is given, in any region. */
  contains(x: number, y: number, region?: RegionInfo): boolean {
    if (!boxContains(this.extent, x, y)) return false;
    return region ? boxContains(region.box, x, y) : !this.#index || this.regionAt(x, y) !== null;
  }

  /** The regions that overlap a box. */
  regionsIn(box: Box): RegionInfo[] {
    if (!this.#index) return this.#squaresIn(box, NOWHERE, (column, row) => this.#square(column, row, 1));
    const within = overlap(box, this.extent);
    return this.#touching(within).filter(({ box }) => boxesMeet(box, within));
  }

  /** @internal The ids of the regions that overlap `box` and do not overlap `except`. */
  idsIn(box: Box, except = NOWHERE): string[] {
    const known = overlap(except, this.extent);
    if (this.#index) return this.regionsIn(box).flatMap(({ id, box }) => (boxesMeet(box, known) ? [] : id));
    return this.#squaresIn(box, known, (column, row) => this.#idOf(column, row));
  }

  /** Returns every region that touches this region, including at a corner. */
  neighbours({ id, box }: RegionInfo): RegionInfo[] {
    return this.regionsIn(grow(box, this.unit / 2)).filter((other) => other.id !== id);
  }

  /** Finds a region by name, ignoring case. */
  byName(name: string): RegionInfo | null {
    return this.#index ? (this.#byName.get(name.toLowerCase()) ?? null) : this.byId(name);
  }

  /** Finds a region by its id or its uuid. */
  byId(id: string): RegionInfo | null {
    if (this.#index) return this.#byId.get(id) ?? this.#byId.get(id.toLowerCase()) ?? null;
    const { box } = this.region(id);
    return this.regionsIn(box).find((region) => region.id === id) ?? null;
  }

  /** Returns the region that contains the point which a handle encodes. See `handleOf`. */
  byHandle(handle: bigint): RegionInfo | null {
    return this.regionAt(Number(handle >> 32n), Number(BigInt.asUintN(32, handle)));
  }

  /**
   * Encodes a point as a handle: x times 2^32, plus y. Returns null unless both are whole numbers from 0 to 2^32 - 1.
   */
  handleOf({ x, y }: Point): bigint | null {
    const fits = [x, y].every((metres) => Number.isInteger(metres) && metres >= 0 && metres < HALF_HANDLE);
    return fits ? (BigInt(x) << 32n) + BigInt(y) : null;
  }

  /** The column and row of the unit square that holds a point. */
  toUnits({ x, y }: Point): Point {
    return { x: this.#indexOf(x), y: this.#indexOf(y) };
  }

  toMetres({ x, y }: Point): Point {
    return { x: x * this.unit, y: y * this.unit };
  }

  /** The region at a point, and the point as measured from its corner. */
  toLocal({ x, y }: Point): (Point & { readonly region: RegionInfo }) | null {
    const region = this.regionAt(x, y);
    return region && { region, x: x - region.x, y: y - region.y };
  }

  toWorld(region: RegionInfo, { x, y }: Point): Point {
    return { x: region.x + x, y: region.y + y };
  }

  /** @internal Returns the square of any region id, even if the region has been removed. */
  region(id: string): RegionInfo {
    const known = this.#byId.get(id);
    if (known) return known;
    const [column, row, units = 1] = id.slice(id.lastIndexOf("@") + 1).split(",");
    return this.#square(Number(column), Number(row), Number(units));
  }

  /** @internal Whether the id is that of a region which has been removed. */
  lacks(id: string): boolean {
    return this.#index !== null && !this.#byId.has(id);
  }

  /** @internal Whether any region overlaps the box. */
  meets(box: Box): boolean {
    return this.#index ? this.regionsIn(box).length > 0 : boxesMeet(box, this.extent);
  }

  /** @internal The nearest named regions, nearest first. */
  nearestTo(x: number, y: number, most: number): RegionInfo[] {
    return this.#index?.neighbors(x, y, most).map((at) => this.regions![at]!) ?? [];
  }

  #touching({ minX, minY, maxX, maxY }: Box): RegionInfo[] {
    const found = this.#index!.search(minX, minY, maxX, maxY);
    return found.sort((a, b) => a - b).map((at) => this.regions![at]!);
  }

  #squaresIn<T>(box: Box, except: Box, make: (column: number, row: number) => T): T[] {
    const { unit } = this;
    const { minX, minY, maxX, maxY } = overlap(box, this.extent);
    const found: T[] = [];
    if (!(minX < maxX && minY < maxY)) return found;
    for (let row = this.#indexOf(minY); row * unit < maxY; row++) {
      const level = spansMeet(row * unit, (row + 1) * unit, except.minY, except.maxY);
      for (let column = this.#indexOf(minX); column * unit < maxX; column++) {
        if (level && spansMeet(column * unit, (column + 1) * unit, except.minX, except.maxX)) continue;
        if (found.push(make(column, row)) <= LIMITS.regionsPerSpace) continue;
        throw new InputError(`a range can hold at most ${LIMITS.regionsPerSpace} regions`);
      }
    }
    return found;
  }

  #named(given: RegionOptions): RegionInfo {
    const { unit } = this;
    const { name, x, y, size, uuid = null, landing, capacity = null, properties } = checkRegion(given, unit);
    const square = this.#square(x / unit, y / unit, size / unit);
    return { ...square, name, uuid, capacity, landing: { z: 0, ...landing! }, properties: properties! };
  }

  #register(region: RegionInfo): void {
    const { id, name, uuid, box } = region;
    const sameName = this.byName(name);
    const other = sameName ?? this.regionsIn(box).find((each) => each !== region && this.#byId.get(each.id) === each);
    if (other) {
      const fault = sameName ? "takes the name of" : "overlaps";
      throw new InputError(`the region ${describeRegion(region)} ${fault} the region ${describeRegion(other)}`);
    }
    if (!this.contains(region.x + region.landing.x, region.y + region.landing.y)) {
      throw new InputError(`the landing of the region ${quote(name)} lies beyond the edge of its space`);
    }
    this.#byName.set(name.toLowerCase(), region);
    this.#byId.set(id, region);
    if (uuid && !this.#byId.has(uuid.toLowerCase())) this.#byId.set(uuid.toLowerCase(), region);
  }

  /**
   * The column or row of a coordinate. With a fractional unit, division can round across a border, so the result is
   * checked with the same multiplication that makes the regions' boxes.
   */
  #indexOf(coordinate: number): number {
    const nearest = Math.round(coordinate / this.unit) + 0;
    return nearest * this.unit <= coordinate ? nearest : nearest - 1;
  }

  #idOf(column: number, row: number): string {
    const key = cellKey(column, row);
    const known = this.#ids.get(key);
    if (known) return known;
    const id = `${this.#space}@${column},${row}`;
    if (this.#ids.size >= MAX_CACHED_IDS) this.#ids.clear();
    this.#ids.set(key, id);
    return id;
  }

  #square(column: number, row: number, units: number): RegionInfo {
    const { unit } = this;
    const id = units === 1 ? this.#idOf(column, row) : `${this.#space}@${column},${row},${units}`;
    const x = column * unit;
    const y = row * unit;
    const size = units * unit;
    const box = { minX: x, minY: y, maxX: (column + units) * unit, maxY: (row + units) * unit };
    const landing = { x: size / 2, y: size / 2, z: 0 };
    return { id, name: id, uuid: null, x, y, size, box, landing, capacity: null, properties: NO_PROPERTIES };
  }
}
