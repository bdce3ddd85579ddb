import { sameBytes, type Writer } from "../base/bytes.ts";
import { LIMITS } from "../base/limits.ts";
import { type Box, clamp, grow, overlap } from "../geometry/shapes.ts";
import { cellAt, eachCell } from "../grid/cells.ts";
import type { Grid } from "../grid/grid.ts";
import type { Plot, Terrain } from "../terrain/terrain.ts";
import { SQUARES, sideOf, type TileName, tileKey } from "../terrain/tiles.ts";
import type { Space } from "../world/space.ts";
import type { Round } from "./round.ts";

/** How far the coarse levels reach. Patches reach as far as the view, within these bounds. */
const COARSE_METRES = [256, 1024];
const FINE_METRES = [32, 128] as const;
/** Tiles this near never wait for their turn to be packed. */
const UNDERFOOT_METRES = SQUARES;

interface Tile extends TileName {
  readonly key: number;
  readonly distance: number;
}

function distanceTo({ level, column, row }: TileName, x: number, y: number): number {
  const side = sideOf(level);
  const dx = Math.max(column * side - x, 0, x - (column + 1) * side);
  const dy = Math.max(row * side - y, 0, y - (row + 1) * side);
  return Math.sqrt(dx * dx + dy * dy);
}

/** The tiles of one space's terrain that one client has, and those that it is owed, nearest first. */
export class Horizon {
  readonly space: Space;
  readonly #terrain: Terrain;
  readonly #radii: readonly number[];
  readonly #bytesPerFrame: number;
  readonly #sent = new Map<number, { readonly tile: Tile; readonly bytes: Uint8Array }>();
  /** The nearest last. */
  #owed: Tile[] = [];
  #dropped: Tile[] = [];
  #plots: readonly Plot[] = [];
  /** What `#owed` was worked out from. */
  #x = Infinity;
  #y = Infinity;
  #plot = -1;
  #version = 0;
  #grid: Grid | null = null;

  constructor(space: Space, terrain: Terrain, tickRate: number) {
    this.space = space;
    this.#terrain = terrain;
    this.#radii = [clamp(space.viewRadius, ...FINE_METRES) + SQUARES, ...COARSE_METRES];
    this.#bytesPerFrame = LIMITS.terrainBytesPerSecond / tickRate;
  }

  get owes(): boolean {
    return this.#owed.length + this.#dropped.length > 0;
  }

  follow(x: number, y: number): void {
    const { grid } = this.space;
    const edited = this.#version !== this.#terrain.version;
    if (!edited && grid === this.#grid && (x - this.#x) ** 2 + (y - this.#y) ** 2 < SQUARES ** 2) return;
    const regridded = grid !== this.#grid;
    const around = (radius: number): Box =>
      overlap(grow({ minX: x, minY: y, maxX: x, maxY: y }, radius), grow(grid.extent, sideOf(2)));
    const plot = cellAt(x, y, sideOf(2));
    if (regridded || plot !== this.#plot) this.#hold(this.#terrain.plotsIn(around(this.#radii[2]! + 3 * sideOf(2))));
    [this.#x, this.#y, this.#plot, this.#version, this.#grid] = [x, y, plot, this.#terrain.version, grid];
    const owed = new Map(this.#owed.filter(({ key }) => this.#sent.has(key)).map((tile) => [tile.key, tile]));
    for (const { tile } of this.#sent.values()) {
      // It is kept a little beyond its reach, so that pacing does not send it again and again.
      if (distanceTo(tile, x, y) <= this.#radii[tile.level]! + 2 * SQUARES && (!regridded || this.#hasGround(tile))) {
        if (edited) owed.set(tile.key, { ...tile, distance: distanceTo(tile, x, y) });
        continue;
      }
      this.#sent.delete(tile.key);
      owed.delete(tile.key);
      this.#dropped.push(tile);
    }
    this.#radii.forEach((radius, level) => {
      eachCell(overlap(around(radius), grid.extent), sideOf(level), (column, row) => {
        const key = tileKey(level, column, row);
        if (this.#sent.has(key)) return;
        const name = { level, column, row };
        const distance = distanceTo(name, x, y);
        if (distance <= radius && this.#hasGround(name)) owed.set(key, { level, column, row, key, distance });
      });
    });
    this.#owed = [...owed.values()].sort((a, b) => b.distance - a.distance || b.level - a.level);
  }

  /** Writes the terrain section of a frame, unless it would be empty, and gives whether it did. */
  write(out: Writer, round: Round): boolean {
    const start = out.length;
    for (const tile of this.#dropped.splice(0)) writeTile(out, tile, null);
    while (this.#owed.length > 0 && out.length - start < this.#bytesPerFrame) {
      const tile = this.#owed.at(-1)!;
      let bytes = this.#terrain.packed(tile.key);
      if (!bytes && (tile.distance <= UNDERFOOT_METRES || round.tilesLeft-- > 0)) bytes = this.#terrain.pack(tile);
      if (!bytes) break;
      this.#owed.pop();
      if (!sameBytes(this.#sent.get(tile.key)?.bytes, bytes)) writeTile(out, tile, bytes);
      this.#sent.set(tile.key, { tile, bytes });
    }
    if (out.length > start) out.u8(0);
    return out.length > start;
  }

  dispose(): void {
    this.#hold([]);
  }

  #hasGround({ level, column, row }: TileName): boolean {
    const side = sideOf(level);
    return this.space.grid.meets({
      minX: column * side,
      minY: row * side,
      maxX: (column + 1) * side,
      maxY: (row + 1) * side,
    });
  }

  #hold(plots: readonly Plot[]): void {
    for (const plot of plots) plot.holders++;
    for (const plot of this.#plots) plot.holders--;
    this.#plots = plots;
  }
}

function writeTile(out: Writer, { level, column, row }: TileName, bytes: Uint8Array | null): void {
  out.u8(level + 1);
  out.int(column);
  out.int(row);
  if (bytes) out.blob(bytes);
  else out.u8(0);
}
