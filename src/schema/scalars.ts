import { InputError, quote } from "../base/errors.ts";
import { type Id, isId, typeOfId } from "../base/ids.ts";
import { BadValue, type Codec, type NumberKind } from "./field.ts";

export function checkedMax(max: number, what: string): number {
  if (Number.isInteger(max) && max >= 1 && max <= 65_535) return max;
  throw new InputError(`${what} needs a greatest size from 1 to 65535, not ${quote(max)}`);
}

export function numberCodec(kind: NumberKind, initial: number): Codec<number> {
  const bits = Number(kind.slice(1));
  const float = kind[0] === "f";
  const low = kind[0] === "i" ? -(2 ** (bits - 1)) : 0;
  const high = low + 2 ** bits - 1;
  const encoding = kind === "f32" || kind === "f64" ? kind : low < 0 ? "int" : "uint";
  const wanted = float ? `a finite ${kind}` : `a whole number from ${low} to ${high}`;
  const check = (value: unknown): number => {
    if (typeof value === "number") {
      // Adding zero turns -0 into 0, as storing it would.
      const number = (kind === "f32" ? Math.fround(value) : value) + 0;
      if (float ? Number.isFinite(number) : Number.isInteger(number) && number >= low && number <= high) return number;
    }
    throw new BadValue(`must be ${wanted}, not ${quote(value)}`);
  };
  const start = check(initial);
  return {
    descriptor: { kind },
    initial: () => start,
    check,
    write: (out, value) => out[encoding](value),
    read: (from) => check(from[encoding]()),
  };
}

/** The codec of a boolean or an enum. A value is encoded as its index in `values`. */
export function choiceCodec<T>(descriptor: Codec<T>["descriptor"], values: readonly T[], initial: T): Codec<T> {
  const check = (value: unknown): T => {
    if (values.includes(value as T)) return value as T;
    throw new BadValue(`must be one of ${values.map(quote).join(", ")}, not ${quote(value)}`);
  };
  check(initial);
  return {
    descriptor,
    initial: () => initial,
    check,
    write: (out, value) => out.uint(values.indexOf(value)),
    read: (from) => check(values[from.uint()]),
  };
}

export function stringCodec(max: number, initial: string): Codec<string> {
  const check = (value: unknown): string => {
    if (typeof value === "string" && value.length <= max) return value.toWellFormed();
    throw new BadValue(`must be a string of at most ${max} characters, not ${quote(value)}`);
  };
  const descriptor = { kind: "string", max: checkedMax(max, "t.string") } as const;
  const start = check(initial);
  return {
    descriptor,
    initial: () => start,
    check,
    write: (out, value) => out.string(value),
    read: (from) => check(from.string()),
  };
}

export function refCodec<Type extends string>(to: Type): Codec<Id<Type> | null> {
  const check = (value: unknown): Id<Type> | null => {
    if (value === null || (isId(value) && typeOfId(value) === to)) return value as Id<Type> | null;
    throw new BadValue(`must be the id of a ${to} or null, not ${quote(value)}`);
  };
  return {
    descriptor: { kind: "ref", to },
    initial: () => null,
    check,
    write: (out, value) => out.string(value ?? ""),
    read: (from) => check(from.string() || null),
  };
}
