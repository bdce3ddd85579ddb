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
const REMEMBERED_IDS = 4096;

export function spaceOfRegion(id: string): string {
  return id.slice(0, id.lastIndexOf("@"));
}

/** Where the regions of one space are, at one moment. No other code does border arithmetic. */
export class Grid {
  /** In metres. Every region's corner and size are whole numbers of it. */
  readonly unit: number;
  /** The regions that the space names, or null if squares of one unit cover it. */
  readonly regions: readonly RegionInfo[] | null;
  /** No entity is ever outside this. */
  readonly extent: Box;
  /** @internal No entity is handed off until it is this far past the border, so that pacing on the line costs nothing. */
  readonly margin: number;
  readonly #space: string;
  readonly #index: Flatbush | null = null;
  readonly #byName = new Map<string, RegionInfo>();
  readonly #byId = new Map<string, RegionInfo>();
  /** Those of unit squares. A new string has to be put together and hashed before it can be looked up anywhere. */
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

  /** A region's low edges belong to it, and its high ones do not. */
  regionAt(x: number, y: number): RegionInfo | null {
    if (!boxContains(this.extent, x, y)) return null;
    if (!this.#index) return this.#square(this.#indexOf(x), this.#indexOf(y), 1);
    return this.#touching({ minX: x, minY: y, maxX: x, maxY: y }).find(({ box }) => boxContains(box, x, y)) ?? null;
  }

  /** Whether the point is in this region or, without one, in any. */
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

  /** @internal Only their ids, which need not be made anew, and without those that are in `except` too. */
  idsIn(box: Box, except = NOWHERE): string[] {
    const known = overlap(except, this.extent);
    if (this.#index) return this.regionsIn(box).flatMap(({ id, box }) => (boxesMeet(box, known) ? [] : id));
    return this.#squaresIn(box, known, (column, row) => this.#idOf(column, row));
  }

  /** Every region that touches it, corners included. */
  neighbours({ id, box }: RegionInfo): RegionInfo[] {
    return this.regionsIn(grow(box, this.unit / 2)).filter((other) => other.id !== id);
  }

  /** In any letter case. */
  byName(name: string): RegionInfo | null {
    return this.#index ? (this.#byName.get(name.toLowerCase()) ?? null) : this.byId(name);
  }

  /** By its id or its uuid. */
  byId(id: string): RegionInfo | null {
    if (this.#index) return this.#byId.get(id) ?? this.#byId.get(id.toLowerCase()) ?? null;
    const { box } = this.region(id);
    return this.regionsIn(box).find((region) => region.id === id) ?? null;
  }

  /** The region that holds the point which the handle stands for. */
  byHandle(handle: bigint): RegionInfo | null {
    return this.regionAt(Number(handle >> 32n), Number(BigInt.asUintN(32, handle)));
  }

  /** The corner's x times 2^32, plus its y. Null if they are not whole numbers of 0 or more. */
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

  /** @internal The square of any id, also that of a region which has been removed. */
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

  /** @internal The named regions, nearest first. */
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
    const namesake = this.byName(name);
    const other = namesake ?? this.regionsIn(box).find((each) => each !== region && this.#byId.get(each.id) === each);
    if (other) {
      const fault = namesake ? "takes the name of" : "overlaps";
      throw new InputError(`the region ${describeRegion(region)} ${fault} the region ${describeRegion(other)}`);
    }
    if (!this.contains(region.x + region.landing.x, region.y + region.landing.y)) {
      throw new InputError(`the landing of the region ${quote(name)} lies beyond the edge of its space`);
    }
    this.#byName.set(name.toLowerCase(), region);
    this.#byId.set(id, region);
    if (uuid && !this.#byId.has(uuid.toLowerCase())) this.#byId.set(uuid.toLowerCase(), region);
  }

  /** With a fractional unit the division can round across a border, so the products that make the boxes decide. */
  #indexOf(coordinate: number): number {
    const nearest = Math.round(coordinate / this.unit) + 0;
    return nearest * this.unit <= coordinate ? nearest : nearest - 1;
  }

  #idOf(column: number, row: number): string {
    const key = cellKey(column, row);
    const known = this.#ids.get(key);
    if (known) return known;
    const id = `${this.#space}@${column},${row}`;
    if (this.#ids.size >= REMEMBERED_IDS) this.#ids.clear();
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
