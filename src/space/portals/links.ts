import { quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import { isWorldUrl } from "../../base/urls.ts";
import type { Atlas } from "../atlas.ts";
import type { Portal } from "../map.ts";
import type { Space } from "../space.ts";
import { type Frame, turnedAbout } from "./geometry.ts";

/** One direction of a portal, with its far side resolved. A `bothWays` portal has two. */
export interface PortalLink extends Portal {
  readonly radius: number;
  /** Null if the far side is in another world. The name of a template means the viewer's own instance. */
  readonly far: (Frame & { readonly space: string }) | null;
}

/**
 * Returns a space's own portals, and the reverse of each `bothWays` portal that leads to it. A portal that leads
 * nowhere is skipped.
 */
export function portalLinksOf(
  atlas: Atlas,
  { template }: Space,
  warn: (message: string) => void = () => {},
): PortalLink[] {
  const portalLinks: PortalLink[] = [];
  for (const home of atlas.spaces.values()) {
    for (const portal of home.map.portals ?? []) {
      const far = isWorldUrl(portal.to) ? null : farSideOf(atlas, home, portal);
      const portalLink = { ...portal, radius: portal.radius! };
      if (typeof far === "string") {
        if (home.name === template) warn(`the portal ${quote(portal.name)} of the space ${quote(template)} ${far}`);
        continue;
      }
      if (home.name === template) portalLinks.push({ ...portalLink, far });
      if (!portal.bothWays || far?.space !== template) continue;
      const back = { ...turnedAbout(portal), space: home.name };
      portalLinks.push({ ...portalLink, ...turnedAbout(far), to: home.name, guard: undefined, far: back });
    }
  }
  return portalLinks;
}

/** Returns the far side of a portal, or a string that says why it has none. */
function farSideOf(atlas: Atlas, home: Space, { to, bothWays }: Portal): NonNullable<PortalLink["far"]> | string {
  const [name, spot] = [to.slice(0, to.indexOf("#")) || home.name, to.slice(to.indexOf("#") + 1)];
  const space = atlas.spaces.get(name);
  const marker = space?.marker(spot);
  if (!space) return `leads nowhere: the world has no space ${quote(name)}; ${choices(atlas.spaces.keys())}`;
  if (!marker) return `leads nowhere: the space ${quote(name)} has no marker ${quote(spot)}`;
  if (name !== home.name && (space.isTemplate || (bothWays && home.isTemplate))) {
    return "shows nothing, since only a portal within an instance can look into it";
  }
  const { x, y, z, heading } = marker;
  return { space: name, x, y, z, heading };
}
