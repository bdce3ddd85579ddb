import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import { entranceIn, isWorldUrl } from "../../base/urls.ts";
import type { Portal } from "../map.ts";

export const PORTAL_RADIUS = 32;

const KEYS = ["name", "x", "y", "z", "heading", "to", "key", "radius", "opening", "bothWays", "door", "guard"];

export function checkWorldUrl(url: string): void {
  try {
    entranceIn(url);
  } catch {
    throw new InputError(`${quote(url)} is not a URL`);
  }
}

export function checkPortalRadius(radius: number | undefined): number {
  return checkRange(radius ?? PORTAL_RADIUS, 0, LIMITS.portalRadiusMetres, "the radius");
}

/** Validates a portal, except for its destination, which depends on other spaces. */
export function checkPortal(given: Omit<Portal, "z" | "heading"> & Partial<Portal>): Portal {
  checkKeys(given, KEYS, "a portal");
  const { name, to, key, opening, bothWays, door } = given;
  if (typeof name !== "string") throw new InputError(`a portal needs a name, not ${quote(name)}`);
  if (typeof to !== "string" || !(isWorldUrl(to) || to.includes("#"))) {
    throw new InputError(`it must lead to "space#marker" or to a world's URL, not to ${quote(to)}`);
  }
  if (isWorldUrl(to)) {
    checkWorldUrl(to);
    if (!key) throw new InputError("a portal to another world needs the key that its owner has issued");
    if (bothWays) throw new InputError("it cannot be bothWays: the other world needs a portal of its own");
  }
  if (opening !== undefined) checkRange(opening, 0.01, 2 * LIMITS.portalRadiusMetres, "the opening");
  else if (door) throw new InputError("a portal with a door needs an opening");
  const { x, y, z = 0, heading = 0 } = given;
  for (const [what, value] of Object.entries({ x, y, z, heading })) {
    checkRange(value, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, what);
  }
  return { ...given, z, heading, radius: checkPortalRadius(given.radius) };
}
