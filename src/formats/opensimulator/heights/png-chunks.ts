import { crc32 } from "node:zlib";
import { quote } from "../../../base/errors.ts";
import { refuse } from "../../files.ts";
import { ByteStream, type OpenFile, piecesOf } from "./binary.ts";

/** The signature, and the length and type of the chunk that always comes first. */
const OPENING = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");
const SIGNATURE_BYTES = 8;
const MAX_CHUNKS = 1_000_000;
const MAX_PALETTE_BYTES = 256 * 3;
const INDEXED = 3;
const COLOR_TYPES: ReadonlyMap<number, { channels: number; depths: readonly number[] }> = new Map([
  [0, { channels: 1, depths: [1, 2, 4, 8, 16] }],
  [2, { channels: 3, depths: [8, 16] }],
  [INDEXED, { channels: 1, depths: [1, 2, 4, 8] }],
  [4, { channels: 2, depths: [8, 16] }],
  [6, { channels: 4, depths: [8, 16] }],
]);

export interface PngHeader {
  readonly width: number;
  readonly height: number;
  /** Bits in a channel. */
  readonly depth: number;
  readonly channels: number;
  readonly indexed: boolean;
  readonly interlaced: boolean;
}

export function readPngHeader(open: OpenFile, place: string): PngHeader {
  const bytes = open.bytesAt(0, 29);
  if (!bytes.subarray(0, OPENING.length).equals(OPENING.subarray(0, bytes.length))) refuse(place, "it is not a PNG");
  if (bytes.length < 29) refuse(place, "it is cut short in its header");
  const [depth, colorType] = [bytes[24]!, bytes[25]!];
  const kind = COLOR_TYPES.get(colorType);
  if (!kind?.depths.includes(depth)) refuse(place, `no PNG has the colour type ${colorType} with ${depth} bits`);
  return {
    width: bytes.readUInt32BE(16),
    height: bytes.readUInt32BE(20),
    depth,
    channels: kind.channels,
    indexed: colorType === INDEXED,
    interlaced: bytes[28] !== 0,
  };
}

/** Yields the compressed pixels piece by piece, and adds the bytes of a palette that it passes to `palette`. */
export function* pngData(open: OpenFile, place: string, palette: number[]): Generator<Buffer> {
  const stream = new ByteStream(piecesOf(open, SIGNATURE_BYTES));
  const head = Buffer.alloc(8);
  const tail = Buffer.alloc(4);
  const cutShort = (): never => refuse(`${place}, byte ${open.size}`, "it is cut short");
  for (let count = 0, position = SIGNATURE_BYTES; count < MAX_CHUNKS; count++) {
    if (stream.fill(head) < head.length) cutShort();
    const length = head.readUInt32BE();
    const type = head.toString("latin1", 4);
    if (position + length > open.size) cutShort();
    let sum = crc32(head.subarray(4));
    for (let left = length; left > 0; ) {
      const piece = stream.some(left) ?? cutShort();
      left -= piece.length;
      sum = crc32(piece, sum);
      if (type === "IDAT") yield piece;
      else if (type === "PLTE") palette.push(...piece.subarray(0, MAX_PALETTE_BYTES - palette.length));
    }
    if (stream.fill(tail) < tail.length) cutShort();
    // A lower-case first letter marks an ancillary chunk, which the pixels do not depend on.
    if (tail.readUInt32BE() !== sum && !/^[a-z]/.test(type)) {
      refuse(`${place}, byte ${position}`, `it is damaged: the checksum of the chunk ${quote(type)} does not match`);
    }
    if (type === "IEND") return;
    position += head.length + length + tail.length;
  }
  refuse(place, `it has more than ${MAX_CHUNKS} chunks, which is the limit`);
}
