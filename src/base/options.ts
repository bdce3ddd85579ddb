import { InputError, quote } from "./errors.ts";

/** A world module runs without a type check, so a misspelt key would otherwise be ignored in silence. */
export function checkKeys(given: unknown, known: readonly string[], where: string): void {
  if (typeof given !== "object" || given === null)
    throw new InputError(`${where} must be an object, not ${quote(given)}`);
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new InputError(`${where} has no ${quote(unknown)}; ${choices(known)}`);
}

export function choices(known: Iterable<string>): string {
  const names = [...known];
  return names.length === 0
    ? "it has none"
    : `it has ${names.slice(0, 20).join(", ")}${names.length > 20 ? ", …" : ""}`;
}

export function checkRange(value: unknown, low: number, high: number, what: string): number {
  if (typeof value === "number" && value >= low && value <= high) return value;
  throw new InputError(`${what} must be a number from ${low} to ${high}, not ${quote(value)}`);
}
