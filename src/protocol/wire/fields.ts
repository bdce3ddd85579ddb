import type { Reader, Writer } from "../../base/bytes.ts";

/** Encoded state fields by number, each a whole value or a run of patches. A field that is not meant is a hole. */
export type FieldBytes = (Uint8Array | undefined)[];

/** A field is encoded once, by its owner, and keeps this form from there to the client. */
export function writeFields(out: Writer, fields: Readonly<FieldBytes>): void {
  for (let index = 0; index < fields.length; index++) {
    const bytes = fields[index];
    if (!bytes) continue;
    out.uint(index + 1);
    out.blob(bytes);
  }
  out.u8(0);
}

/** The bytes are views into the reader's. */
export function readFields(from: Reader, visit: (index: number, bytes: Uint8Array) => void): void {
  for (let number = from.uint(); number !== 0; number = from.uint()) visit(number - 1, from.blob());
}
