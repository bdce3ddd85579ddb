import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { memoryBus } from "../../adapters/bus/memory.ts";
import { memoryStore } from "../../adapters/store/memory.ts";
import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type World } from "../../game/setup.ts";
import type { DevHooks } from "../../server/admin/dev-hooks.ts";
import { inspectorRoutes } from "../../server/admin/inspector.ts";
import { openRegistry } from "../../server/admin/registry.ts";
import { urlOf } from "../../server/http/http.ts";
import { MapAuthorizer } from "../../server/http/map-authorizer.ts";
import { ListeningPort, portInUse } from "../../server/http/port.ts";
import { viewerRoutes } from "../../server/http/viewer.ts";
import { type Loaded, loadRules } from "../../server/load/load.ts";
import { openLog } from "../../server/log.ts";
import type { ServeOptions } from "../../server/options.ts";

const NOT_RUNNING = "The world cannot start. The terminal and the editor say why. This page opens when it is mended.\n";

/** Leaves out the options that need a map to have a certain zone or marker. */
export function withoutMapNeeds(world: World): World {
  const spaces = Object.entries(world.setup.spaces).map(([name, options]) => [
    name,
    { ...options, spawners: undefined, entrances: undefined, portalKeys: undefined },
  ]);
  return { ...world, setup: { ...world.setup, spaces: Object.fromEntries(spaces) } };
}

/** What the editor shows when not even the maps can be read. */
export function emptyWorld(): Loaded {
  const setup = defineSetup(defineGame({ entities: { player: entity({ player: true }) } }), { spaces: { world: {} } });
  return loadRules(setup.world({ join: (_, enter) => enter("player") }));
}

/** Serves the editor for a world that cannot start. It opens no data folder, and lets no player in. */
export async function serveEditor(
  { rules, sounds }: Loaded,
  { host = "127.0.0.1", port = 4000, adminToken, logLevel }: ServeOptions,
  devHooks: DevHooks,
): Promise<{ url: string; port: number }> {
  const store = memoryStore();
  const maps = new Map([...rules.atlas.spaces].map(([name, { map }]) => [name, map]));
  const regions = openRegistry(store, rules, Date.now);
  const routes = new Hono()
    .get("/", (c) => c.text(NOT_RUNNING, 503, { Refresh: "1" }))
    .route(
      "/",
      viewerRoutes(maps, sounds, { rules, authorizer: new MapAuthorizer(rules, store, adminToken), devHooks }),
    )
    .route(
      "/",
      inspectorRoutes({ rules, store, bus: memoryBus(), log: openLog(logLevel), regions, adminToken, devHooks }),
    );
  const listening = new ListeningPort(host, port);
  listening.server.on("request", getRequestListener(routes.fetch, { overrideGlobalObjects: false }));
  if (!(await listening.tryToListen())) throw portInUse(host, port);
  return { url: urlOf(listening.server, ""), port: listening.port };
}
