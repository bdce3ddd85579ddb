import { InvalidArgumentError, Option } from "commander";
import type { Point } from "../geometry/shapes.ts";

/** An option that the environment can set too: `--log-level` by `MARCHLAND_LOG_LEVEL`. */
export function flag(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`MARCHLAND_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

export function wholeNumber(low: number, high: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= low && Number(text) <= high) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${low} to ${high}.`);
  };
}

export function duration(text: string): number {
  if (Number(text) > 0 && Number(text) <= 1e6) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds, above 0 and at most 1000000.");
}

export function point(text: string): Point {
  const [x = NaN, y = NaN, ...rest] = text.split(",").map((part) => (part.trim() ? Number(part) : NaN));
  if (Number.isFinite(x) && Number.isFinite(y) && rest.length === 0) return { x, y };
  throw new InvalidArgumentError("It must be two numbers, such as 12.5,-3.");
}

export function list(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}
