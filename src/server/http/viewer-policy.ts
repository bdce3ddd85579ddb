import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { isWorldUrl, pageUrl } from "../../base/urls.ts";
import type { SpaceMap } from "../../space/map.ts";
import type { Policy } from "../../space/scene.ts";

/** A URL's host may have characters that mean something in a policy, such as `*` and `;`, and maps come from strangers. */
const PLAIN_ORIGIN = /^https?:\/\/[a-z0-9.-]+(:\d+)?$/;

function linkedOrigins(maps: Iterable<SpaceMap>): string[] {
  const origins = [...maps]
    .flatMap(({ doors, sphericalDoors = [], portals = [] }) => [
      ...doors,
      ...sphericalDoors,
      ...portals.filter(({ door }) => door),
    ])
    .filter(({ to }) => isWorldUrl(to))
    .map(({ to }) => new URL(pageUrl(to)).origin);
  return [...new Set(origins)].filter((origin) => PLAIN_ORIGIN.test(origin));
}

/** Anybody can read the policy, so it names only the worlds that the doors of `publicMaps` lead to. */
export function policyOf(
  maps: Iterable<SpaceMap>,
  avatarHosts: readonly string[],
  publicMaps?: readonly SpaceMap[],
): Policy {
  const all = linkedOrigins(maps);
  const worlds = publicMaps ? linkedOrigins(publicMaps) : all;
  const unlisted = all.filter((origin) => !worlds.includes(origin)).map((origin) => new URL(origin).protocol);
  return unlisted.length > 0 ? { worlds, avatarHosts, schemes: [...new Set(unlisted)] } : { worlds, avatarHosts };
}

/** Code and styles only ever come from the page's own server. */
export function guardOf({ worlds: listed, schemes = [], avatarHosts }: Policy): MiddlewareHandler {
  const worlds = [...listed, ...schemes];
  // The viewer fetches every part of a model itself, and hands each to the parser as a blob.
  const blobs = avatarHosts.length > 0 ? ["blob:"] : [];
  const sockets = worlds.map((origin) => origin.replace(/^http/, "ws"));
  return secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      scriptSrc: ["'self'"],
      styleSrc: ["'self'"],
      imgSrc: ["'self'", ...worlds, ...blobs],
      mediaSrc: ["'self'", ...worlds],
      connectSrc: ["'self'", ...worlds, ...sockets, ...avatarHosts, ...blobs],
      baseUri: ["'none'"],
      formAction: ["'none'"],
      frameAncestors: ["'self'"],
    },
    // This would bind the whole host, which is its owner's decision.
    strictTransportSecurity: false,
  });
}
