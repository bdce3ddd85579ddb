import { type Command, InvalidArgumentError, Option } from "commander";
import type { Point } from "../geometry/shapes.ts";

/** An option that the environment can set too: `--log-level` by `MARCHLAND_LOG_LEVEL`. */
export function flag(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`MARCHLAND_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

/** Kubernetes sets `MARCHLAND_PORT=tcp://…` in every pod beside a Service named marchland. */
export function portVariable(): string {
  return /^$|^(tcp|udp|sctp):\/\//.test(process.env.MARCHLAND_PORT ?? "") ? "PORT" : "MARCHLAND_PORT";
}

/** For a flag, the options whose variables it overrides besides its own. */
const OVERRIDES = { data: ["store", "bus", "backup"], store: ["data", "backup"], backup: ["data", "store"] };
/** The options for which an empty value would choose a harmful default. */
const NEVER_EMPTY = ["data", "store", "bus", "host"];

/**
 * Finishes reading the environment. Commander takes any value of a switch's variable as true, and does not know that
 * some flags override other flags' variables.
 */
export function settleVariables(command: Command): void {
  const isFrom = (source: string, key: string): boolean => command.getOptionValueSource(key) === source;
  for (const [key, rivals] of Object.entries(OVERRIDES)) {
    if (!isFrom("cli", key)) continue;
    for (const rival of rivals) if (isFrom("env", rival)) command.setOptionValue(rival, undefined);
  }
  for (const option of command.options) {
    const key = option.attributeName();
    if (!isFrom("env", key)) continue;
    const text = process.env[option.envVar!]!.trim();
    if (option.required) {
      if (!text && NEVER_EMPTY.includes(key)) command.error(`error: ${option.envVar} is empty. Set it, or unset it`);
    } else if (/^(false|0|no|off|)$/i.test(text)) command.setOptionValue(key, option.negate);
    else if (!/^(true|1|yes|on)$/i.test(text)) command.error(`error: ${option.envVar} must be true or false`);
  }
  const { data, store } = command.opts();
  if (data !== undefined && store !== undefined) {
    command.error("error: give either --data (MARCHLAND_DATA) or --store (MARCHLAND_STORE), not both");
  }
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

export function jsonValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`It must be JSON, such as '{"gold":5}'.`);
  }
}

export function adminTarget(text: string): string | { user: string } {
  return text.startsWith("@") ? { user: text.slice(1) } : text;
}

/** The bounds of a list by an index are read as JSON where they can be. The bounds of a list by key stay text. */
export function withBounds(flags: { by?: string; from?: string; to?: string }): object {
  const parse = (text: string | undefined): unknown => {
    try {
      return text && JSON.parse(text);
    } catch {
      return text;
    }
  };
  return flags.by === undefined ? flags : { ...flags, from: parse(flags.from), to: parse(flags.to) };
}
