import type { Catalog } from "../../game/catalog.ts";
import type { StoredType } from "../../protocol/rows/revisions.ts";
import { optionalCodec, unionCodec } from "../../schema/alternatives.ts";
import { listCodec, mapCodec, recordCodec } from "../../schema/containers.ts";
import {
  type Codec,
  type Descriptor,
  Field,
  type FieldDescriptors,
  fieldsOfVariant,
  type NumberKind,
  type PlainFields,
} from "../../schema/field.ts";
import { fieldFrom } from "../../schema/t.ts";

/** The type of every value that a row can hold, by paths such as `type.state` and `type.timers.name`. */
export type StoredShape = Readonly<Record<string, StoredType>>;

export function shapeOf({ types }: Catalog): StoredShape {
  const shape: Record<string, StoredType> = {};
  for (const type of types) {
    shape[`${type.name}.state`] = storedTypeFor(type.state);
    for (const group of ["timers", "durable", "messages", "requests", "asks"] as const) {
      for (const { name, codec } of type[group].values()) shape[`${type.name}.${group}.${name}`] = storedTypeFor(codec);
    }
    for (const { name, answer } of type.requests.values())
      shape[`${type.name}.answers.${name}`] = storedTypeFor(answer);
  }
  return shape;
}

/** Whether the values at this path must never be lost. The others are short-lived, and have no migrations. */
export function isKeptPath(path: string): boolean {
  return ["state", "timers", "durable"].includes(path.split(".")[1]!);
}

function storedTypeFor(codec: Codec<unknown>): StoredType {
  const { descriptor } = codec;
  const fieldsOf = ({ fields }: Codec<unknown>, names: FieldDescriptors): FieldDescriptors =>
    names.map(([name]) => {
      const { codec: own, formerNames } = fields![name]!;
      return [name, { ...storedTypeFor(own), ...(formerNames.length > 0 && { was: formerNames }) }];
    });
  if ("of" in descriptor) return { ...descriptor, of: storedTypeFor((codec.inner ?? codec.item)!) };
  if (descriptor.kind === "record") return { ...descriptor, fields: fieldsOf(codec, descriptor.fields) };
  if (descriptor.kind !== "union") return { ...descriptor, initial: codec.initial() as Descriptor["initial"] };
  const variants = descriptor.variants.map(
    ([name, fields], index) => [name, fieldsOf(codec.variants![index]!.codec, fields)] as const,
  );
  return { ...descriptor, variants };
}

export function codecFrom(type: StoredType): Codec<unknown> {
  const fieldsFrom = (fields: readonly (readonly [string, StoredType])[]): PlainFields =>
    Object.fromEntries(fields.map(([name, each]) => [name, new Field(codecFrom(each), "public", each.was)]));
  switch (type.kind) {
    case "list":
      return listCodec(codecFrom(type.of), type.max);
    case "map":
      return mapCodec(codecFrom(type.of), type.max);
    case "optional":
      return optionalCodec(codecFrom(type.of));
    case "record":
      return recordCodec(fieldsFrom(type.fields), "a record");
    case "union":
      return unionCodec(type.tag, Object.fromEntries(type.variants.map(([name, of]) => [name, fieldsFrom(of)])));
    default:
      return { ...fieldFrom(type).codec, initial: () => type.initial };
  }
}

type Names = Pick<ReadonlySet<string>, "has">;

/**
 * By name, the former name under which each renamed field of a record finds its value. `stored` has the names that have a
 * value, even a hidden one, and `declared` those of the type that the record was stored with.
 */
export function renamesOf(
  formerNames: ReadonlyMap<string, readonly string[]>,
  stored: Names,
  declared: Names,
): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [name, candidates] of formerNames) {
    const source = candidates.findLast(
      (former) => stored.has(former) && (!stored.has(name) || (declared.has(former) && !formerNames.has(former))),
    );
    if (source !== undefined) sources.set(name, source);
  }
  return sources;
}

/** For going back to `type`, from the `later` types that have followed it. Each field takes its value from the name that it has by now. */
export function withRenamesUndone(type: StoredType, later: readonly StoredType[]): StoredType {
  const others = later.map(presentType);
  const undo = (fields: FieldDescriptors, variant?: string): FieldDescriptors => {
    const records = others.map((other) => fieldsOfVariant(other, variant));
    return followFields(fields, records).map(({ storedName, types }, index) => {
      const [name, own] = fields[index]!;
      const inner = withRenamesUndone(own, types);
      return [name, storedName === name ? inner : { ...inner, was: [...(inner.was ?? []), storedName] }];
    });
  };
  if (type.kind === "optional") return { ...type, of: withRenamesUndone(type.of, others) };
  if ("of" in type) {
    const items = others.flatMap((other) => ("of" in other ? other.of : []));
    return { ...type, of: withRenamesUndone(type.of, items) };
  }
  if (type.kind === "record") return { ...type, fields: undo(type.fields) };
  if (type.kind !== "union") return type;
  return { ...type, variants: type.variants.map(([name, fields]) => [name, undo(fields, name)]) };
}

