import { InputError, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys, checkRange, choices } from "../base/options.ts";
import type { Catalog, EntityType } from "./catalog.ts";

/** Checks every type's `solid` and `blockedBy`. */
export function checkSolids({ types }: Catalog): void {
  const blockers = types.filter(({ solid, radius, movement }) => solid || (radius > 0 && !movement?.shot));
  const names = blockers.map(({ name }) => name);
  for (const type of types) {
    const { name, blockedBy } = type;
    if (type.solid !== null) checkSolid(type);
    if (!Array.isArray(blockedBy)) throw new InputError(`blockedBy of ${name} must be a list, not ${quote(blockedBy)}`);
    for (const other of blockedBy.filter((each) => !names.includes(each))) {
      const fault = "which is not among the game's entities that are solid, or have a radius and are no projectiles";
      throw new InputError(`blockedBy of ${name} names ${quote(other)}, ${fault}; ${choices(names)}`);
    }
  }
}

function checkSolid({ name, solid, movement, radius, fields, publicCount }: EntityType): void {
  checkKeys(solid, ["size", "when"], `${name}.solid`);
  const { size, when } = solid!;
  if (!Array.isArray(size) || size.length !== 2) {
    throw new InputError(`the size of ${name}.solid must be two numbers, such as [1, 5], not ${quote(size)}`);
  }
  for (const side of size) checkRange(side, 0.01, LIMITS.solidMetres, `each side of ${name}.solid`);
  if (movement?.shot) throw new InputError(`${name} is a projectile, so it cannot be solid`);
  if (!movement && radius > 0) throw new InputError(`${name} is solid, so it has a size and no radius`);
  const flags = fields
    .slice(0, publicCount)
    .flatMap((field) => (field.codec.descriptor.kind === "bool" ? field.name : []));
  if (when === undefined || flags.includes(when)) return;
  throw new InputError(
    `${name}.solid.when names ${quote(when)}, which is no public boolean of ${name}; ${choices(flags)}`,
  );
}

/** How far from its position an entity of this type can touch anything. */
export function extentOf({ solid, radius }: EntityType): number {
  return solid ? Math.hypot(solid.size[0], solid.size[1]) / 2 : radius;
}

export function hasSolids({ types }: Catalog): boolean {
  return types.some(({ solid, blockedBy }) => solid !== null || blockedBy.length > 0);
}
