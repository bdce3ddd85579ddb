import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import type { Box } from "../../geometry/shapes.ts";

/**
 * A named region, as declared by a map or a game. Its corner and size are in metres, and are multiples of the space's
 * unit.
 */
export interface RegionOptions {
  /** Unique in its space, ignoring case. */
  readonly name: string;
  /** The corner with the lowest x and y. */
  readonly x: number;
  readonly y: number;
  /** The side in metres. Default: one unit. */
  readonly size?: number;
  readonly uuid?: string;
  /** Where arriving players are placed, measured from the corner. Default: the centre. */
  readonly landing?: { readonly x: number; readonly y: number; readonly z?: number };
  /** The most players that the region admits. */
  readonly capacity?: number;
  readonly properties?: Readonly<Record<string, string | number | boolean>>;
}

/** A square of a space, which one worker simulates at a time. */
export interface RegionInfo {
  /** Derived from the space and the square, so it is the same in every process and at every start. */
  readonly id: string;
  /** The same as `id` in a space without named regions. */
  readonly name: string;
  readonly uuid: string | null;
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly box: Box;
  /** Where arriving players are placed, measured from the corner. */
  readonly landing: { readonly x: number; readonly y: number; readonly z: number };
  readonly capacity: number | null;
  readonly properties: NonNullable<RegionOptions["properties"]>;
}

const KEYS = ["name", "x", "y", "size", "uuid", "landing", "capacity", "properties"];

/** Validates a region, and returns a copy with every default filled in. */
export function checkRegion(given: RegionOptions, unit: number): RegionOptions & { readonly size: number } {
  checkKeys(given, KEYS, "a region");
  const { name, size = unit, uuid, capacity, properties = {} } = given;
  if (typeof name !== "string" || !/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(name)) {
    throw new InputError(`a region's name must be text of 1 to 200 characters, not ${quote(name)}`);
  }
  const of = `of the region ${quote(name)}`;
  const inUnits = (metres: number, low: number, high: number, what: string): number => {
    if (Number.isInteger(checkRange(metres, low, high, `${what} ${of}`) / unit)) return metres;
    throw new InputError(`${what} ${of} must be a multiple of the space's unit, ${unit} m, not ${metres}`);
  };
  const far = LIMITS.coordinateMetres;
  inUnits(size, unit, LIMITS.regionMetres, "the size");
  const [x, y] = [inUnits(given.x, -far, far - size, "x"), inUnits(given.y, -far, far - size, "y")];
  const wanted = given.landing ?? { x: size / 2, y: size / 2 };
  checkKeys(wanted, ["x", "y", "z"], `the landing ${of}`);
  if (![wanted.x, wanted.y].every((metres) => typeof metres === "number" && metres >= 0 && metres < size)) {
    throw new InputError(`the landing ${of} must lie within its ${size} m, not at (${wanted.x}, ${wanted.y})`);
  }
  const landing = { x: wanted.x, y: wanted.y, z: checkRange(wanted.z ?? 0, -far, far, `the landing's z ${of}`) };
  if (capacity !== undefined && !Number.isInteger(checkRange(capacity, 0, LIMITS.capacity, `the capacity ${of}`))) {
    throw new InputError(`the capacity ${of} must be a whole number, not ${capacity}`);
  }
  if (uuid !== undefined && typeof uuid !== "string") throw new InputError(`the uuid ${of} must be text`);
  if (Object.values(properties).some((value) => !["string", "number", "boolean"].includes(typeof value))) {
    throw new InputError(`the properties ${of} must be text, numbers or booleans`);
  }
  const optional = { ...(uuid === undefined ? {} : { uuid }), ...(capacity === undefined ? {} : { capacity }) };
  return { name, x, y, size, landing, properties: { ...properties }, ...optional };
}

export function describeRegion({ name, x, y, size }: Pick<RegionInfo, "name" | "x" | "y" | "size">): string {
  return `${quote(name)} (${size} m, at ${x}, ${y})`;
}
