import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Addresses } from "../../adapters/transport/addresses.ts";
import type { WebSockets } from "../../adapters/transport/websocket.ts";
import { adminOnly } from "./access.ts";
import type { RequestGate } from "./gate.ts";
import { intercept } from "./intercept.ts";
import type { Readiness } from "./readiness.ts";
import { declineUnheard, declineUpgrade } from "./upgrades.ts";

/** These are answered also while a process waits to take over. */
const PROBES = ["healthz", "readyz", "metrics"];

export type Upgrader = Pick<WebSockets, "upgrade">;

export interface HttpContext {
  readonly addresses: Addresses;
  readonly gate: RequestGate;
  healthy(): boolean;
  readiness(): Promise<Readiness>;
  metrics(): Promise<string>;
  readonly adminToken: string | undefined;
  readonly admin: Hono;
  /** Null in a process without a gateway. */
  readonly players: { readonly viewer: Hono; readonly sockets: Upgrader } | null;
}

/** A path as a prefix: empty for the root, and never with a slash at its end. */
export function prefixOf(path: string): string {
  return path.replace(/\/$/, "");
}

/** The world's URL. It is only the prefix if the server does not listen on a port. */
export function urlOf(server: Server, prefix: string): string {
  const bound = server.address();
  if (bound === null || typeof bound === "string") return prefix;
  const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
  const scheme = "setSecureContext" in server ? "https" : "http";
  return `${scheme}://${address.includes(":") ? `[${address}]` : address}:${bound.port}${prefix}`;
}

function routesOf(context: HttpContext, prefix: string): Hono {
  const routes = new Hono()
    .get(`${prefix}/healthz`, (c) => (context.healthy() ? c.text("ok\n") : c.text("not ready\n", 503)))
    .get(`${prefix}/readyz`, async (c) => {
      const readiness = await context.readiness();
      return c.json(readiness, readiness.members && readiness.store ? 200 : 503);
    })
    .get(`${prefix}/metrics`, adminOnly(context.adminToken, { orLocal: true }), async (c) =>
      c.body(await context.metrics(), 200, { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" }),
    )
    .route(`${prefix}/admin/v1`, context.admin);
  if (!context.players) return routes;
  // The page's own URLs are relative.
  if (prefix) routes.get(prefix, (c) => c.redirect(`${prefix}/${new URL(c.req.url).search}`));
  return routes.route(`${prefix}/`, context.players.viewer);
}

/**
 * Answers every request under the prefix, and leaves the other requests to the server's own listeners. It returns a
 * function that undoes this.
 */
export function mount(server: Server, prefix: string, context: HttpContext): () => void {
  const answer = getRequestListener(routesOf(context, prefix).fetch, { overrideGlobalObjects: false });
  const pathOf = ({ url = "" }: IncomingMessage): string => `${url.split("?", 1)[0]}/`;
  const isOurs = (request: IncomingMessage): boolean => pathOf(request).startsWith(`${prefix}/`);

  const stopRequests = intercept(server, "request", (request: IncomingMessage, response: ServerResponse) => {
    if (!isOurs(request)) return false;
    if (request.socket.destroyed) return true;
    const serve = (): void => {
      context.gate.track(response);
      void answer(request, response);
    };
    if (!context.addresses.admitsRequest(request))
      response.writeHead(429, { "Retry-After": "1", Connection: "close" }).end("too many requests\n");
    else if (PROBES.some((name) => pathOf(request) === `${prefix}/${name}/`)) serve();
    else context.gate.pass(request.socket, serve);
    return true;
  });
  const stopUpgrades = intercept(server, "upgrade", (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    if (request.headers.upgrade?.toLowerCase() !== "websocket") {
      if (isOurs(request)) declineUpgrade(server, request, stream, head);
      return isOurs(request);
    }
    // The app may have WebSockets of its own below the prefix.
    if (!context.players || ![`${prefix}/`, `${prefix}//`].includes(pathOf(request))) return false;
    context.gate.pass(stream, () => context.players!.sockets.upgrade(request, stream, head));
    return true;
  });

  server.on("request", notFoundIfUnheard).on("upgrade", declineUnheard);
  return () => {
    server.off("request", notFoundIfUnheard).off("upgrade", declineUnheard);
    stopUpgrades();
    stopRequests();
  };
}

/** A "request" listener for a server that has no app. Each world on a server adds it once. */
function notFoundIfUnheard(this: Server, _request: IncomingMessage, response: ServerResponse): void {
  const unheard = this.listeners("request").every((listener) => listener === notFoundIfUnheard);
  if (unheard && !response.headersSent) response.writeHead(404).end();
}
