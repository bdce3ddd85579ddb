import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import { compress } from "hono/compress";
import { secureHeaders } from "hono/secure-headers";
import { getMimeType } from "hono/utils/mime";
import type { SpaceMap } from "../world/map.ts";
import { sceneOf } from "../world/scene.ts";

/** Both src/server and dist/server are two folders below the package. */
const BUILT_VIEWER = fileURLToPath(new URL("../../dist/viewer/", import.meta.url));

const AUDIO = Object.fromEntries(
  ["mp3", "ogg", "oga", "opus", "wav", "m4a", "aac", "flac"].map((kind) => [kind, "audio"]),
);

const guard = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    mediaSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'self'"],
  },
  // This would bind the whole host, which is its owner's decision.
  strictTransportSecurity: false,
});

function headers(cacheControl: string): MiddlewareHandler {
  return every(guard, compress(), async (c, next) => {
    await next();
    if (c.res.ok) c.header("Cache-Control", cacheControl);
  });
}

interface Published {
  readonly json: Uint8Array<ArrayBuffer>;
  readonly pictures: readonly string[];
}

/**
 * The viewer's page and what it draws, for maps keyed by their space's name. The page's URLs are relative, so under a
 * path prefix its own URL must end in a slash.
 */
export function viewerRoutes(
  maps: ReadonlyMap<string, SpaceMap>,
  sounds: ReadonlyMap<string, string> = new Map(),
): Hono {
  const published = new Map<string, Published>();

  function publish(space: string | undefined): Published | undefined {
    const map = space === undefined ? undefined : maps.get(space);
    if (space === undefined || !map) return undefined;
    if (!published.has(space)) {
      const art = map.art();
      const scene = sceneOf(map, art, (index) => `pictures/${index}?${new URLSearchParams({ space })}`);
      published.set(space, { json: new TextEncoder().encode(JSON.stringify(scene)), pictures: art.images });
    }
    return published.get(space);
  }

  const fresh = headers("no-cache");
  // The bundler puts a hash of the contents in each asset's name.
  const forever = headers("public, max-age=31536000, immutable");

  // A space's name goes in the query, since in a path a name such as ".." would not survive.
  return new Hono()
    .get("/", fresh, serveStatic({ path: join(BUILT_VIEWER, "index.html") }))
    .get("/assets/:file{[\\w-]+\\.\\w+}", forever, (c, next) =>
      serveStatic({ path: join(BUILT_VIEWER, "assets", c.req.param("file")) })(c, next),
    )
    .get("/scene", fresh, (c) => {
      const json = publish(c.req.query("space"))?.json;
      return json ? c.body(json, 200, { "Content-Type": "application/json" }) : c.notFound();
    })
    .get("/sounds/:index{\\d+}/:name", fresh, async (c, next) => {
      const path = sounds.get(`sounds/${c.req.param("index")}/${encodeURIComponent(c.req.param("name"))}`);
      return path && getMimeType(path, AUDIO) ? serveStatic({ path })(c, next) : c.notFound();
    })
    .get("/pictures/:index{\\d+}", fresh, async (c, next) => {
      const path = publish(c.req.query("space"))?.pictures[Number(c.req.param("index"))];
      // A map can name any file on the machine as its picture, and maps come from strangers.
      return path && getMimeType(path)?.startsWith("image/") ? serveStatic({ path })(c, next) : c.notFound();
    });
}
