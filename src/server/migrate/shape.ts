import type { Catalog } from "../../game/catalog.ts";
import type { Descriptor, NumberKind } from "../../schema/field.ts";

/** The type of every value that a row can hold, by `type.state`, `type.timers.name` and `type.durable.name`. */
export type StoredShape = Readonly<Record<string, Descriptor>>;

/** What the store remembers of the types that its rows were written with. */
export interface StoredTypes {
  readonly shape: StoredShape;
  /** The names of the players and the persistent types. */
  readonly storedTypes: readonly string[];
}

export function shapeOf({ types }: Catalog): StoredShape {
  const shape: Record<string, Descriptor> = {};
  for (const type of types) {
    shape[`${type.name}.state`] = type.state.descriptor;
    for (const group of ["timers", "durable"] as const) {
      for (const { name, codec } of type[group].values()) shape[`${type.name}.${group}.${name}`] = codec.descriptor;
    }
  }
  return shape;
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
