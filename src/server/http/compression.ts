import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Context, MiddlewareHandler } from "hono";

interface Packed {
  readonly type: string;
  readonly bytes: Promise<Uint8Array<ArrayBuffer>>;
}

/**
 * Caches the compressed form of an answer that never changes, so that cheap requests cannot make the server compress it
 * again and again.
 */
export function packedOnce(keyOf: (c: Context) => string | undefined): MiddlewareHandler {
  const kept = new Map<string | undefined, Packed>();
  return async (c, next) => {
    const wanted = /\bgzip\b(?!;\s*q=0(?!\.0*[1-9]))/.test(c.req.header("Accept-Encoding") ?? "");
    if (!wanted || c.req.method !== "GET" || c.req.header("Range")) {
      await next();
      c.header("Vary", "Accept-Encoding");
      return;
    }
    const key = keyOf(c);
    if (!kept.has(key)) {
      await next();
      if (c.res.status !== 200) return;
      if (kept.has(key)) await c.res.body?.cancel();
      else {
        const bytes = c.res.arrayBuffer().then((plain) => promisify(gzip)(plain));
        kept.set(key, { type: c.res.headers.get("Content-Type")!, bytes });
        bytes.catch(() => kept.delete(key));
      }
    }
    const { type, bytes } = kept.get(key)!;
    const body = await bytes;
    c.res = new Response(body, {
      headers: { "Content-Type": type, "Content-Encoding": "gzip", Vary: "Accept-Encoding" },
    });
    c.res.headers.set("Content-Length", String(body.length));
  };
}
