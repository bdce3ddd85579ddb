// Reading the values of a newer definition with the types of an older one.

import { type Codec, type Descriptor, type FieldDescriptors, type Fields, narrow, type Plain } from "./field.ts";
import { fieldFrom } from "./t.ts";

/** A codec's descriptor, with the initial values and former names that an older reader or writer needs. */
export function describeType(codec: Codec<unknown>): Descriptor {
  const { descriptor, fields, variants } = codec;
  const part = codec.item ?? codec.inner;
  const initial = codec.initial();
  const details = part
    ? { of: describeType(part) }
    : fields
      ? { fields: describeFields(fields) }
      : variants
        ? { variants: variants.map((variant) => [variant.name, describeFields(variant.codec.fields!).slice(1)]) }
        : initial !== fieldFrom(descriptor).codec.initial() && { initial };
  return { ...descriptor, ...details } as Descriptor;
}

export function describeFields(fields: Fields, names = Object.keys(fields)): FieldDescriptors {
  return names.map((name) => {
    const { codec, formerNames: was } = fields[name]!;
    return [name, { ...describeType(codec), ...(was.length > 0 && { was }) }];
  });
}

/** Throws an error that names the difference, unless the condition holds. */
export function checkCompatible(condition: unknown, path: string, problem = "has changed"): asserts condition {
  if (!condition) throw new RangeError(`${path} ${problem}`);
}

/** Whether the kind `newer` holds every number of the kind `older`. */
function isWider(newer: string, older: string): boolean {
  const isNumber = /^[uif]\d/;
  const hasMoreBits = Number(newer.slice(1)) > Number(older.slice(1));
  return (
    isNumber.test(newer) && isNumber.test(older) && hasMoreBits && "uif".indexOf(newer[0]!) >= "uif".indexOf(older[0]!)
  );
}

/**
 * Returns the newer type with the older type's names for its renamed fields. Names are not encoded, so the result still
 * reads and writes the newer type's bytes. It throws unless the newer type holds every value of the older one.
 */
export function alignType(newer: Descriptor, older: Descriptor, path: string): Descriptor {
  checkCompatible(newer.kind === older.kind || isWider(newer.kind, older.kind), path, `is now ${newer.kind}`);
  const like = <D>(_: D): D => older as D;
  if ("max" in newer) checkCompatible(newer.max >= like(newer).max, path, "has a smaller max");
  if ("of" in newer) return { ...newer, of: alignType(newer.of, like(newer).of, path) };
  if (newer.kind === "record") return { ...newer, fields: alignFields(newer.fields, like(newer).fields, path) };
  if (newer.kind === "ref") checkCompatible(newer.to === like(newer).to, path);
  if (newer.kind === "enum") {
    const values = new Set(newer.values);
    for (const value of like(newer).values) checkCompatible(values.has(value), `${path}.${value}`, "is missing");
  }
  if (newer.kind !== "union") return newer;
  checkCompatible(newer.tag === like(newer).tag, path);
  return { ...newer, variants: alignByName(newer.variants, like(newer).variants, path, alignFields) };
}

/** Aligns each newer entry with the older one of its name. An entry may have several parts, as a request has. */
export function alignByName<Part, Entry extends readonly [string, ...Part[]]>(
  newer: readonly Entry[],
  older: readonly (Entry & readonly [string, ...Part[]])[],
  path: string,
  align: (newer: Part, older: Part, path: string) => Part,
): Entry[] {
  const unmatched = new Map(older.map(([name, ...parts]) => [name, parts]));
  const aligned = newer.map(([name, ...parts]) => {
    const olderParts = unmatched.get(name);
    unmatched.delete(name);
    return [
      name,
      ...parts.map((part, at) => (olderParts ? align(part, olderParts[at] as Part, `${path}.${name}`) : part)),
    ];
  });
  for (const [name] of unmatched) checkCompatible(false, `${path}.${name}`, "is missing");
  return aligned as never;
}

export function alignFields(newer: FieldDescriptors, older: FieldDescriptors, path: string): FieldDescriptors {
  const olderNames = new Set(older.map(([name]) => name));
  const renamed = newer.map(
    ([name, type]) => [[name, ...(type.was ?? [])].find((each) => olderNames.has(each)) ?? name, type] as const,
  );
  checkCompatible(new Map(renamed).size === renamed.length, path, "reuses the former name of a field");
  return alignByName(renamed, older, path, alignType);
}

/**
 * Copies a value of an aligned type, as the older type has it. Unknown fields are left out, and an unknown enum value or
 * variant becomes the initial value. Numbers and lengths stay as they are, even beyond the older type's limits.
 */
export function restrict(older: Codec<unknown>, value: unknown): unknown {
  if (value === null) return null;
  const type = narrow(older, value);
  if (!type || (type.descriptor.kind === "enum" && !type.descriptor.values.includes(value as string)))
    return older.initial();
  const { item, members } = type;
  if (members)
    return Object.fromEntries(members.map(({ name, codec }) => [name, restrict(codec, (value as Plain)[name])]));
  if (value instanceof Map) return new Map(Array.from(value, ([key, each]) => [key, restrict(item!, each)]));
  return item ? (value as unknown[]).map((each) => restrict(item, each)) : value;
}
