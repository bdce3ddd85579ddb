declare const entityType: unique symbol;

/** Names one entity for ever. At run time it is a string; the type says what kind of entity it names. */
export type Id<Type extends string = string> = string & { readonly [entityType]: Type };

/** Makes ids that are never reused, because the store gives each member's number out once. */
export function idMint(member: number): (prefix: string) => Id {
  let count = 0;
  return (prefix) => `${prefix}.${member.toString(36)}.${(count++).toString(36)}` as Id;
}

/** An id begins with its entity's type, so that a message can be checked before its target is found. */
export function typeOfId(id: string): string {
  return id.slice(0, Math.max(0, id.indexOf(".")));
}

export function isId(value: unknown): value is Id {
  return typeof value === "string" && /^\w{1,32}\.[0-9a-z]{1,11}\.[0-9a-z]{1,11}$/.test(value);
}

/** Orders the owners of one entity. Loading it from its row raises the generation, and a handoff the hop. */
export interface Stamp {
  readonly generation: number;
  readonly hop: number;
}

/**
 * How far a region raises the generation of a row that it loads. An earlier owner may have loaded the same row, used
 * the new generation and died before committing it, so each of these outranks those above it.
 */
export const RAISE = {
  /** The row came while this worker held the region. */
  adopted: 1,
  /** It is in the first listing after a claim, so it may have come in time for the last owner too. */
  listedFirst: 2,
  claimed: 3,
} as const;

export function compareStamps(a: Stamp, b: Stamp): number {
  return a.generation - b.generation || a.hop - b.hop;
}
