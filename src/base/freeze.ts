function refuseChange(): never {
  throw new TypeError("this Map is read-only");
}

/**
 * Freezes data deeply. It is for data that game code may read but must not change, since a change would reach only the
 * worker that made it.
 */
export function freeze<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  for (const item of value instanceof Map ? value.values() : Object.values(value)) freeze(item);
  if (value instanceof Map) {
    for (const name of ["set", "delete", "clear"]) Object.defineProperty(value, name, { value: refuseChange });
  }
  return Object.freeze(value);
}
