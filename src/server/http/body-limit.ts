import type { MiddlewareHandler } from "hono";
import { bodyLimit as limitOf } from "hono/body-limit";

/** Hono's middleware copies a chunked request with `new Request`, which throws for the Node adapter's imitation of that class. */
export function bodyLimit(options: Parameters<typeof limitOf>[0]): MiddlewareHandler {
  const limit = limitOf(options);
  return (c, next) => {
    const { url, method, headers, body } = c.req.raw;
    if (body) c.req.raw = new Request(url, { method, headers, body, duplex: "half" } as RequestInit);
    return limit(c, next);
  };
}
