import { assert, quote } from "../../base/errors.ts";
import type { Change } from "../../ports/store.ts";

const MAX_KEY_BYTES = 1300;
const MAX_SHELF_BYTES = 600;

function fits(text: string, maxBytes: number): boolean {
  return !text.includes("\0") && (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes);
}

export function isKey(text: string): boolean {
  return fits(text, MAX_KEY_BYTES);
}

export function isShelf(text: string): boolean {
  return fits(text, MAX_SHELF_BYTES);
}

/** Every store refuses the same commits, so that one which only PostgreSQL or LMDB would choke on shows up in any test. */
export function checkChanges(changes: readonly Change[]): void {
  const keys = new Set<string>();
  for (const { key, expect, put } of changes) {
    if (!isKey(key)) refuse(key, "is too long or has a NUL");
    if (put && !isShelf(put.indexKey)) refuse(key, "has a shelf that is too long or has a NUL");
    if (expect?.includes("\0") || put?.version.includes("\0")) refuse(key, "has a tag with a NUL");
    if (keys.size === keys.add(key).size) refuse(key, "is named twice in one commit");
  }
}

function refuse(key: string, fault: string): void {
  assert(false, `the key ${quote(key)} ${fault}`);
}
