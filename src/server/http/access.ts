import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import ipaddr from "ipaddr.js";

const PROXY_HEADER =
  /^(via|forwarded(-.*)?|x-forwarded(-.*)?|x-original-.*|x-envoy-.*|.*-(real|client|connecting)-ip)$/;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function isSameSecret(given: string, wanted: string): boolean {
  return timingSafeEqual(digest(given), digest(wanted));
}

export function bearerOf({ req }: Context): string | undefined {
  return /^Bearer +(\S+)$/i.exec(req.header("Authorization") ?? "")?.[1];
}

export function isAdmin(c: Context, token: string | undefined): boolean {
  return Boolean(token) && !isForeign(c) && isSameSecret(bearerOf(c) ?? "", token!);
}

/** A browser says so when a page of another origin makes the request. */
function isForeign({ req }: Context): boolean {
  return !["same-origin", "none"].includes(req.header("Sec-Fetch-Site") ?? "none");
}

function isLoopbackAddress(text: string): boolean {
  const isAddress = ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
  return isAddress && ipaddr.process(text).range() === "loopback";
}

/** Any other name that resolves to this machine may belong to another site, which has used DNS rebinding. */
function isLoopbackHost(header: string): boolean {
  const host = header.replace(/:\d+$/, "");
  return host.toLowerCase() === "localhost" || isLoopbackAddress(host.replace(/^\[(.*)\]$/, "$1"));
}

/** Whether the request comes directly from a program on this machine, and not through a proxy or from a web page. */
function isLocal({ req, env }: Context<{ Bindings: HttpBindings }>): boolean {
  const { socket, headers, httpVersion } = env.incoming;
  // nginx adds no header of its own. It speaks HTTP/1.0, unless it has been set up for WebSockets.
  const isNginx = httpVersion === "1.0" || headers.connection?.toLowerCase() === "upgrade";
  return (
    !isNginx &&
    isLoopbackAddress(socket.remoteAddress ?? "") &&
    isLoopbackHost(req.header("Host") ?? "") &&
    !Object.keys(headers).some((name) => name === "origin" || PROXY_HEADER.test(name))
  );
}

/**
 * Admits requests that carry the admin token. With `orLocal`, and if no token is set, it also admits programs on this
 * machine. A proxy can look just like such a program, so a token that is set is always required. The token is accepted
 * only in a header, which another site's page cannot send, since these routes never grant CORS.
 */
export function adminOnly(token: string | undefined, { orLocal = false } = {}): MiddlewareHandler {
  return async (c, next) => {
    c.header("Cache-Control", "no-store");
    c.header("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
    c.header("Cross-Origin-Resource-Policy", "same-origin");
    c.header("X-Content-Type-Options", "nosniff");
    if (isForeign(c)) return c.json({ error: "another site's page may not ask for this" }, 403);
    if (isAdmin(c, token) || (orLocal && !token && isLocal(c))) return next();
    if (!token) return c.json({ error: "this server has no admin token; start it with --admin-token" }, 403);
    const error = bearerOf(c) ? "that is not the admin token" : "this needs the admin token";
    return c.json({ error }, 401, { "WWW-Authenticate": "Bearer" });
  };
}
