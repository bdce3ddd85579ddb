import type { Plain } from "../../schema/field.ts";

/** Makes an entity a wall: a box about its position, turned by its heading. */
export interface Solid<Field extends string = string> {
  /** In metres: along the entity's heading, and across it. */
  readonly size: readonly [along: number, across: number];
  /** The name of a public boolean field. The entity is solid only while that is true. Default: always. */
  readonly when?: Field;
}

/** The part of a movement, and of its options, that says what it collides with. */
export interface Blockable<Type extends string = string> {
  /** The entity types that stop it. Each must have a radius, or be `solid`. */
  readonly blockedBy?: readonly Type[];
}

export function isShut({ when }: Solid, state: Readonly<Plain>): boolean {
  return when === undefined || state[when] === true;
}
