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

export function compareStamps(a: Stamp, b: Stamp): number {
  return a.generation - b.generation || a.hop - b.hop;
}
