import { sameBytes, type Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Box, clamp, grow, overlap, type Point } from "../../geometry/shapes.ts";
import { cellAt, cellOf, gapTo } from "../../space/grid/cells.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { Space } from "../../space/space.ts";
import type { Terrain, TerrainChunk } from "../../space/terrain/terrain.ts";
import { SQUARES, sideOf, type TileName, tileKey } from "../../space/terrain/tiles.ts";
import type { Round } from "../snapshot/round.ts";

/** How far the coarse levels reach. Patches reach as far as the view, within these bounds. */
const COARSE_METRES = [256, 1024];
const FINE_METRES = [32, 128] as const;
/** Tiles this near never wait for their turn to be packed. */
const UNDERFOOT_METRES = SQUARES;
const NONE: readonly number[] = [];
const NOWHERE: Point = { x: Infinity, y: Infinity };

interface Tile extends TileName {
  readonly key: number;
  readonly distance: number;
}

function distanceTo(level: number, column: number, row: number, x: number, y: number): number {
  const side = sideOf(level);
  const dx = gapTo(column, side, x);
  const dy = gapTo(row, side, y);
  return Math.sqrt(dx * dx + dy * dy);
}

/** Streams a client the terrain tiles of one space, nearest first. */
export class TerrainStream {
  readonly space: Space;
  /** Whether there are tiles to send or to drop. */
  hasPending = false;
  readonly #terrain: Terrain;
  readonly #radii: readonly number[];
  readonly #bytesPerFrame: number;
  readonly #sent = new Map<number, Uint8Array>();
  /** The level, column and row of each tile in `#sent`. */
  readonly #names: number[] = [];
  /** The tiles to send, with the nearest last. */
  #pending: Tile[] = [];
  readonly #dropped: TileName[] = [];
  #chunks: readonly TerrainChunk[] = [];
  /** The position, chunk, terrain version and grid that `#pending` was computed for. */
  #x = Infinity;
  #y = Infinity;
  #chunk = -1;
  #version = 0;
  #grid: Grid | null = null;

  constructor(space: Space, terrain: Terrain, tickRate: number) {
    this.space = space;
    this.#terrain = terrain;
    this.#radii = [clamp(space.viewRadius, ...FINE_METRES) + SQUARES, ...COARSE_METRES];
    this.#bytesPerFrame = LIMITS.terrainBytesPerSecond / tickRate;
  }

  follow(x: number, y: number): void {
    const { grid } = this.space;
    const changed = this.#version === this.#terrain.version ? NONE : this.#terrain.changedSince(this.#version);
    const edited = changed?.some((key) => this.#sent.has(key)) ?? true;
    this.#version = this.#terrain.version;
    if (!edited && grid === this.#grid && (x - this.#x) ** 2 + (y - this.#y) ** 2 < SQUARES ** 2) return;
    const regridded = grid !== this.#grid;
    const around = (radius: number): Box =>
      overlap(grow({ minX: x, minY: y, maxX: x, maxY: y }, radius), grow(grid.extent, sideOf(2)));
    const chunk = cellAt(x, y, sideOf(2));
    if (regridded || chunk !== this.#chunk) this.#hold(this.#terrain.chunksIn(around(this.#radii[2]! + 3 * sideOf(2))));
    // The client has every tile that was in reach, unless some were still owed.
    const last = regridded || this.#pending.length > 0 ? NOWHERE : { x: this.#x, y: this.#y };
    const stale = changed && new Set([...changed, ...this.#pending.map(({ key }) => key)]);
    this.#x = x;
    this.#y = y;
    this.#chunk = chunk;
    this.#grid = grid;
    const pending = this.#review(stale, regridded);
    this.#radii.forEach((radius, level) => {
      this.#seek(level, overlap(around(radius), grid.extent), last, pending);
    });
    this.#pending = pending.sort((a, b) => b.distance - a.distance || b.level - a.level);
    this.hasPending = pending.length + this.#dropped.length > 0;
  }

  /** Adds the tiles of the box that are in reach, and were not from `last`. */
  #seek(level: number, { minX, minY, maxX, maxY }: Box, last: Point, pending: Tile[]): void {
    const side = sideOf(level);
    const reach = this.#radii[level]! ** 2;
    for (let row = cellOf(minY, side); row * side < maxY; row++) {
      const across = gapTo(row, side, this.#y) ** 2;
      const lastAcross = gapTo(row, side, last.y) ** 2;
      for (let column = cellOf(minX, side); column * side < maxX; column++) {
        if (gapTo(column, side, last.x) ** 2 + lastAcross < reach) continue;
        const squared = gapTo(column, side, this.#x) ** 2 + across;
        if (squared > reach) continue;
        const tile = { level, column, row, key: tileKey(level, column, row), distance: Math.sqrt(squared) };
        if (!this.#sent.has(tile.key) && this.#hasGround(tile)) pending.push(tile);
      }
    }
  }

  /** Drops the tiles that are out of reach. Of the others, it returns those that are `stale`, or all if that is null. */
  #review(stale: ReadonlySet<number> | null, regridded: boolean): Tile[] {
    const names = this.#names;
    const pending: Tile[] = [];
    for (let at = names.length - 3; at >= 0; at -= 3) {
      const level = names[at]!;
      const column = names[at + 1]!;
      const row = names[at + 2]!;
      const distance = distanceTo(level, column, row, this.#x, this.#y);
      // It is kept a little beyond its reach, so that pacing does not send it again and again.
      if (distance <= this.#radii[level]! + 2 * SQUARES && (!regridded || this.#hasGround({ level, column, row }))) {
        const key = tileKey(level, column, row);
        if (stale?.has(key) ?? true) pending.push({ level, column, row, key, distance });
        continue;
      }
      this.#sent.delete(tileKey(level, column, row));
      this.#dropped.push({ level, column, row });
      for (let part = 2; part >= 0; part--) {
        names[at + part] = names.at(-1)!;
        names.pop();
      }
    }
    return pending;
  }

  /** Writes the terrain section of a frame, unless it would be empty, and returns whether it did. */
  write(out: Writer, round: Round): boolean {
    const start = out.length;
    for (const tile of this.#dropped.splice(0)) writeTile(out, tile, null);
    while (this.#pending.length > 0 && out.length - start < this.#bytesPerFrame) {
      const tile = this.#pending.at(-1)!;
      let bytes = this.#terrain.packed(tile.key);
      if (!bytes && (tile.distance <= UNDERFOOT_METRES || round.tilesLeft-- > 0)) bytes = this.#terrain.pack(tile);
      if (!bytes) break;
      this.#pending.pop();
      const before = this.#sent.get(tile.key);
      if (!before) this.#names.push(tile.level, tile.column, tile.row);
      if (!sameBytes(before, bytes)) writeTile(out, tile, bytes);
      this.#sent.set(tile.key, bytes);
    }
    this.hasPending = this.#pending.length > 0;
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

  #hold(chunks: readonly TerrainChunk[]): void {
    for (const chunk of chunks) chunk.holders++;
    for (const chunk of this.#chunks) chunk.holders--;
    this.#chunks = chunks;
  }
}

function writeTile(out: Writer, { level, column, row }: TileName, bytes: Uint8Array | null): void {
  out.u8(level + 1);
  out.int(column);
  out.int(row);
  if (bytes) out.blob(bytes);
  else out.u8(0);
}
