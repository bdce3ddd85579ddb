import { CLIENT_LIMITS } from "./limits.ts";

declare const entityType: unique symbol;

/** Names one entity for ever. At run time it is a string; the type says what kind of entity it names. */
export type Id<Type extends string = string> = string & { readonly [entityType]: Type };

const RANDOM_DIGITS = 6;

/**
 * Makes ids that are never reused, because the store gives each member's number out once. Each ends in random digits,
 * so that a client cannot guess the id of an entity that it has not been shown. `secret` gives hexadecimal digits.
 */
export function idMint(member: number, secret: () => string): (prefix: string) => Id {
  let count = 0;
  let pool = "";
  return (prefix) => {
    if (pool.length < 8) pool = secret();
    const random = (Number.parseInt(pool.slice(0, 8), 16) % 36 ** RANDOM_DIGITS).toString(36);
    pool = pool.slice(8);
    return `${prefix}.${member.toString(36)}.${(count++).toString(36)}${random.padStart(RANDOM_DIGITS, "0")}` as Id;
  };
}

/** An id of this type that no entity ever has, since members are numbered from 1. */
export function nobodyOf(type: string): Id {
  return `${type}.0.0` as Id;
}

/** An id begins with its entity's type, so that a message can be checked before its target is found. */
export function typeOfId(id: string): string {
  return id.slice(0, Math.max(0, id.indexOf(".")));
}

export function isId(value: unknown): value is Id {
  if (typeof value !== "string") return false;
  if (/^\w{1,32}\.[0-9a-z]{1,11}\.[0-9a-z]{1,17}$/.test(value)) return true;
  return /^\w{1,32}\.@/.test(value) && isServiceKey(keyOfService(value));
}

/** A service's id holds its key, so it needs no look-up in either direction. */
export function serviceId(type: string, key: string): Id {
  return `${type}.@${key}` as Id;
}

export function isServiceId(id: string): boolean {
  return id[id.indexOf(".") + 1] === "@";
}

export function keyOfService(id: string): string {
  return id.slice(id.indexOf(".") + 2);
}

/** Any user id is a valid key. */
export function isServiceKey(key: unknown): key is string {
  return typeof key === "string" && key.length <= CLIENT_LIMITS.serviceKeyLength && /^[^\p{Cc}\p{Cs}]+$/u.test(key);
}

/**
 * Orders the successive owners of one entity. Loading the entity from its row raises the generation, and a handoff
 * raises the hop.
 */
export interface OwnershipVersion {
  readonly generation: number;
  readonly hop: number;
}

/**
 * How much a region raises the generation of a row that it loads. An earlier owner may have loaded the same row, used
 * the new generation and died before committing it. So each case here raises the generation further than the cases
 * above it, and no generation is used twice.
 */
export const RAISE = {
  /** The row arrived while this worker held the region. */
  adopted: 1,
  /** The row is in the first listing after a claim, so the previous owner may have loaded it too. */
  listedFirst: 2,
  claimed: 3,
} as const;

export function compareVersions(a: OwnershipVersion, b: OwnershipVersion): number {
  return a.generation - b.generation || a.hop - b.hop;
}
