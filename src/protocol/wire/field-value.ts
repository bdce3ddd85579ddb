import { sameBytes, Writer } from "../../base/bytes.ts";
import { type Codec, isContainer, type Plain } from "../../schema/field.ts";
import { copyValue } from "../../schema/patch.ts";
import { applyEncoded, isWhole, writePatch } from "../../schema/patch-codec.ts";

/** A field of more bytes than this is not copied for game code until that code reads it. */
const LAZY_BYTES = 1024;

const scratch = new Writer();

export function encodeWhole(codec: Codec<unknown>, value: unknown): Uint8Array {
  writePatch(scratch, codec, { set: value });
  return scratch.take();
}

/** An observer's copy of one state field. It takes encoded patches, and decodes or encodes nothing until it is asked. */
export class FieldValue {
  readonly codec: Codec<unknown>;
  /** The length of the last whole encoding. */
  size = 0;
  /** The whole encoding and the decoded value, both as of before `#patches`. At least one of them is set. */
  #bytes: Uint8Array | undefined;
  #value: unknown;
  #patches: Uint8Array[] | null = null;
  #patchBytes = 0;
  /** What game code has been given. */
  #copy: unknown;

  /** `bytes` is a whole value, which must not change afterwards. */
  constructor(codec: Codec<unknown>, bytes: Uint8Array) {
    this.codec = codec;
    this.#bytes = bytes;
    this.size = bytes.length;
  }

  get whole(): Uint8Array {
    if (this.#bytes && !this.#patches) return this.#bytes;
    this.#bytes = encodeWhole(this.codec, this.value);
    this.size = this.#bytes.length;
    return this.#bytes;
  }

  /** Later patches change it in place, so it is not for game code. */
  get value(): unknown {
    if (this.#value === undefined) this.#value = applyEncoded(undefined, this.codec, this.#bytes!);
    if (!this.#patches) return this.#value;
    for (const bytes of this.#patches) this.#value = applyEncoded(this.#value, this.codec, bytes);
    this.#bytes = undefined;
    this.#patches = null;
    this.#patchBytes = 0;
    return this.#value;
  }

  /** Whether these bytes are a whole value that equals the present one. */
  equals(bytes: Uint8Array): boolean {
    return isWhole(this.codec, bytes) && sameBytes(this.whole, bytes);
  }

  /** Takes a whole value or patches. The bytes must not change afterwards. */
  update(bytes: Uint8Array): void {
    this.#copy = undefined;
    if (isWhole(this.codec, bytes)) {
      this.#bytes = bytes;
      this.size = bytes.length;
      this.#value = undefined;
      this.#patches = null;
      this.#patchBytes = 0;
      return;
    }
    this.#patches ??= [];
    this.#patches.push(bytes);
    this.#patchBytes += bytes.length;
    // Applying the patches frees them, and by now costs no more than they have.
    if (this.#patchBytes > this.size) void this.whole;
  }

  /** Puts a copy of the value into a state for game code. `finish` may freeze that copy. */
  exposeIn(state: Plain, name: string, finish: (copy: unknown) => unknown = (copy) => copy): void {
    if (!isContainer(this.codec)) {
      state[name] = this.value;
      return;
    }
    const get = (): unknown => {
      this.#copy ??= finish(copyValue(this.value));
      return this.#copy;
    };
    const access = this.size > LAZY_BYTES ? { get } : { value: get(), writable: true };
    Object.defineProperty(state, name, { ...access, enumerable: true, configurable: true });
  }
}
