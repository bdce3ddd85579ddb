import { crc32 } from "node:zlib";
import { FlateErrorCode, Gunzip, Unzlib } from "fflate";
import { InputError, messageOf } from "../../base/errors.ts";
import { refuse } from "../files.ts";
import { type OpenFile, piecesOf } from "./binary.ts";

/** fflate copies all the input that it has not used with every push, so a long barren stretch would take hours. */
const MAX_BARREN_BYTES = 2 ** 20;
const GZIP_MAGIC = 0x1f8b;
const GZIP_TRAILER_BYTES = 8;

/** Inflates no further than it is asked to. */
export function unzlib(input: Iterable<Uint8Array>, place: string): Generator<Uint8Array> {
  const output: Uint8Array[] = [];
  return pump(new Unzlib((piece) => output.push(piece)), input, output, place);
}

/** Checks the sums that fflate passes over, so that a damaged file does not give wrong heights. */
export function* gunzip(open: OpenFile, place: string, onRead: (position: number) => void): Generator<Uint8Array> {
  if (open.size < 2 || open.bytesAt(0, 2).readUInt16BE() !== GZIP_MAGIC) {
    refuse(place, "it is not compressed with gzip, as an archive is");
  }
  const output: Uint8Array[] = [];
  let sum = 0;
  const endMember = (end: number): void => {
    const trailer = open.bytesAt(Math.max(0, end - GZIP_TRAILER_BYTES), GZIP_TRAILER_BYTES);
    if (trailer.length < GZIP_TRAILER_BYTES || trailer.readUInt32LE() !== sum) {
      refuse(`${place}, byte ${end}`, "it is cut short or damaged: its checksum does not match");
    }
    sum = 0;
  };
  const stream = new Gunzip((piece) => {
    if (piece.length > 0) sum = crc32(piece, sum);
    output.push(piece);
  });
  stream.onmember = endMember;
  yield* pump(stream, piecesOf(open, 0, onRead), output, place);
  endMember(open.size);
}

function* pump(
  stream: Gunzip | Unzlib,
  input: Iterable<Uint8Array>,
  output: Uint8Array[],
  place: string,
): Generator<Uint8Array> {
  let pushed = 0;
  let barren = 0;
  const push = (piece: Uint8Array, last: boolean): void => {
    pushed += piece.length;
    try {
      stream.push(piece, last);
    } catch (error) {
      if (error instanceof InputError) throw error;
      const short = (error as { code?: number }).code === FlateErrorCode.UnexpectedEOF;
      const fault = short ? "is cut short" : `is damaged (${messageOf(error)})`;
      refuse(place, `its compressed data ${fault} after ${pushed} bytes`);
    }
    barren = output.some(({ length }) => length > 0) ? 0 : barren + piece.length;
    if (barren > MAX_BARREN_BYTES) refuse(place, `its compressed data yields nothing after ${pushed - barren} bytes`);
  };
  for (const piece of input) {
    push(piece, false);
    yield* output.splice(0);
  }
  push(new Uint8Array(0), true);
  yield* output.splice(0);
}
