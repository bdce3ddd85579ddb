import type { Reader, Writer } from "../base/bytes.ts";

export type Visibility = "public" | "private" | "server";

export type NumberKind = "u8" | "u16" | "u32" | "i8" | "i16" | "i32" | "f32" | "f64";

/** A type described as data. Clients receive descriptors in the first frame, and the store records them. */
export type Descriptor = DescriptorKind & {
  /** Only on the wire: the initial value of a number, boolean, string or enum, unless that is the usual one. */
  readonly initial?: number | boolean | string;
  /** Only on the wire: the former names of a field. */
  readonly was?: readonly string[];
};

type DescriptorKind =
  | { readonly kind: NumberKind | "bool" }
  | { readonly kind: "string"; readonly max: number }
  | { readonly kind: "enum"; readonly values: readonly string[] }
  | { readonly kind: "ref"; readonly to: string }
  | { readonly kind: "list" | "map"; readonly of: Descriptor; readonly max: number }
  | { readonly kind: "record"; readonly fields: FieldDescriptors }
  | { readonly kind: "optional"; readonly of: Descriptor }
  | {
      readonly kind: "union";
      readonly tag: string;
      readonly variants: readonly (readonly [name: string, fields: FieldDescriptors])[];
    };

export type FieldDescriptors = readonly (readonly [name: string, type: Descriptor])[];

/** The types that lie directly within a type. */
export function partsOf(descriptor: Descriptor): Descriptor[] {
  if ("of" in descriptor) return [descriptor.of];
  return fieldsOfVariant(descriptor).map(([, type]) => type);
}

/** The fields of a record, or of one variant of a union, without its tag. If there is no such variant, those of all. */
export function fieldsOfVariant(descriptor: Descriptor, variant?: unknown): FieldDescriptors {
  if (descriptor.kind !== "union") return descriptor.kind === "record" ? descriptor.fields : [];
  const { variants } = descriptor;
  return variants.find(([name]) => name === variant)?.[1] ?? variants.flatMap(([, fields]) => fields);
}

/** Validates, encodes and decodes the values of one type. */
export interface Codec<T> {
  readonly descriptor: Descriptor;
  /** `fields` is set for a record, and `item` for a list or a map. */
  readonly fields?: Fields;
  readonly item?: Codec<unknown>;
  /** A record's fields in order, and those of them that are containers. */
  readonly members?: readonly RecordMember[];
  readonly containers?: readonly RecordMember[];
  /** For an optional type, the type of a value that is not null. */
  readonly inner?: Codec<unknown>;
  /** For a union. Each variant is a record whose first member is the tag. */
  readonly tag?: string;
  readonly variants?: readonly RecordMember[];
  initial(): T;
  /**
   * Validates a value, or throws a `BadValue`. Returns a deep copy that equals what `write` and then `read` would give.
   */
  check(value: unknown, lenient?: boolean): T;
  /** The value must have passed `check`. */
  write(out: Writer, value: T): void;
  /** The result is validated, so the bytes may be untrusted. */
  read(from: Reader): T;
}

export interface RecordMember {
  readonly name: string;
  readonly codec: Codec<unknown>;
}

/** Whether its values have parts that a patch can change: a list, a map, a record or a union, optional or not. */
export function isContainer(codec: Codec<unknown>): boolean {
  const { item, members, variants } = codec.inner ?? codec;
  return item !== undefined || members !== undefined || variants !== undefined;
}

/** The type of one value that is not null, which is neither optional nor a union. Undefined if its tag is unknown. */
export function narrow(codec: Codec<unknown>, value: unknown): Codec<unknown> | undefined {
  const present = codec.inner ?? codec;
  if (!present.variants) return present;
  const tag = (value as Plain | null | undefined)?.[present.tag!];
  return present.variants.find(({ name }) => name === tag)?.codec;
}

/** Thrown for a value that does not fit its type. Each enclosing container adds its key to the path in the message. */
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
  /** @internal */
  readonly isPredicted: boolean;

  constructor(codec: Codec<T>, visibility: V, formerNames: readonly string[] = [], isPredicted = false) {
    this.codec = codec;
    this.visibility = visibility;
    this.formerNames = formerNames;
    this.isPredicted = isPredicted;
  }

  /** Lets the entity's movement step read and write the field, as `context.state`. The player's client predicts it. */
  predicted(): Field<T, V> {
    return new Field(this.codec, this.visibility, this.formerNames, true);
  }

  /** Makes the field visible only to the entity's own client and its own handlers. */
  private(): Field<T, "private"> {
    return new Field(this.codec, "private", this.formerNames, this.isPredicted);
  }

  /** Makes the field visible only to the entity's own handlers. */
  server(): Field<T, "server"> {
    return new Field(this.codec, "server", this.formerNames, this.isPredicted);
  }

  /** Marks the field as renamed: a value that is stored under the former name is loaded into this field. */
  was(formerName: string): Field<T, V> {
    return new Field(this.codec, this.visibility, [...this.formerNames, formerName], this.isPredicted);
  }
}

export type Fields = Readonly<Record<string, Field>>;

/** Fields without `.private()` or `.server()`. Only a top-level field of a state can have a visibility. */
export type PlainFields = Readonly<Record<string, Field<unknown, "public">>>;

export type ValueOf<F> = F extends Field<infer T> ? T : never;

export type Values<F, V extends Visibility = Visibility> = {
  -readonly [K in keyof F as F[K] extends Field<unknown, V> ? K : never]: ValueOf<F[K]>;
};

/** A value of one of the variants `V`, whose field `Tag` says which. */
export type Variant<Tag extends string, V> = {
  [Name in keyof V]: { readonly [K in Tag]: Name } & Values<V[Name]>;
}[keyof V];

/**
 * The key under which a record in memory keeps the stored values of fields that the game has removed. Game code does
 * not see those values, and they stay with a list item when a handler moves it.
 */
export const REMOVED = Symbol("removed fields");

export type Plain = Record<string, unknown>;
export type WithRemoved = Plain & { [REMOVED]?: Plain };

/** Deep equality between a validated value and any other value. */
export function sameValue(checked: unknown, other: unknown): boolean {
  if (checked === other) return true;
  if (typeof checked !== "object" || typeof other !== "object" || !checked || !other) return false;
  if (checked instanceof Map)
    return other instanceof Map && checked.size === other.size && sameValue([...checked], [...other]);
  if (Array.isArray(checked)) {
    return Array.isArray(other) && checked.length === other.length && checked.every((v, i) => sameValue(v, other[i]));
  }
  const keys = Object.keys(checked);
  if (keys.length !== Object.keys(other).length) return false;
  return keys.every((key) => sameValue((checked as Plain)[key], (other as Plain)[key]));
}
