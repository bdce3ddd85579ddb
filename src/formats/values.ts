import { quote } from "../base/errors.ts";
import { refuse } from "./files.ts";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const FLAGS: ReadonlyMap<string, boolean> = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

/** Text counts, because XML and early JSON maps hold every value as text. */
export function toNumber(value: unknown, name: string, place: string): number {
  const number = typeof value === "string" && DECIMAL.test(value.trim()) ? Number(value) : value;
  if (typeof number === "number" && Number.isFinite(number)) return number;
  refuse(place, `${name} must be a number, not ${quote(value)}`);
}

export function toFlag(value: unknown, name: string, place: string): boolean {
  const flag = typeof value === "object" ? undefined : FLAGS.get(String(value).trim().toLowerCase());
  return flag ?? refuse(place, `${name} must be true or false, not ${quote(value)}`);
}

/** To a millionth, so that edges which meet in the editor still meet after a projection or a quarter turn. */
export function snap(value: number): number {
  return Math.round(value * 1e6) / 1e6 + 0;
}
