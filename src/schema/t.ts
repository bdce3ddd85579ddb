import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { CLIENT_LIMITS } from "../base/limits.ts";
import { optionalCodec, unionCodec } from "./alternatives.ts";
import { listCodec, mapCodec, plainCodecOf, recordCodec } from "./containers.ts";
import {
  type Codec,
  type Descriptor,
  Field,
  type FieldDescriptors,
  type NumberKind,
  type PlainFields,
  partsOf,
  type Values,
  type Variant,
} from "./field.ts";
import { choiceCodec, numberCodec, refCodec, stringCodec } from "./scalars.ts";

type Public<T> = Field<T, "public">;

const field = <T>(codec: Codec<T>): Public<T> => new Field(codec, "public");
const tooDeep = (): InputError => new InputError(`types can nest only ${CLIENT_LIMITS.typeDepth} deep`);

function depthOf(descriptor: Descriptor): number {
  return partsOf(descriptor).reduce((most, part) => Math.max(most, 1 + depthOf(part)), 0);
}

function container<T>(codec: Codec<T>): Public<T> {
  if (depthOf(codec.descriptor) > CLIENT_LIMITS.typeDepth) throw tooDeep();
  return field(codec);
}

const number =
  (kind: NumberKind) =>
  (initial = 0): Public<number> =>
    field(numberCodec(kind, initial));

/** The types of state fields, inputs and payloads. A number's or a boolean's argument is its initial value. */
export const t = {
  u8: number("u8"),
  u16: number("u16"),
  u32: number("u32"),
  i8: number("i8"),
  i16: number("i16"),
  i32: number("i32"),
  f32: number("f32"),
  f64: number("f64"),
  bool: (initial = false): Public<boolean> => field(choiceCodec({ kind: "bool" }, [false, true], initial)),
  /** A string whose `length` is at most `max`. */
  string: (max: number, initial = ""): Public<string> => field(stringCodec(max, initial)),
  /** One of a fixed list of strings. The initial value defaults to the first. */
  enum: <const V extends string>(values: readonly V[], initial: NoInfer<V> = values[0]!): Public<V> =>
    field(choiceCodec({ kind: "enum", values }, values, initial)),
  /** The id of an entity of this type, or null. */
  ref: <const Type extends string>(type: Type): Public<Id<Type> | null> => field(refCodec(type)),
  /** An array of at most `max` items. */
  list: <T>(item: Public<T>, max = 256): Public<T[]> => container(listCodec(plainCodecOf(item, "a list's item"), max)),
  /** A `Map` of at most `max` entries, whose keys are strings of at most 128 characters. */
  map: <T>(item: Public<T>, max = 256): Public<Map<string, T>> =>
    container(mapCodec(plainCodecOf(item, "a map's item"), max)),
  /** An object with fixed fields. */
  record: <F extends PlainFields>(fields: F): Public<Values<F>> =>
    container(recordCodec(fields, "a record") as Codec<Values<F>>),
  /** A value of this type, or null. It starts as null, and a payload may leave it out. */
  optional<T>(type: Public<T>): Public<T | null> {
    const inner = plainCodecOf(type, "an optional value");
    // A ref, or a type that is optional already, has a null of its own.
    if (inner.initial() === null) return type;
    return new Field(container(optionalCodec(inner)).codec, "public", type.formerNames);
  },
  /** An object with the fields of one of the variants, and that variant's name under `tag`. It starts as the first. */
  union: <const Tag extends string, V extends Readonly<Record<string, PlainFields>>>(
    tag: Tag,
    variants: V,
  ): Public<Variant<Tag, V>> => container(unionCodec(tag, variants) as Codec<never>),
};

/** Rebuilds a field from its descriptor, which may be untrusted. */
export function fieldFrom(descriptor: Descriptor, depth = 0): Public<unknown> {
  if (depth > CLIENT_LIMITS.typeDepth) throw tooDeep();
  const fieldsFrom = (fields: FieldDescriptors): PlainFields =>
    Object.fromEntries(fields.map(([name, each]) => [name, fieldFrom(each, depth + 1)]));
  // Each type checks its initial value.
  const initial = descriptor.initial as never;
  switch (descriptor.kind) {
    case "string":
      return t.string(descriptor.max, initial);
    case "enum":
      return t.enum(descriptor.values, initial);
    case "ref":
      return t.ref(descriptor.to);
    case "list":
      return t.list(fieldFrom(descriptor.of, depth + 1), descriptor.max);
    case "map":
      return t.map(fieldFrom(descriptor.of, depth + 1), descriptor.max);
    case "record":
      return t.record(fieldsFrom(descriptor.fields));
    case "optional":
      return t.optional(fieldFrom(descriptor.of, depth + 1));
    case "union":
      return t.union(
        descriptor.tag,
        Object.fromEntries(descriptor.variants.map(([name, of]) => [name, fieldsFrom(of)])),
      );
    default:
      if (!Object.hasOwn(t, descriptor.kind)) throw new InputError(`there is no type ${quote(descriptor.kind)}`);
      return t[descriptor.kind](initial);
  }
}
