import type { Id } from "../base/ids.ts";
import { listCodec, mapCodec, plainCodecOf, recordCodec } from "./containers.ts";
import { type Codec, type Descriptor, Field, type NumberKind, type PlainFields, type Values } from "./field.ts";
import { choiceCodec, numberCodec, refCodec, stringCodec } from "./scalars.ts";

type Public<T> = Field<T, "public">;

const field = <T>(codec: Codec<T>): Public<T> => new Field(codec, "public");
const number =
  (kind: NumberKind) =>
  (initial = 0): Public<number> =>
    field(numberCodec(kind, initial));

/** The types of state fields, inputs and payloads. */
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
  /** `max` is compared with the string's `length`. */
  string: (max: number, initial = ""): Public<string> => field(stringCodec(max, initial)),
  enum: <const V extends string>(values: readonly V[], initial: NoInfer<V> = values[0]!): Public<V> =>
    field(choiceCodec({ kind: "enum", values }, values, initial)),
  /** The id of an entity of this type, or null. */
  ref: <const Type extends string>(type: Type): Public<Id<Type> | null> => field(refCodec(type)),
  list: <T>(item: Public<T>, max = 256): Public<T[]> => field(listCodec(plainCodecOf(item, "a list's item"), max)),
  /** A `Map` whose keys are strings of at most 128 characters. */
  map: <T>(item: Public<T>, max = 256): Public<Map<string, T>> =>
    field(mapCodec(plainCodecOf(item, "a map's item"), max)),
  record: <F extends PlainFields>(fields: F): Public<Values<F>> =>
    field(recordCodec(fields, "a record") as Codec<Values<F>>),
};

export function fieldFrom(descriptor: Descriptor): Public<unknown> {
  switch (descriptor.kind) {
    case "string":
      return t.string(descriptor.max);
    case "enum":
      return t.enum(descriptor.values);
    case "ref":
      return t.ref(descriptor.to);
    case "list":
      return t.list(fieldFrom(descriptor.of), descriptor.max);
    case "map":
      return t.map(fieldFrom(descriptor.of), descriptor.max);
    case "record":
      return t.record(Object.fromEntries(descriptor.fields.map(([name, each]) => [name, fieldFrom(each)])));
    default:
      return t[descriptor.kind]();
  }
}
