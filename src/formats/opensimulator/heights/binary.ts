import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { messageOf } from "../../../base/errors.ts";
import { isFile, refuse, shown, whyMissing } from "../../files.ts";

/** Small, because deflate can make a thousand times as much of it at once. */
const PIECE_BYTES = 16 * 1024;

export interface OpenFile {
  readonly size: number;
  /** Returns fewer bytes at the end of the file. */
  bytesAt(position: number, length: number): Buffer;
}

export function withFile<Result>(file: string, use: (open: OpenFile) => Result): Result {
  if (!isFile(file)) refuse(shown(file), `it ${whyMissing(file)}`);
  const attempt = <Value>(call: () => Value): Value => {
    try {
      return call();
    } catch (error) {
      refuse(shown(file), `it cannot be read: ${messageOf(error)}`);
    }
  };
  const descriptor = attempt(() => openSync(file, "r"));
  const bytesAt = (position: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    const count = attempt(() => readSync(descriptor, bytes, 0, length, position));
    return bytes.subarray(0, count);
  };
  try {
    return use({ size: fstatSync(descriptor).size, bytesAt });
  } finally {
    closeSync(descriptor);
  }
}

export function* piecesOf(open: OpenFile, start: number, onRead?: (position: number) => void): Generator<Buffer> {
  for (let position = start; position < open.size; position += PIECE_BYTES) {
    onRead?.(Math.min(position + PIECE_BYTES, open.size));
    yield open.bytesAt(position, PIECE_BYTES);
  }
}

/** Returns bytes in the amounts that a parser asks for, whatever the size of the chunks that they arrive in. */
export class ByteStream {
  readonly #source: Iterator<Buffer>;
  #rest: Buffer = Buffer.alloc(0);

  constructor(source: Iterator<Buffer>) {
    this.#source = source;
  }

  /** From one to `most` bytes, or null at the end. */
  some(most: number): Buffer | null {
    while (this.#rest.length === 0) {
      const next = this.#source.next();
      if (next.done) return null;
      this.#rest = next.value;
    }
    const piece = this.#rest.subarray(0, most);
    this.#rest = this.#rest.subarray(piece.length);
    return piece;
  }

  /** Returns how many bytes it wrote, which is too few only at the end. */
  fill(target: Uint8Array): number {
    let filled = 0;
    while (filled < target.length) {
      const piece = this.some(target.length - filled);
      if (!piece) break;
      target.set(piece, filled);
      filled += piece.length;
    }
    return filled;
  }
}
