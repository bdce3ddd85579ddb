// Every store refuses the same calls, so a call that only PostgreSQL or LMDB could not take fails in every test too.
import { messageOf, quote } from "../../base/errors.ts";
import { encode } from "../../ports/encoding.ts";
import { type Change, type IndexRange, MAX_INDEX_KEY_BYTES, PermanentStoreError } from "../../ports/store.ts";

const MAX_KEY_BYTES = 1300;
/** A row must fit in one block of a backup. */
const MAX_VALUE_BYTES = 256 << 20;

function fits(text: string, maxBytes: number): boolean {
  return !text.includes("\0") && (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes);
}

export function isKey(text: string): boolean {
  return fits(text, MAX_KEY_BYTES);
}

export function isIndexKey(text: string): boolean {
  return fits(text, MAX_INDEX_KEY_BYTES);
}

/** Checks a commit, and returns it with its values encoded. Throws a `PermanentStoreError` if no store could take it. */
export function encodeChanges(changes: readonly Change[]): Change<Uint8Array>[] {
  const keys = new Set<string>();
  return changes.map(({ key, expect, put }) => {
    if (!isKey(key)) refuse(key, "is too long or has a NUL");
    if (put && !isIndexKey(put.indexKey)) refuse(key, "has an index key that is too long or has a NUL");
    if (expect?.includes("\0") || put?.version.includes("\0")) refuse(key, "has a version with a NUL");
    if (keys.size === keys.add(key).size) refuse(key, "is named twice in one commit");
    return {
      key,
      expect,
      put: put && { indexKey: put.indexKey, version: put.version, value: encodeValue(key, put.value) },
    };
  });
}

export function checkIndexRange({ first, last }: IndexRange): void {
  for (const end of [first, last]) if (!isIndexKey(end)) refuse(end, "is too long for an index key, or has a NUL");
}

function encodeValue(key: string, value: unknown): Uint8Array {
  let bytes: Uint8Array;
  try {
    bytes = encode(value);
  } catch (error) {
    refuse(key, `has a value that cannot be encoded: ${messageOf(error)}`);
  }
  if (bytes.length > MAX_VALUE_BYTES) refuse(key, `has a value of more than ${MAX_VALUE_BYTES >> 20} MiB`);
  return bytes;
}

function refuse(key: string, fault: string): never {
  throw new PermanentStoreError(`the key ${quote(key)} ${fault}`);
}