/** For each field, the name that its value has after the later versions of its record, and the types that it has had in those. */
function followFields(
  fields: FieldDescriptors,
  later: readonly FieldDescriptors[],
): { storedName: string; readonly types: StoredType[] }[] {
  const followed = fields.map(([name]) => ({ storedName: name, types: [] as StoredType[] }));
  let declared = new Map<string, StoredType>(fields);
  let stored = new Set(declared.keys());
  for (const version of later) {
    const types = new Map<string, StoredType>(version);
    const renames = renamesOf(new Map(Array.from(types, ([name, { was = [] }]) => [name, was])), stored, declared);
    const newNames = new Map(Array.from(renames, ([name, former]) => [former, name]));
    for (const field of followed) {
      field.storedName = newNames.get(field.storedName) ?? field.storedName;
      if (types.has(field.storedName)) field.types.push(types.get(field.storedName)!);
    }
    stored = new Set([...[...stored].filter((name) => !newNames.has(name)), ...types.keys()]);
    declared = types;
  }
  return followed;
}

/** Values that between them have every field, item and variant of a type. Their numbers and strings mean nothing. */
export function examplesOf(type: Descriptor): unknown[] {
  const recordsOf = (fields: FieldDescriptors): object[] => {
    const columns = fields.map(([name, each]) => [name, examplesOf(each)] as const);
    const length = Math.max(1, ...columns.map(([, values]) => values.length));
    return Array.from({ length }, (_, at) =>
      Object.fromEntries(columns.map(([name, values]) => [name, values[at % values.length]])),
    );
  };
  if (type.kind === "optional") return examplesOf(type.of);
  if (type.kind === "list") return [examplesOf(type.of)];
  if (type.kind === "map") return [new Map(examplesOf(type.of).map((item, at) => [String(at), item]))];
  if (type.kind === "record") return recordsOf(type.fields);
  if (type.kind !== "union") return [0];
  return type.variants.flatMap(([name, fields]) => recordsOf(fields).map((each) => ({ [type.tag]: name, ...each })));
}

/** The key by which a migration names the value at this path of a shape. */
export function migrationKeyOf(path: string): string {
  const [type, , name] = path.split(".");
  return name ? `${type}.${name}` : type!;
}

const WIDER: Readonly<Record<NumberKind, readonly string[]>> = {
  u8: ["u16", "u32", "i16", "i32", "f32", "f64"],
  i8: ["i16", "i32", "f32", "f64"],
  u16: ["u32", "i32", "f32", "f64"],
  i16: ["i32", "f32", "f64"],
  u32: ["f64"],
  i32: ["f64"],
  f32: ["f64"],
  f64: [],
};

/** Whether the new type holds every value of the old one exactly. It does not look at items or fields. */
export function holds(after: Descriptor, before: Descriptor): boolean {
  if (after.kind === "optional") return holds(after.of, presentType(before));
  if (before.kind === "union") {
    if (after.kind !== "union" || after.tag !== before.tag) return false;
    return before.variants.every(([name]) => after.variants.some(([other]) => other === name));
  }
  if (before.kind === "enum") return after.kind === "enum" && before.values.every((v) => after.values.includes(v));
  if (before.kind === "ref") return after.kind === "ref" && after.to === before.to;
  if ("max" in before) return after.kind === before.kind && after.max >= before.max;
  return after.kind === before.kind || (WIDER[before.kind as NumberKind]?.includes(after.kind) ?? false);
}

/** The type of a value that is not null. */
export function presentType(type: Descriptor): Descriptor {
  return type.kind === "optional" ? type.of : type;
}

export function describeType(type: Descriptor): string {
  if (type.kind === "optional") return `optional(${describeType(type.of)})`;
  if (type.kind === "union") {
    const names = type.variants.map(([name]) => name).sort();
    return `union(${type.tag}: ${names.join(", ")})`;
  }
  if (type.kind === "enum") return `enum(${type.values.toSorted().join(", ")})`;
  if (type.kind === "ref") return `ref(${type.to})`;
  return "max" in type ? `${type.kind}(${type.max})` : type.kind;
}
