import { Recent } from "../../base/recent.ts";
import type { Box } from "../../geometry/shapes.ts";
import { Partition } from "../../ports/partition.ts";
import { sameValue } from "../../schema/field.ts";
import { cellKey } from "../grid/cells.ts";
import type { BaseTerrain } from "./base-terrain.ts";
import { CombinedEdits, type PatchEdit } from "./edits.ts";
import { heightIn, packTile, SAMPLES, SQUARES, STEPS, sideOf, type TileName, tileKey } from "./tiles.ts";

/** Edits are stored and read in square chunks of this side. */
const CHUNK_METRES = 256;
/** Neither cache ever holds more than twice this many entries. */
const CACHED_PATCHES = 16_384;
const PACKED_TILES = 4096;
/** How many changes to patches `changedSince` can look back over. */
const LOGGED_CHANGES = 256;

type EditRow = { readonly key: string; readonly value: PatchEdit };

interface EditedPatch {
  /** The keys of the rows that `edits` was made from, which show whether a later read has anything new. */
  readonly keys: string[];
  /** The time of the last of those rows. */
  ms: number;
  readonly name: TileName;
  readonly edits: CombinedEdits;
}

/** The edits of one chunk, as one member knows them. */
export class TerrainChunk extends Partition {
  readonly terrain: Terrain;
  /** The last part of the chunk's index key. */
  readonly name: string;
  /** By the `cellKey` of each patch. */
  patches = new Map<number, EditedPatch>();

  constructor(terrain: Terrain, name: string) {
    super();
    this.terrain = terrain;
    this.name = name;
  }
}

/** The ground of one space with its edits, in one member. It caches the tiles that were used most recently. */
export class Terrain {
  readonly chunks = new Map<string, TerrainChunk>();
  /** Rises whenever a height changes. */
  version = 0;
  readonly #baseTerrain: BaseTerrain;
  readonly #singleChunk: boolean;
  readonly #onError: (error: unknown) => void;
  readonly #onNewChunk: (chunk: TerrainChunk) => void;
  readonly #patches = new Recent<number, Float32Array>(CACHED_PATCHES);
  readonly #packed = new Recent<number, Uint8Array>(PACKED_TILES);
  /** For each of the latest versions, the keys of the tiles that it changed. */
  readonly #changes: number[][] = [];

  /**
   * An instance's terrain is a `singleChunk`, so that all its edits can be found and deleted when it closes. `onError`
   * gets what the game's height function throws. `onNewChunk` gets each chunk whose edits need to be read.
   */
  constructor(
    baseTerrain: BaseTerrain,
    singleChunk: boolean,
    onError: (error: unknown) => void,
    onNewChunk: (chunk: TerrainChunk) => void = () => {},
  ) {
    this.#baseTerrain = baseTerrain;
    this.#singleChunk = singleChunk;
    this.#onError = onError;
    this.#onNewChunk = onNewChunk;
  }

  get tileCount(): number {
    return this.#patches.size + this.#packed.size;
  }

  /** Drops the tiles that have not been used since the last call. */
  expire(): void {
    this.#patches.expire();
    this.#packed.expire();
  }

  heightAt(x: number, y: number): number {
    const column = Math.floor(x / SQUARES);
    const row = Math.floor(y / SQUARES);
    const key = tileKey(0, column, row);
    let heights = this.#patches.get(key);
    if (!heights) {
      heights = this.#read({ level: 0, column, row });
      this.#patches.set(key, heights);
    }
    return heightIn(heights, x - column * SQUARES, y - row * SQUARES);
  }

  /** The keys of the tiles that have changed since a version, or null if that was too long ago to say. */
  changedSince(version: number): number[] | null {
    const first = this.#changes.length - (this.version - version);
    return first < 0 ? null : this.#changes.slice(first).flat();
  }

  /** A tile as it is sent to clients, if it is in the cache. */
  packed(key: number): Uint8Array | undefined {
    return this.#packed.get(key);
  }

