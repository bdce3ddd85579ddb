import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange, choices } from "../../base/options.ts";
import { type Catalog, typeNamed } from "../../game/catalog.ts";
import type { BoundaryOptions } from "../../game/places.ts";
import type { Vector } from "../../geometry/rotation.ts";
import { type Boundary, REACTIONS } from "./boundary.ts";

const FAR = LIMITS.coordinateMetres;
const KEYS = ["name", "center", "radius", "reaction", "warnDistance", "showDistance", "damage", "entities"];

export function checkVector(vector: unknown, what: string): Vector {
  if (!Array.isArray(vector) || vector.length !== 3) {
    throw new InputError(`${what} must be [x, y, z], not ${quote(vector)}`);
  }
  return [
    checkRange(vector[0], -FAR, FAR, what),
    checkRange(vector[1], -FAR, FAR, what),
    checkRange(vector[2], -FAR, FAR, what),
  ];
}

/** Validates a boundary, and returns a copy with every default filled in. */
export function checkBoundary(catalog: Catalog, given: BoundaryOptions & { readonly name: string }): Boundary {
  const boundary = fillBoundary(given);
  for (const type of boundary.entities ?? []) typeNamed(catalog, type);
  return boundary;
}

/** Like `checkBoundary`, but does not check the entity types, so it needs no game. */
export function fillBoundary(given: BoundaryOptions & { readonly name: string }): Boundary {
  checkKeys(given, KEYS, "a boundary");
  const { name, center = [0, 0, 0], reaction = "keep-in", damage = 0.05, entities } = given;
  if (!REACTIONS.includes(reaction))
    throw new InputError(`there is no reaction ${quote(reaction)}; ${choices(REACTIONS)}`);
  if (entities && !Array.isArray(entities)) throw new InputError(`entities must be a list, not ${quote(entities)}`);
  const radius = checkRange(given.radius, 0.001, FAR, "the radius");
  const { warnDistance = radius * (reaction === "keep-out" ? 1.25 : 0.75), showDistance = radius / 2 } = given;
  return {
    name: String(name),
    center: checkVector(center, "the center"),
    radius,
    reaction,
    warnDistance: checkRange(warnDistance, 0, 2 * FAR, "warnDistance"),
    showDistance: checkRange(showDistance, 0, 2 * FAR, "showDistance"),
    damage: checkRange(damage, 0, 1e9, "damage"),
    ...(entities && { entities: [...entities] }),
  };
}
