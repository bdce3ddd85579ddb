const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function sameBytes(a: Uint8Array | undefined, b: Uint8Array): boolean {
  return a === b || (a?.length === b.length && a.every((byte, at) => byte === b[at]));
}

/** Little-endian. A `uint` is LEB128 up to 2^53, and an `int` is a zigzagged `uint`. */
export class Writer {
  buffer: Uint8Array;
  length = 0;
  #view: DataView;

  constructor(capacity = 64) {
    this.buffer = new Uint8Array(capacity);
    this.#view = new DataView(this.buffer.buffer);
  }

  /** Makes room for `count` more bytes. Views of the old buffer stay valid. */
  reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const larger = new Uint8Array(Math.max(this.buffer.length * 2, this.length + count));
    larger.set(this.buffer);
    this.buffer = larger;
    this.#view = new DataView(larger.buffer);
  }

  u8(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  uint(value: number): void {
    this.reserve(8);
    let rest = value;
    for (; rest >= 2 ** 31; rest = Math.floor(rest / 128)) this.buffer[this.length++] = rest | 128;
    for (rest |= 0; rest >= 128; rest >>= 7) this.buffer[this.length++] = rest | 128;
    this.buffer[this.length++] = rest;
  }

  int(value: number): void {
    this.uint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  f32(value: number): void {
    this.reserve(4);
    this.#view.setFloat32(this.length, value, true);
    this.length += 4;
  }

  f64(value: number): void {
    this.reserve(8);
    this.#view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  raw(bytes: Uint8Array, start = 0, end = bytes.length): void {
    this.reserve(end - start);
    // A subarray is an allocation, which costs more than copying a few bytes.
    if (end - start > 64) this.buffer.set(bytes.subarray(start, end), this.length);
    else for (let from = start, to = this.length; from < end; ) this.buffer[to++] = bytes[from++]!;
    this.length += end - start;
  }

  blob(bytes: Uint8Array): void {
    this.uint(bytes.length);
    this.raw(bytes);
  }

  string(text: string): void {
    this.blob(encoder.encode(text));
  }

  /** A copy of what was written. The writer is empty again. */
  take(): Uint8Array {
    const bytes = this.buffer.slice(0, this.length);
    this.length = 0;
    return bytes;
  }
}

/** Throws when the bytes run out or make no sense. */
export class Reader {
  readonly #bytes: Uint8Array;
  #lazyView: DataView | undefined;
  #offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get done(): boolean {
    return this.#offset === this.#bytes.length;
  }

  get #view(): DataView {
    this.#lazyView ??= new DataView(this.#bytes.buffer, this.#bytes.byteOffset, this.#bytes.length);
    return this.#lazyView;
  }

  #skip(count: number): number {
    const start = this.#offset;
    if (count > this.#bytes.length - start) throw new RangeError("the bytes are cut short");
    this.#offset += count;
    return start;
  }

  u8(): number {
    return this.#bytes[this.#skip(1)]!;
  }

  uint(): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 49; scale *= 128) {
      const byte = this.u8();
      value += (byte & 127) * scale;
      if (byte < 128 && value <= Number.MAX_SAFE_INTEGER) return value;
    }
    throw new RangeError("a number is too long");
  }

  int(): number {
    const value = this.uint();
    return value % 2 === 1 ? -(value + 1) / 2 : value / 2;
  }

  f32(): number {
    return this.#view.getFloat32(this.#skip(4), true);
  }

  f64(): number {
    return this.#view.getFloat64(this.#skip(8), true);
  }

  /** Reads `count` of them into an array, from `at` on. */
  f64s(into: Float64Array, at: number, count: number): void {
    const view = this.#view;
    const start = this.#skip(8 * count);
    for (let index = 0; index < count; index++) into[at + index] = view.getFloat64(start + 8 * index, true);
  }

  /** A view, not a copy. */
  blob(): Uint8Array {
    const start = this.#skip(this.uint());
    return this.#bytes.subarray(start, this.#offset);
  }

  string(): string {
    const bytes = this.blob();
    try {
      return decoder.decode(bytes);
    } catch {
      throw new RangeError("a string is not UTF-8");
    }
  }
}
