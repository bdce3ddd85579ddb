import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import { cors } from "hono/cors";
import { getMimeType } from "hono/utils/mime";
import type { Rules } from "../../game/rules.ts";
import { SIGNATURE_HEADER } from "../../protocol/wire/signed-urls.ts";
import type { SpaceMap } from "../../space/map.ts";
import { portalLinksOf } from "../../space/portals/links.ts";
import { sceneOf } from "../../space/scene.ts";
import { isPublicSpace } from "../../space/zones/map-access.ts";
import type { DevHooks } from "../admin/dev-hooks.ts";
import { soundUrlOf } from "../load/sounds.ts";
import { packedOnce } from "./compression.ts";
import type { MapAuthorizer } from "./map-authorizer.ts";
import { guardOf, policyOf } from "./viewer-policy.ts";

/** Both src/server/http and dist/server/http are three folders below the package. */
const BUILT_VIEWER = fileURLToPath(new URL("../../../dist/viewer/", import.meta.url));

const AUDIO = Object.fromEntries(
  ["mp3", "ogg", "oga", "opus", "wav", "m4a", "aac", "flac"].map((kind) => [kind, "audio"]),
);

/** The viewer of another world reads these routes once its player has come through a door. They take no cookies. */
const SHARED_ROUTES = ["/scene", "/policy", "/grid", "/pictures/*", "/sounds/*"];

function headers(guard: MiddlewareHandler, cacheControl: string): MiddlewareHandler {
  return every(guard, async (c, next) => {
    await next();
    if (c.res.ok) c.header("Cache-Control", cacheControl);
  });
}

interface Published {
  readonly json: Uint8Array<ArrayBuffer>;
  readonly pictures: readonly string[];
}

interface Running {
  readonly rules: Rules;
  readonly authorizer: MapAuthorizer;
  readonly devHooks?: DevHooks;
}

/**
 * The viewer's page and what it draws, for maps keyed by their space's name. The page's URLs are relative, so it is
 * either at the world's URL with a slash at its end, or at `viewer` with none.
 */
export function viewerRoutes(
  maps: ReadonlyMap<string, SpaceMap>,
  sounds: ReadonlyMap<string, string> = new Map(),
  { rules, authorizer, devHooks }: Partial<Running> = {},
): Hono {
  const publicMaps = [...maps].flatMap(([space, map]) => (!rules || isPublicSpace(rules, space) ? map : []));
  const policy = policyOf(maps.values(), rules?.world.setup.avatarHosts ?? [], publicMaps);
  const published = new WeakMap<SpaceMap, Published>();

  function publish(space: string | undefined): Published | undefined {
    const map = space === undefined ? undefined : (rules?.atlas.spaces.get(space)?.map ?? maps.get(space));
    if (space === undefined || !map) return undefined;
    if (!published.has(map)) {
      const art = map.art();
      // The far end of a portal that goes both ways is not in its own space's map.
      const portals = rules ? portalLinksOf(rules.atlas, rules.atlas.declared(space)) : (map.portals ?? []);
      const scene = sceneOf(space, map, portals, art);
      published.set(map, { json: new TextEncoder().encode(JSON.stringify(scene)), pictures: art.images });
    }
    return published.get(map);
  }

  const guard = guardOf(policy);
  const fresh = headers(guard, "no-cache");
  // The bundler puts a hash of the contents in each asset's name.
  const forever = headers(guard, "public, max-age=31536000, immutable");

  const routes = new Hono();
  const sharing = cors({ allowMethods: ["GET"], exposeHeaders: [SIGNATURE_HEADER], maxAge: 3600 });
  for (const path of SHARED_ROUTES) routes.use(path, sharing);
  if (authorizer)
    routes
      .use("/scene", authorizer.scene)
      .use("/pictures/*", authorizer.space)
      .use("/sounds/:index/:name", authorizer.sound);
  // A space's name goes in the query, since in a path a name such as ".." would not survive.
  return routes
    .on("GET", ["/", "/viewer"], fresh, serveStatic({ path: join(BUILT_VIEWER, "index.html") }))
    .get("/viewer/", (c) => c.redirect(`../viewer${new URL(c.req.url).search}`))
    .get(
      "/assets/:file{[\\w-]+\\.\\w+}",
      forever,
      packedOnce((c) => c.req.param("file")),
      (c, next) => serveStatic({ path: join(BUILT_VIEWER, "assets", c.req.param("file")) })(c, next),
    )
    .get("/policy", fresh, (c) => c.json({ ...policy, revision: devHooks?.revision() }))
    .get(
      "/scene",
      fresh,
      packedOnce((c) => `${devHooks?.revision()} ${c.req.query("space")}`),
      (c) => {
        const json = publish(c.req.query("space"))?.json;
        return json ? c.body(json, 200, { "Content-Type": "application/json" }) : c.notFound();
      },
    )
    .get("/sounds/:index{\\d+}/:name", fresh, async (c, next) => {
      const path = sounds.get(soundUrlOf(c.req.param("index"), c.req.param("name")));
      return path && getMimeType(path, AUDIO) ? serveStatic({ path })(c, next) : c.notFound();
    })
    .get("/pictures/:index{\\d+}", fresh, async (c, next) => {
      const path = publish(c.req.query("space"))?.pictures[Number(c.req.param("index"))];
      // A map can name any file on the machine as its picture, and maps come from strangers.
      return path && getMimeType(path)?.startsWith("image/") ? serveStatic({ path })(c, next) : c.notFound();
    });
}
