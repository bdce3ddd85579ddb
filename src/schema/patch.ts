import type { Plain } from "./field.ts";

/**
 * A change to a value. Patches are plain data and name record fields, so a stored patch needs no schema. A patch and the
 * values in it are never changed.
 */
export type Patch =
  | { readonly set: unknown }
  /** In a union, `variant` has the tag that the value must have. */
  | { readonly fields: readonly FieldEdit[]; readonly variant?: Plain }
  | { readonly entries: readonly EntryEdit[] }
  | { readonly items: readonly ItemEdit[] };

export type FieldEdit = readonly [name: string, patch: Patch];
/** Null deletes the key. A key that the map lacks goes at its end. */
export type EntryEdit = readonly [key: string, patch: Patch | null];
/** Each index counts in the list as the earlier edits have left it. */
export type ItemEdit =
  readonly [index: number, patch: Patch] | readonly [index: number, deleted: number, inserted: readonly unknown[]];

/** Changes the containers of a value in place, and returns the new value. It shares nothing with the patch. */
export function applyPatch(value: unknown, patch: Patch): unknown {
  if ("set" in patch) return copyValue(patch.set);
  if (value === undefined || value === null) throw new RangeError("a patch changes a value that does not exist");
  if ("fields" in patch) {
    const record = value as Plain;
    for (const tag in patch.variant) {
      if (record[tag] !== patch.variant[tag]) throw new RangeError("a patch changes another variant than the value's");
    }
    for (const [name, edit] of patch.fields) record[name] = applyPatch(record[name], edit);
  } else if ("entries" in patch) {
    const map = value as Map<string, unknown>;
    for (const [key, edit] of patch.entries) {
      if (edit) map.set(key, applyPatch(map.get(key), edit));
      else map.delete(key);
    }
  } else for (const edit of patch.items) applyItemEdit(value as unknown[], edit);
  return value;
}

function applyItemEdit(list: unknown[], edit: ItemEdit): void {
  const [index] = edit;
  if (index + (edit.length === 2 ? 1 : edit[1]) > list.length)
    throw new RangeError("a patch reaches past a list's end");
  if (edit.length === 2) list[index] = applyPatch(list[index], edit[1]);
  else list.splice(index, edit[1], ...edit[2].map(copyValue));
}

/** A deep copy of a checked value. */
export function copyValue<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyValue) as T;
  if (value instanceof Map) {
    const copy = new Map();
    for (const [key, item] of value) copy.set(key, copyValue(item));
    return copy as T;
  }
  const copy = { ...value } as Plain;
  for (const name in copy) if (typeof copy[name] === "object") copy[name] = copyValue(copy[name]);
  return copy as T;
}
