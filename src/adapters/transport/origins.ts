import type { IncomingHttpHeaders } from "node:http";
import { viewerCookie } from "../../base/viewer-cookie.ts";

/**
 * Whether a WebSocket comes from a listed site's page, from a page of the world's own host, or from no page. A page can
 * choose none of these headers, and a program that is no page can leave out its origin anyway.
 */
export function isAllowedOrigin(headers: IncomingHttpHeaders, origins: readonly string[] | undefined): boolean {
  const { origin, cookie = "" } = headers;
  if (!origins || !origin || origins.includes(origin)) return true;
  if (!URL.canParse(origin)) return false;
  const page = new URL(origin);
  const hosts = [headers.host, String(headers["x-forwarded-host"] ?? "").split(",")[0]];
  // nginx's $host has no port.
  const isOwn = hosts.some((host) => host && [page.host, page.hostname].includes(host.toLowerCase()));
  return isOwn || cookie.split(/;\s*/).includes(viewerCookie(page));
}
