import { quote } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";
import { ByteStream, type OpenFile } from "./binary.ts";
import { gunzip } from "./inflate.ts";
import type { Reading } from "./reading.ts";

const BLOCK = 512;
const MAX_LONG_NAME_BYTES = 64 * 1024;
/** No stretch of what is passed over may expand to more than this many times its size, plus the allowance. */
const MAX_RATIO = 100;
const ALLOWANCE_BYTES = 256 * 2 ** 20;
const MAX_PASSED_BYTES = 16 * 2 ** 30;

/** A file in an archive. It can be read only until the next is asked for. */
export interface TarEntry {
  readonly name: string;
  readonly size: number;
  /** The archive and the entry, for a message. */
  readonly place: string;
  /** Gives its next bytes. The caller answers for how much it takes. */
  fill(target: Uint8Array): void;
}

/** Streams a gzipped tar. It asks for no `ustar` magic, which OpenSimulator leaves out. */
export class Tar {
  readonly #shown: string;
  readonly #reading: Reading;
  readonly #bytes: ByteStream;
  #position = 0;
  #credit = ALLOWANCE_BYTES;
  #passed = 0;

  constructor(file: string, open: OpenFile, reading: Reading) {
    this.#shown = shown(file);
    this.#reading = reading;
    const onRead = (position: number): void => {
      this.#credit = Math.min(ALLOWANCE_BYTES, this.#credit + (position - this.#position) * MAX_RATIO);
      this.#position = position;
      reading.progress(this.#shown, position / open.size);
    };
    this.#bytes = new ByteStream(gunzip(open, this.#shown, onRead));
  }

  *entries(): Generator<TarEntry> {
    const header = Buffer.alloc(BLOCK);
    let longName: string | undefined;
    for (let count = 1; this.#readHeader(header, count); count++) {
      const name = (longName ?? nameIn(header)).replace(/^\.\//, "");
      const place = `${this.#shown}, entry ${quote(name)}`;
      const size = Number.parseInt(textAt(header, 124, 12), 8);
      const type = textAt(header, 156, 1);
      let left = size;
      const fill = (target: Uint8Array): void => {
        if (this.#bytes.fill(target) < target.length) refuse(place, "it is cut short");
        left -= target.length;
      };
      longName = undefined;
      if (type === "" || type === "0") yield { name, size, place, fill };
      else if ((type === "L" || type === "x") && size <= MAX_LONG_NAME_BYTES) {
        const body = Buffer.alloc(size);
        fill(body);
        this.#charge(size, place);
        longName = type === "L" ? textAt(body, 0, size) : /^\d+ path=(.*)$/m.exec(body.toString())?.[1];
      }
      if (!this.#pass(left + (-size & (BLOCK - 1)), place)) refuse(place, "it is cut short");
    }
    // The checksum comes last.
    this.#pass(Infinity, `${this.#shown}, after the last entry`);
  }

  /** False at the end of the archive. */
  #readHeader(header: Buffer, count: number): boolean {
    const place = `${this.#shown}, entry ${count}`;
    const filled = this.#bytes.fill(header);
    if (header.subarray(0, filled).every((byte) => byte === 0)) return false;
    if (filled < BLOCK) refuse(place, "its tar header is cut short");
    if (!/^ *[0-7]+ *$/.test(textAt(header, 124, 12))) refuse(place, "it has no tar header");
    this.#reading.totals.spend("archive entries", 1, place);
    this.#charge(BLOCK, place);
    return true;
  }

  /** False if the archive ends first. */
  #pass(length: number, place: string): boolean {
    for (let left = length; left > 0; ) {
      const piece = this.#bytes.some(left);
      if (!piece) return false;
      this.#charge(piece.length, place);
      left -= piece.length;
    }
    return true;
  }

  #charge(length: number, place: string): void {
    this.#credit -= length;
    this.#passed += length;
    if (this.#credit < 0) refuse(place, `the archive expands more than ${MAX_RATIO} times here, which is the limit`);
    if (this.#passed > MAX_PASSED_BYTES) {
      refuse(place, `the archive expands to more than ${MAX_PASSED_BYTES / 2 ** 30} GiB, which is the limit`);
    }
  }
}

function nameIn(header: Buffer): string {
  const prefix = textAt(header, 257, 6) === "ustar" ? textAt(header, 345, 155) : "";
  return `${prefix && `${prefix}/`}${textAt(header, 0, 100)}`;
}

function textAt(bytes: Buffer, start: number, length: number): string {
  const field = bytes.subarray(start, start + length);
  const end = field.indexOf(0);
  return field.toString("utf8", 0, end < 0 ? length : end);
}
