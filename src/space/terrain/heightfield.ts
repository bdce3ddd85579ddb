/** A square of heights, one for each metre, such as a terrain file holds. It need not be in memory. */
export interface Heightfield {
  /** Samples to a side. */
  readonly size: number;
  /**
   * `columns` × `rows` samples, `step` apart, from the one at (`column`, `row`), with x varying fastest and the south
   * row first. Past the last sample, the edge value holds. Every value is finite.
   */
  read(column: number, row: number, step: number, columns: number, rows: number): Float32Array;
}

/** A heightfield, and where its south-west sample lies in a space. */
export interface PlacedHeightfield {
  readonly x: number;
  readonly y: number;
  readonly heights: Heightfield;
  /** The terrain file or the archive that a reader found it in. */
  readonly file?: string;
}
