import { Gunzip } from "minizlib";
import { Parser } from "tar/parse";
import type { ReadEntry } from "tar/read-entry";
import { quote } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";
import { type OpenFile, piecesOf } from "./heights/binary.ts";
import { inflate } from "./inflate.ts";
import type { RegionReading } from "./reading.ts";

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const BLOCK_BYTES = 512;
/** Skipped data may inflate to at most this many times its compressed size, plus the allowance. */
const MAX_RATIO = 100;
const ALLOWANCE_BYTES = 64 * 2 ** 20;
const MAX_PASSED_BYTES = 16 * 2 ** 30;

/** A file in an archive. It is skipped unless `read` is called at once. */
export interface TarEntry {
  readonly name: string;
  readonly size: number;
  /** The archive and the entry, for a message. */
  readonly place: string;
  /** Repeatedly fills `part` with the entry's next bytes and calls `take`. The caller must limit the entry's size. */
  read(part: Buffer, take: () => void): void;
}

/** Streams a gzipped tar. It has visited every file, and checked the archive's checksum, when it returns. */
export function readTar(file: string, open: OpenFile, reading: RegionReading, visit: (entry: TarEntry) => void): void {
  const archive = shown(file);
  if (!open.bytesAt(0, 2).equals(GZIP_MAGIC)) refuse(archive, "it is not compressed with gzip, as an archive is");
  const expansion = new Expansion();
  let place = archive;
  let ended = false;

  const onReadEntry = (entry: ReadEntry): void => {
    const name = entry.path.replace(/^\.\//, "");
    place = `${archive}, entry ${quote(name)}`;
    reading.totals.spend("archive entries", 1, place);
    const read: TarEntry["read"] = (part, take) => {
      entry.on("data", inParts(part, take));
      entry.on("data", ({ length }) => expansion.excuse(length));
    };
    if (entry.type.endsWith("File")) visit({ name, size: entry.size, place, read });
    entry.resume();
  };
  // The parser would inflate a second layer of compression by itself, unseen by the limits here.
  const parser = new Parser({ onReadEntry, strict: true, maxDecompressionRatio: 0 });
  parser.on("error", ({ entry }) => {
    if (entry) refuse(place, "it is cut short");
    if (place === archive) refuse(archive, "what it holds is not a tar archive");
    refuse(place, "the tar header after it is damaged");
  });
  parser.on("eof", () => {
    ended = true;
  });

  const input = piecesOf(open, 0, (position) => {
    expansion.reach(position);
    reading.progress(archive, position / open.size);
  });
  let bytes = 0;
  for (const piece of inflate(new Gunzip({}), input, archive)) {
    // The parser would buffer everything after the end of the archive.
    if (!ended) parser.write(piece);
    bytes += piece.length;
    expansion.charge(piece.length, place);
  }
  parser.end();
  if (!ended && bytes % BLOCK_BYTES !== 0) refuse(place, "the tar header after it is cut short");
}

function inParts(part: Buffer, take: () => void): (piece: Buffer) => void {
  let filled = 0;
  return (piece) => {
    for (let used = 0; used < piece.length; ) {
      const copied = piece.copy(part, filled, used);
      used += copied;
      filled = (filled + copied) % part.length;
      if (filled === 0) take();
    }
  };
}

/**
 * Limits how much is inflated only to be skipped. Entries that are read are exempt, since flat terrain compresses a
 * thousandfold.
 */
class Expansion {
  #position = 0;
  #credit = ALLOWANCE_BYTES;
  #passed = 0;

  /** The compressed file has been read up to here. */
  reach(position: number): void {
    this.#credit = Math.min(ALLOWANCE_BYTES, this.#credit + (position - this.#position) * MAX_RATIO);
    this.#position = position;
  }

  excuse(bytes: number): void {
    this.#credit += bytes;
    this.#passed -= bytes;
  }

  charge(bytes: number, place: string): void {
    this.#credit -= bytes;
    this.#passed += bytes;
    if (this.#credit < 0) refuse(place, `the archive expands more than ${MAX_RATIO} times here, which is the limit`);
    if (this.#passed > MAX_PASSED_BYTES) {
      refuse(place, `the archive expands to more than ${MAX_PASSED_BYTES / 2 ** 30} GiB, which is the limit`);
    }
  }
}
