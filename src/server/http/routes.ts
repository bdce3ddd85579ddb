import type { Hono } from "hono";
import type { Host } from "../../ports/host.ts";
import type { DevHooks } from "../admin/dev-hooks.ts";
import { inspectorRoutes } from "../admin/inspector.ts";
import type { Regions } from "../admin/registry.ts";
import type { Services } from "../host.ts";
import type { Loaded } from "../load/load.ts";
import type { ServeOptions } from "../options.ts";
import { gridRoutes } from "./grid-routes.ts";
import { prefixOf } from "./http.ts";
import { MapAuthorizer } from "./map-authorizer.ts";
import { pageFiles, pageFolderOf, pageWarningOf } from "./page.ts";
import { viewerRoutes } from "./viewer.ts";
import { worldRoutes } from "./world-routes.ts";

/** What a process with a gateway serves besides WebSockets: the world's routes, the page, the viewer, the scenes, the grid and the inspector. */
export function gatewayRoutes(
  { rules, sounds }: Loaded,
  options: ServeOptions & { readonly devHooks?: DevHooks },
  { store, bus, log, metrics }: Services,
  regions: Regions,
  host: Host,
): Hono {
  const maps = new Map([...rules.atlas.spaces].map(([name, { map }]) => [name, map]));
  const dropped = (): void => void metrics.counts.requests_dropped++;
  const authorizer = new MapAuthorizer(rules, store, options.adminToken);
  const routes = worldRoutes(rules.world.options.routes ?? {}, host);
  const page = pageFolderOf(rules.world, options.base);
  if (page) routes.get("/*", pageFiles(page, prefixOf(options.path ?? "/")));
  // In development, the page usually comes from a bundler's own server.
  const warning = page && !options.devHooks && pageWarningOf(page);
  if (warning) log("warn", warning);
  return routes
    .route("/", viewerRoutes(maps, sounds, { rules, authorizer, devHooks: options.devHooks }))
    .use("/grid", authorizer.space)
    .route("/", gridRoutes(regions, rules.atlas.first.name, dropped))
    .route("/", inspectorRoutes({ ...options, rules, store, bus, log, regions }));
}
