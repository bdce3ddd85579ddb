import type { Reader, Writer } from "../base/bytes.ts";

export type Visibility = "public" | "private" | "server";

export type NumberKind = "u8" | "u16" | "u32" | "i8" | "i16" | "i32" | "f32" | "f64";

/** A type as data: what the first frame tells a client, and what the store remembers. */
export type Descriptor =
  | { readonly kind: NumberKind | "bool" }
  | { readonly kind: "string"; readonly max: number }
  | { readonly kind: "enum"; readonly values: readonly string[] }
  | { readonly kind: "ref"; readonly to: string }
  | { readonly kind: "list" | "map"; readonly of: Descriptor; readonly max: number }
  | { readonly kind: "record"; readonly fields: readonly (readonly [string, Descriptor])[] };

export interface Codec<T> {
  readonly descriptor: Descriptor;
  /** A record's fields, and the item of a list or a map. */
  readonly fields?: Fields;
  readonly item?: Codec<unknown>;
  initial(): T;
  /** Gives a copy that shares nothing with `value` and equals what `read` would give. Throws a `BadValue`. */
  check(value: unknown, lenient?: boolean): T;
  /** Takes only checked values. */
  write(out: Writer, value: T): void;
  /** The result is checked, so untrusted bytes are safe. */
  read(from: Reader): T;
}

/** A value that does not fit its type. The path grows as the error travels outwards. */
export class BadValue extends Error {
  override name = "BadValue";
  #path = "";
  readonly #problem: string;

  constructor(problem: string) {
    super(`the value ${problem}`);
    this.#problem = problem;
  }

  static within(error: unknown, step: string | number): unknown {
    if (error instanceof BadValue) {
      error.#path = error.#path ? `${step}.${error.#path}` : String(step);
      error.message = `${error.#path} ${error.#problem}`;
    }
    return error;
  }
}

/** The type of one value of a state, an input or a payload. Made by `t`. */
export class Field<T = unknown, V extends Visibility = Visibility> {
  readonly codec: Codec<T>;
  readonly visibility: V;
  /** @internal */
  readonly formerNames: readonly string[];

  constructor(codec: Codec<T>, visibility: V, formerNames: readonly string[] = []) {
    this.codec = codec;
    this.visibility = visibility;
    this.formerNames = formerNames;
  }

  /** Only the entity's own player and its own handlers see the field. */
  private(): Field<T, "private"> {
    return new Field(this.codec, "private", this.formerNames);
  }

  /** Only the entity's own handlers see the field. */
  server(): Field<T, "server"> {
    return new Field(this.codec, "server", this.formerNames);
  }

  /** Renames the field: what is stored under the former name becomes its value. */
  was(formerName: string): Field<T, V> {
    return new Field(this.codec, this.visibility, [...this.formerNames, formerName]);
  }
}

export type Fields = Readonly<Record<string, Field>>;

/** Visibility belongs to the fields of a state, so anything nested or sent takes only unmarked ones. */
export type PlainFields = Readonly<Record<string, Field<unknown, "public">>>;

export type ValueOf<F> = F extends Field<infer T> ? T : never;

export type Values<F, V extends Visibility = Visibility> = {
  -readonly [K in keyof F as F[K] extends Field<unknown, V> ? K : never]: ValueOf<F[K]>;
};

/**
 * In memory, a record keeps the stored values of fields that the game has removed under this key. Game code does not
 * see them, and they follow an item wherever a handler moves it in its list.
 */
export const REMOVED = Symbol("removed fields");

export type Plain = Record<string, unknown>;
export type WithRemoved = Plain & { [REMOVED]?: Plain };

/** Whether `other`, which may be anything, is the same as a checked value. */
export function sameValue(checked: unknown, other: unknown): boolean {
  if (checked === other) return true;
  if (typeof checked !== "object" || typeof other !== "object" || !checked || !other) return false;
  if (checked instanceof Map) return other instanceof Map && sameValue([...checked], [...other]);
  if (Array.isArray(checked)) {
    return Array.isArray(other) && checked.length === other.length && checked.every((v, i) => sameValue(v, other[i]));
  }
  const keys = Object.keys(checked);
  if (keys.length !== Object.keys(other).length) return false;
  return keys.every((key) => sameValue((checked as Plain)[key], (other as Plain)[key]));
}
