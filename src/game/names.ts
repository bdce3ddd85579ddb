// A provider chooses how long a user's name is, so its length must never fail a login.

import type { Descriptor, Plain } from "../schema/field.ts";
import type { EntityType } from "./catalog.ts";
import { tidyName } from "./profiles.ts";
import type { User } from "./setup.ts";

/** The user, with its name cut to the type's field `name` if it has one. */
export function withNameFor({ fields }: EntityType, user: User): User {
  const descriptor = fields.find(({ name }) => name === "name")?.codec.descriptor;
  const name = descriptor ? fitName(descriptor, user.name, user.name) : user.name;
  return name === user.name ? user : { ...user, name };
}

/** The value, with each string cut to fit that is too long only because the name is in it. The rest is left to be checked. */
export function fitName<T>(descriptor: Descriptor, value: T, name: unknown): T {
  if (typeof name !== "string" || !value) return value;
  if (descriptor.kind === "string" && typeof value === "string") {
    const { max } = descriptor;
    const overflows = value.length > max && value.length - name.length <= max && value.includes(name);
    return overflows ? (tidyName(value, max) as T) : value;
  }
  if (descriptor.kind === "list" && Array.isArray(value)) {
    return value.map((item) => fitName(descriptor.of, item, name)) as T;
  }
  if (descriptor.kind === "map" && value instanceof Map) {
    return new Map(Array.from(value, ([key, item]) => [key, fitName(descriptor.of, item, name)])) as T;
  }
  if (descriptor.kind !== "record" || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const record = { ...value } as Plain;
  for (const [key, field] of descriptor.fields) if (key in record) record[key] = fitName(field, record[key], name);
  return record as T;
}