  /** Encodes a tile for clients, and caches it. Returns undefined until the tile's edits have been read. */
  pack(name: TileName): Uint8Array | undefined {
    const { level, column, row } = name;
    const side = sideOf(level);
    const box = { minX: column * side, minY: row * side, maxX: (column + 1) * side, maxY: (row + 1) * side };
    if (!this.chunksIn(box).every(({ loaded }) => loaded)) return undefined;
    const packed = packTile(this.#read(name), level);
    this.#packed.set(tileKey(level, column, row), packed);
    return packed;
  }

  chunkNameAt(x: number, y: number): string {
    return this.#singleChunk ? "" : `${Math.floor(x / CHUNK_METRES)},${Math.floor(y / CHUNK_METRES)}`;
  }

  /** The chunks that hold any sample of the box, including the samples on its high edges. */
  chunksIn({ minX, minY, maxX, maxY }: Box): TerrainChunk[] {
    if (this.#singleChunk) return [this.#chunkAt(0, 0)];
    const chunks: TerrainChunk[] = [];
    for (let y = Math.floor(minY / CHUNK_METRES) * CHUNK_METRES; y <= maxY; y += CHUNK_METRES) {
      for (let x = Math.floor(minX / CHUNK_METRES) * CHUNK_METRES; x <= maxX; x += CHUNK_METRES) {
        chunks.push(this.#chunkAt(x, y));
      }
    }
    return chunks;
  }

  /** Takes all the stored edits of a chunk, grouped by patch and in the order in which they apply. */
  update(chunk: TerrainChunk, patches: readonly (readonly EditRow[])[]): void {
    const before = chunk.patches;
    chunk.patches = new Map();
    for (const rows of patches) {
      const { column, row } = rows[0]!.value;
      const [keys, name] = [rows.map(({ key }) => key), { level: 0, column, row }];
      const known = before.get(cellKey(column, row));
      if (known && sameValue(known.keys, keys)) chunk.patches.set(cellKey(column, row), known);
      else {
        const edits = new CombinedEdits(rows.map(({ value }) => value));
        chunk.patches.set(cellKey(column, row), { keys, ms: rows.at(-1)!.value.ms, name, edits });
        this.#invalidate(name);
      }
    }
  }

  /** Takes one stored edit. Returns false, and leaves it out, if it does not come after all the known edits of its patch. */
  append(chunk: TerrainChunk, { key, value }: EditRow): boolean {
    const { column, row, ms } = value;
    const name = { level: 0, column, row };
    const patch = chunk.patches.get(cellKey(column, row)) ?? { keys: [], ms: 0, name, edits: new CombinedEdits([]) };
    if (ms <= patch.ms) return patch.keys.includes(key);
    patch.keys.push(key);
    patch.ms = ms;
    patch.edits.append(value);
    chunk.patches.set(cellKey(column, row), patch);
    this.#invalidate(name);
    return true;
  }

  dropChunk(chunk: TerrainChunk): void {
    this.chunks.delete(chunk.name);
    for (const { name } of chunk.patches.values()) this.#invalidate(name);
  }

  #chunkAt(x: number, y: number): TerrainChunk {
    const name = this.chunkNameAt(x, y);
    let chunk = this.chunks.get(name);
    if (!chunk) {
      chunk = new TerrainChunk(this, name);
      this.chunks.set(name, chunk);
      this.#onNewChunk(chunk);
    }
    chunk.used = true;
    return chunk;
  }

  #read(name: TileName): Float32Array {
    const tile = this.#baseTerrain.read(name, this.#onError);
    const [step, side] = [STEPS[name.level]!, sideOf(name.level)];
    const [minX, minY] = [name.column * side, name.row * side];
    for (const { patches } of this.chunksIn({ minX, minY, maxX: minX + side, maxY: minY + side })) {
      for (let at = 0; patches.size > 0 && at < tile.length; at++) {
        const [x, y] = [minX + (at % SAMPLES) * step, minY + Math.floor(at / SAMPLES) * step];
        const [column, row] = [Math.floor(x / SQUARES), Math.floor(y / SQUARES)];
        const patch = patches.get(cellKey(column, row));
        if (patch) tile[at] = patch.edits.apply((y - row * SQUARES) * SQUARES + x - column * SQUARES, tile[at]!);
      }
    }
    return tile;
  }

  /** Drops the cached tiles that show a patch. Its first samples are also the last of the tiles to its west and south. */
  #invalidate({ column, row }: TileName): void {
    const keys = new Set<number>();
    STEPS.forEach((step, level) => {
      for (const i of [column - 1, column]) {
        for (const j of [row - 1, row]) {
          const key = tileKey(level, Math.floor(i / step), Math.floor(j / step));
          keys.add(key);
          this.#packed.delete(key);
          this.#patches.delete(key);
        }
      }
    });
    this.version++;
    if (this.#changes.push([...keys]) > LOGGED_CHANGES) this.#changes.shift();
  }
}
