import { refuse } from "../../files.ts";
import type { ByteStream } from "./binary.ts";
import type { PngHeader } from "./png-chunks.ts";

const WHITE_METRES = 128;

/** Yields the heights of each row of a picture, or of one pass of an interlaced picture, in the same array. */
export function* pngRows(
  pixels: ByteStream,
  header: PngHeader,
  palette: readonly number[],
  place: string,
): Generator<Float32Array> {
  const pixelBits = header.depth * header.channels;
  const pixelBytes = Math.ceil(pixelBits / 8);
  // Each row has a pixel of zeros before it, which is what filters see to the left of the first.
  let row = new Uint8Array(pixelBytes + Math.ceil((header.width * pixelBits) / 8));
  let above = new Uint8Array(row.length);
  const heights = new Float32Array(header.width);
  let table: Float32Array | undefined;
  for (let y = 1; y <= header.height; y++) {
    const filter = pixels.some(1)?.[0];
    const data = row.subarray(pixelBytes);
    if (pixels.fill(data) < data.length) refuse(`${place}, row ${y}`, "its pixels are cut short");
    if (filter === undefined || filter > 4) refuse(`${place}, row ${y}`, `it is damaged: no filter is ${filter}`);
    unfilter(filter, row, above, pixelBytes);
    if (header.depth === 16 || header.channels > 1) measure(data, header, heights);
    else {
      // The palette has been read only by this point.
      table ??= tableOf(header, palette, place);
      lookUp(data, header.depth, table, heights);
    }
    yield heights;
    [row, above] = [above, row];
  }
}

function unfilter(filter: number, row: Uint8Array, above: Uint8Array, back: number): void {
  const { length } = row;
  if (filter === 1) for (let i = back; i < length; i++) row[i]! += row[i - back]!;
  if (filter === 2) for (let i = back; i < length; i++) row[i]! += above[i]!;
  if (filter === 3) for (let i = back; i < length; i++) row[i]! += (row[i - back]! + above[i]!) >> 1;
  if (filter === 4) for (let i = back; i < length; i++) row[i]! += paeth(row[i - back]!, above[i]!, above[i - back]!);
}

function paeth(left: number, up: number, corner: number): number {
  const fromLeft = Math.abs(up - corner);
  const fromUp = Math.abs(left - corner);
  const fromCorner = Math.abs(left + up - 2 * corner);
  if (fromLeft <= fromUp && fromLeft <= fromCorner) return left;
  return fromUp <= fromCorner ? up : corner;
}

function heightOf(red: number, green: number, blue: number, white: number): number {
  return ((Math.max(red, green, blue) + Math.min(red, green, blue)) * (WHITE_METRES / 2)) / white;
}

function measure(data: Uint8Array, { depth, channels }: PngHeader, heights: Float32Array): void {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const next = channels >= 3 ? 1 : 0;
  const white = 2 ** depth - 1;
  const channel = (index: number): number => (depth === 16 ? view.getUint16(index * 2) : data[index]!);
  for (let x = 0, at = 0; x < heights.length; x++, at += channels) {
    heights[x] = heightOf(channel(at), channel(at + next), channel(at + 2 * next), white);
  }
}

/** The height for each value of a pixel of one byte or less. */
function tableOf({ depth, indexed }: PngHeader, palette: readonly number[], place: string): Float32Array {
  if (indexed && palette.length === 0) refuse(place, "it is damaged: its palette is missing");
  return Float32Array.from({ length: 2 ** depth }, (_, value) => {
    if (!indexed) return heightOf(value, value, value, 2 ** depth - 1);
    const [red = 0, green = 0, blue = 0] = palette.slice(value * 3, value * 3 + 3);
    return heightOf(red, green, blue, 255);
  });
}

function lookUp(data: Uint8Array, depth: number, table: Float32Array, heights: Float32Array): void {
  const mask = table.length - 1;
  for (let x = 0, bit = 0; x < heights.length; x++, bit += depth) {
    heights[x] = table[(data[bit >> 3]! >> (8 - depth - (bit & 7))) & mask]!;
  }
}
