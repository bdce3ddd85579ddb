import QuickLRU from "quick-lru";
import { Recent } from "../../base/recent.ts";
import type { Box } from "../../geometry/shapes.ts";
import { cellKey } from "../grid/cells.ts";
import { Earthwork, type PatchEdit } from "./edits.ts";
import type { Relief } from "./relief.ts";
import { heightIn, packTile, SAMPLES, SQUARES, STEPS, sideOf, type TileName, tileKey } from "./tiles.ts";

/** Edits are stored and fetched by squares of this side. */
const PLOT_METRES = 256;
/** The cache of heights holds from this many patches to twice as many. */
const CACHED_PATCHES = 16_384;

/** The edits of one such square, as one member knows them. */
export interface TerrainChunk {
  /** Part of its shelf's name. */
  readonly name: string;
  /** By patch. `keys` are those of the rows that it was made from. */
  works: Map<number, { readonly keys: string; readonly name: TileName; readonly earthwork: Earthwork }>;
  /** Whether the store has been asked yet, and whether it should be asked again at once. */
  loaded: boolean;
  stale: boolean;
  /** It is kept while someone holds it, or has used it since the last sweep. */
  holders: number;
  used: boolean;
}

/** The ground of one space with its edits, in one member. It holds only the tiles that are being used. */
export class Terrain {
  readonly plots = new Map<string, TerrainChunk>();
  /** Whether any plot is stale. */
  stale = false;
  /** Counts the changes to it. */
  version = 0;
  readonly #relief: Relief;
  readonly #whole: boolean;
  readonly #blame: (error: unknown) => void;
  readonly #patches = new QuickLRU<number, Float32Array>({ maxSize: CACHED_PATCHES });
  readonly #packed = new Recent<number, Uint8Array>();

  /** A terrain that is `whole` has one plot, so that all its edits can be found and cleared away. */
  constructor(relief: Relief, whole: boolean, blame: (error: unknown) => void) {
    this.#relief = relief;
    this.#whole = whole;
    this.#blame = blame;
  }

  get tileCount(): number {
    return this.#patches.size + this.#packed.size;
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

  /** A tile as it is sent, if that is at hand. */
  packed(key: number): Uint8Array | undefined {
    return this.#packed.get(key);
  }

  /** Gives nothing until the tile's edits have been fetched. */
  pack(name: TileName): Uint8Array | undefined {
    const { level, column, row } = name;
    const [key, side] = [tileKey(level, column, row), sideOf(level)];
    const box = { minX: column * side, minY: row * side, maxX: (column + 1) * side, maxY: (row + 1) * side };
    if (!this.plotsIn(box).every(({ loaded }) => loaded)) return undefined;
    return this.#packed.set(key, packTile(this.#read(name), level));
  }

  plotNameAt(x: number, y: number): string {
    return this.#whole ? "" : `${Math.floor(x / PLOT_METRES)},${Math.floor(y / PLOT_METRES)}`;
  }

  /** Those that hold any sample of the box, its high edges included. */
  plotsIn({ minX, minY, maxX, maxY }: Box): TerrainChunk[] {
    if (this.#whole) return [this.#plotAt(0, 0)];
    const plots: TerrainChunk[] = [];
    for (let y = Math.floor(minY / PLOT_METRES) * PLOT_METRES; y <= maxY; y += PLOT_METRES) {
      for (let x = Math.floor(minX / PLOT_METRES) * PLOT_METRES; x <= maxX; x += PLOT_METRES) {
        plots.push(this.#plotAt(x, y));
      }
    }
    return plots;
  }

  /** Takes all the edits of a plot, by patch and in order. */
  update(
    plot: TerrainChunk,
    patches: readonly (readonly { readonly key: string; readonly value: PatchEdit }[])[],
  ): void {
    const before = plot.works;
    plot.works = new Map();
    plot.loaded = true;
    for (const rows of patches) {
      const { column, row } = rows[0]!.value;
      const [keys, name] = [rows.map(({ key }) => key).join(), { level: 0, column, row }];
      const known = before.get(cellKey(column, row));
      if (known?.keys === keys) plot.works.set(cellKey(column, row), known);
      else {
        plot.works.set(cellKey(column, row), { keys, name, earthwork: new Earthwork(rows.map(({ value }) => value)) });
        this.#forget(name);
      }
    }
  }

  sweep(): void {
    this.#packed.sweep();
    for (const plot of this.plots.values()) {
      if (plot.used || plot.holders > 0) [plot.used, plot.stale, this.stale] = [false, true, true];
      else {
        this.plots.delete(plot.name);
        for (const { name } of plot.works.values()) this.#forget(name);
      }
    }
  }

  #plotAt(x: number, y: number): TerrainChunk {
    const name = this.plotNameAt(x, y);
    let plot = this.plots.get(name);
    if (!plot) {
      plot = { name, works: new Map(), loaded: false, stale: true, holders: 0, used: true };
      this.plots.set(name, plot);
      this.stale = true;
    }
    plot.used = true;
    return plot;
  }

  #read(name: TileName): Float32Array {
    const tile = this.#relief.read(name, this.#blame);
    const [step, side] = [STEPS[name.level]!, sideOf(name.level)];
    const [minX, minY] = [name.column * side, name.row * side];
    for (const { works } of this.plotsIn({ minX, minY, maxX: minX + side, maxY: minY + side })) {
      for (let at = 0; works.size > 0 && at < tile.length; at++) {
        const [x, y] = [minX + (at % SAMPLES) * step, minY + Math.floor(at / SAMPLES) * step];
        const [column, row] = [Math.floor(x / SQUARES), Math.floor(y / SQUARES)];
        const work = works.get(cellKey(column, row));
        if (work) tile[at] = work.earthwork.apply((y - row * SQUARES) * SQUARES + x - column * SQUARES, tile[at]!);
      }
    }
    return tile;
  }

  /** A patch's first samples are also the last of the tiles to its west and south. */
  #forget({ column, row }: TileName): void {
    this.version++;
    STEPS.forEach((step, level) => {
      for (const i of [column - 1, column]) {
        for (const j of [row - 1, row]) {
          const key = tileKey(level, Math.floor(i / step), Math.floor(j / step));
          this.#packed.delete(key);
          this.#patches.delete(key);
        }
      }
    });
  }
}
