import type { Hono } from "hono";
import { inspectorRoutes } from "../admin/inspector.ts";
import type { Regions } from "../admin/registry.ts";
import type { Workshop } from "../admin/workshop.ts";
import type { Services } from "../host.ts";
import type { Loaded } from "../load/load.ts";
import type { ServeOptions } from "../options.ts";
import { gridRoutes } from "./grid-routes.ts";
import { MapGate } from "./map-gate.ts";
import { viewerRoutes } from "./viewer.ts";

/** What a process with a gateway serves besides WebSockets: the viewer, the scenes, the grid and the inspector. */
export function gatewayRoutes(
  { rules, sounds }: Loaded,
  options: ServeOptions & { readonly workshop?: Workshop },
  { store, bus, log, metrics }: Services,
  regions: Regions,
): Hono {
  const maps = new Map([...rules.atlas.spaces].map(([name, { map }]) => [name, map]));
  const dropped = (): void => void metrics.counts.requests_dropped++;
  const gate = new MapGate(rules, store, options.adminToken);
  return viewerRoutes(maps, sounds, { rules, gate, workshop: options.workshop })
    .use("/grid", gate.space)
    .route("/", gridRoutes(regions, rules.atlas.first.name, dropped))
    .route("/", inspectorRoutes({ ...options, rules, store, bus, log, regions }));
}
