import { Inflate } from "minizlib";
import type { Heightfield } from "../../../space/terrain/heightfield.ts";
import { shown } from "../../files.ts";
import { inflate } from "../inflate.ts";
import type { OnProgress } from "../reading.ts";
import { ByteStream, withFile } from "./binary.ts";
import { PackedHeights } from "./packed-heights.ts";
import { type PngHeader, pngData } from "./png-chunks.ts";
import { pngRows } from "./png-rows.ts";

/** The first column and row of a pass, and the steps between its columns and rows. */
const EVEN_ROW_PASSES = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
] as const;

type Rows = (width: number, height: number) => Generator<Float32Array>;

/** Decodes row by row. A PNG library takes over 500 MB for the largest terrain, and inflates whatever a file holds. */
export function decodePng(file: string, header: PngHeader, size: number, progress: OnProgress): Heightfield {
  const place = shown(file);
  return withFile(file, (open) => {
    const palette: number[] = [];
    const data = pngData(open, place, palette);
    const pixels = new ByteStream(inflate(new Inflate({}), data, place));
    let decoded = 0;
    const rows: Rows = function* (width, height) {
      for (const row of pngRows(pixels, { ...header, width, height }, palette, place)) {
        decoded += width;
        progress(place, decoded / header.width ** 2);
        yield row;
      }
    };
    const heights = new PackedHeights(size);
    let y = header.height;
    for (const row of header.interlaced ? interlace(rows, y) : rows(y, y)) heights.setRow(--y, row);
    // The checksums of the rest count, but pixels beyond the declared size are not worth inflating.
    while (!data.next().done);
    return heights;
  });
}

/** Adam7 gives the even rows in six passes, which have to be held, and then the odd rows whole. */
function* interlace(rows: Rows, side: number): Generator<Float32Array> {
  const evenRows = Array.from({ length: Math.ceil(side / 2) }, () => new Float32Array(side));
  for (const [left, top, across, down] of EVEN_ROW_PASSES) {
    let y = top;
    for (const row of rows(Math.ceil((side - left) / across), Math.ceil((side - top) / down))) {
      const target = evenRows[y / 2]!;
      for (let i = 0; i < row.length; i++) target[left + i * across] = row[i]!;
      y += down;
    }
  }
  for (const odd of rows(side, Math.floor(side / 2))) yield* [evenRows.shift()!, odd];
  yield* evenRows;
}
