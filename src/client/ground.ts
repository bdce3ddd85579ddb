import type { Reader } from "../base/bytes.ts";
import { checkTile, heightIn, STEPS, sideOf, tileKey, unpackTile } from "../space/terrain/tiles.ts";
import type { TerrainTile } from "./types.ts";

class Tile implements TerrainTile {
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly step: number;
  readonly #level: number;
  #data: Uint8Array | Float32Array;

  constructor(level: number, column: number, row: number, packed: Uint8Array) {
    this.size = sideOf(level);
    this.step = STEPS[level]!;
    this.x = column * this.size;
    this.y = row * this.size;
    this.#level = level;
    this.#data = packed;
  }

  get heights(): Float32Array {
    if (this.#data instanceof Uint8Array) this.#data = unpackTile(this.#data, this.#level);
    return this.#data;
  }
}

/** The tiles that have gone and come in one frame. One that was edited does both. */
export interface TileNews {
  readonly gone: TerrainTile[];
  readonly appeared: TerrainTile[];
}

/** The terrain that a client has been sent. */
export class Ground {
  readonly tiles = new Map<number, TerrainTile>();

  heightAt(x: number, y: number): number | null {
    for (let level = 0; level < STEPS.length; level++) {
      const side = sideOf(level);
      const tile = this.tiles.get(tileKey(level, Math.floor(x / side), Math.floor(y / side)));
      if (tile) return heightIn(tile.heights, (x - tile.x) / tile.step, (y - tile.y) / tile.step);
    }
    return null;
  }

  clear(news: TileNews): void {
    news.gone.push(...this.tiles.values());
    this.tiles.clear();
  }

  read(from: Reader, news: TileNews): void {
    for (let level = from.u8() - 1; level >= 0; level = from.u8() - 1) {
      const [column, row, packed] = [from.int(), from.int(), from.blob()];
      const key = tileKey(level, column, row);
      const before = this.tiles.get(key);
      if (before) news.gone.push(before);
      this.tiles.delete(key);
      if (packed.length === 0) continue;
      // It is unpacked only when the game asks for a height, which must not throw.
      checkTile(packed, level);
      // A copy, or one tile would keep its whole frame in memory.
      const tile = new Tile(level, column, row, new Uint8Array(packed));
      this.tiles.set(key, tile);
      news.appeared.push(tile);
    }
  }
}
