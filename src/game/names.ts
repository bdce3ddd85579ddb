// An identity provider decides how long a user's name is, so a long name is truncated and never fails a login.

import { type Descriptor, fieldsOfVariant, type Plain } from "../schema/field.ts";
import type { EntityType } from "./catalog.ts";
import { sanitizeName } from "./profiles.ts";
import type { User } from "./setup.ts";

/** Returns the user, with the name truncated to fit the type's `name` field, if the type has that field. */
export function withNameFor({ fields }: EntityType, user: User): User {
  const descriptor = fields.find(({ name }) => name === "name")?.codec.descriptor;
  const name = descriptor ? fitName(descriptor, user.name, user.name) : user.name;
  return name === user.name ? user : { ...user, name };
}

/**
 * Truncates each string in `value` that is too long only because it contains the user's name. Everything else is left
 * for validation.
 */
export function fitName<T>(descriptor: Descriptor, value: T, name: unknown): T {
  if (typeof name !== "string" || !value) return value;
  if (descriptor.kind === "optional") return fitName(descriptor.of, value, name);
  if (descriptor.kind === "string" && typeof value === "string") {
    const { max } = descriptor;
    const overflows = value.length > max && value.length - name.length <= max && value.includes(name);
    return overflows ? (sanitizeName(value, max) as T) : value;
  }
  if (descriptor.kind === "list" && Array.isArray(value)) {
    return value.map((item) => fitName(descriptor.of, item, name)) as T;
  }
  if (descriptor.kind === "map" && value instanceof Map) {
    return new Map(Array.from(value, ([key, item]) => [key, fitName(descriptor.of, item, name)])) as T;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  const record = { ...value } as Plain;
  const fields = fieldsOfVariant(descriptor, descriptor.kind === "union" && record[descriptor.tag]);
  for (const [key, field] of fields) if (key in record) record[key] = fitName(field, record[key], name);
  return record as T;
}
