import { Encoder } from "cbor-x";
import type { Row } from "./store.ts";

// cbor-x's record definitions save space only when they are shared, and each row or packet must be readable alone.
const cbor = new Encoder({ useRecords: false, variableMapSize: true, copyBuffers: true, tagUint8Array: false });

/**
 * Encodes plain data, Maps and Uint8Arrays as CBOR. Numbers are exact, except that -0 becomes 0. The result is a view
 * of a larger buffer. That buffer is never overwritten, but copy a result that is kept for long, so that the buffer can
 * be freed.
 */
export function encode(value: unknown): Uint8Array {
  return cbor.encode(value);
}

/** Throws on anything but one whole value. The result shares no memory with `bytes`. */
export function decode(bytes: Uint8Array): unknown {
  // cbor-x adds a property to its source, and would give Buffers in place of Uint8Arrays if the source were one.
  return cbor.decode(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
}

export function decodeRow({ key, indexKey, version, value }: Row<Uint8Array>): Row {
  return { key, indexKey, version, value: decode(value) };
}
