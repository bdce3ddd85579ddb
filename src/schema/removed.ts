import { type Codec, narrow, type Plain, REMOVED, type WithRemoved } from "./field.ts";

type Path = readonly (string | number)[];

/** The stored values of fields that the game has removed, each with the path to its record. */
export type RemovedFields = readonly (readonly [path: Path, fields: Plain])[];

/** Returns the keys and values of a list, a map or a record, and an empty list for any other value. */
export function childrenOf(value: unknown): [string | number, unknown][] {
  if (value instanceof Map || Array.isArray(value)) return [...value.entries()];
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

/** Collects what the records within a value hold under `REMOVED`, in a form that can be stored. */
export function collectRemoved(value: unknown, path: Path = []): RemovedFields {
  if (typeof value !== "object" || value === null) return [];
  const own = (value as WithRemoved)[REMOVED];
  const within = childrenOf(value).flatMap(([key, child]) => collectRemoved(child, [...path, key]));
  return own ? [[path, own], ...within] : within;
}

/**
 * Returns a copy of the value with its removed fields restored: hidden under `REMOVED`, or as ordinary fields for a
 * migration.
 */
export function restoreRemoved(value: Plain, removed: RemovedFields, as: "hidden" | "fields"): Plain {
  const copy = structuredClone(value);
  for (const [path, fields] of removed) {
    const record = path.reduce((at, key) => (at instanceof Map ? at.get(key) : at[key]), copy);
    // A handler may have spread the record into a variant that has a field of the same name.
    Object.assign(record, as === "hidden" ? { [REMOVED]: fields } : { ...structuredClone(fields), ...record });
  }
  return copy;
}

/**
 * Copies removed fields from an old value to its replacement, since a handler that replaces a record does not know
 * about them. List items have no identity, so they keep their removed fields only if they are moved or spread. A value
 * of another variant is a new value.
 */
export function carryRemoved(codec: Codec<unknown>, from: unknown, to: unknown): void {
  if (typeof from !== "object" || typeof to !== "object" || !from || !to || Array.isArray(to)) return;
  const type = narrow(codec, to)!;
  if (type !== narrow(codec, from)) return;
  if (REMOVED in from) (to as WithRemoved)[REMOVED] ??= (from as WithRemoved)[REMOVED];
  for (const [key, child] of childrenOf(to)) {
    if (from instanceof Map) carryRemoved(type.item!, from.get(key), child);
    else carryRemoved(type.fields![key]!.codec, (from as Plain)[key], child);
  }
}
