import type { Descriptor } from "../schema/field.ts";
import type { Catalog } from "../world/catalog.ts";

/** The type of every value that a row can hold, by `type.state`, `type.timers.name` and `type.durable.name`. */
export type StoredShape = Readonly<Record<string, Descriptor>>;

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

/** Says what has changed, other than fields that were added, removed or reordered. Null if nothing has. */
export function breakingChange(before: Descriptor, after: Descriptor, path: string): string | null {
  if (before.kind === "record" && after.kind === "record") {
    const earlier = new Map(before.fields);
    for (const [name, field] of after.fields) {
      const old = earlier.get(name);
      const change = old && breakingChange(old, field, `${path}.${name}`);
      if (change) return change;
    }
    return null;
  }
  if (describe(before) !== describe(after)) return `${path} was ${describe(before)} and is now ${describe(after)}`;
  return "of" in before && "of" in after ? breakingChange(before.of, after.of, `${path}[]`) : null;
}

function describe(type: Descriptor): string {
  if (type.kind === "enum") return `enum(${type.values.toSorted().join(", ")})`;
  if (type.kind === "ref") return `ref(${type.to})`;
  return "max" in type ? `${type.kind}(${type.max})` : type.kind;
}
