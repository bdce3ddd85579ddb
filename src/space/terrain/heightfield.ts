/** A square of heights, one for each metre, such as a terrain file holds. It need not be in memory. */
export interface Heightfield {
  /** The number of samples along each side. */
  readonly size: number;
  /**
   * Reads `columns` × `rows` samples, `step` apart, starting at (`column`, `row`). The result is row by row, south row
   * first. Beyond the last sample, the edge value is repeated. Every value is finite.
   */
  read(column: number, row: number, step: number, columns: number, rows: number): Float32Array;
}

/** A heightfield, and where its south-west sample lies in a space. */
export interface PlacedHeightfield {
  readonly x: number;
  readonly y: number;
  readonly heights: Heightfield;
  /** The terrain file or the archive that the heights were read from. */
  readonly file?: string;
}
