import { type Descriptor, fieldsOfVariant, type Plain } from "../../schema/field.ts";

/** JSON in which each Map is an object. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, each) => (each instanceof Map ? Object.fromEntries(each) : each));
}

/** Makes a Map of each object that stands where the type has a map. Whatever does not fit is left for validation. */
export function fromJson(descriptor: Descriptor | undefined, value: unknown): unknown {
  if (!descriptor || typeof value !== "object" || value === null) return value;
  if (descriptor.kind === "optional") return fromJson(descriptor.of, value);
  if (Array.isArray(value))
    return descriptor.kind === "list" ? value.map((item) => fromJson(descriptor.of, item)) : value;
  const convert = (typeOf: (key: string) => Descriptor | undefined): [string, unknown][] =>
    Object.entries(value).map(([key, item]) => [key, fromJson(typeOf(key), item)]);
  if (descriptor.kind === "map") return new Map(convert(() => descriptor.of));
  const fields = fieldsOfVariant(descriptor, descriptor.kind === "union" && (value as Plain)[descriptor.tag]);
  return Object.fromEntries(convert((key) => fields.find(([name]) => name === key)?.[1]));
}
