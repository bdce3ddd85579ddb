import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { secureHeaders } from "hono/secure-headers";
import { InputError, quote } from "../../base/errors.ts";
import { isId } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { Bus } from "../../ports/bus.ts";
import type { Store } from "../../ports/store.ts";
import type { InspectionQuery } from "../../protocol/cluster/inspection.ts";
import { isGateway } from "../../protocol/cluster/packet.ts";
import type { LiveSnapshot, Overview } from "../../protocol/wire/inspector.ts";
import { RECORDS_PER_PAGE } from "../../protocol/wire/records.ts";
import { adminOnly } from "../http/access.ts";
import { numbersIn } from "../http/grid-routes.ts";
import type { Log } from "../log.ts";
import { migratedStore } from "../migrate/migrated-store.ts";
import { Charts } from "./charts.ts";
import type { DevHooks } from "./dev-hooks.ts";
import { editorRoutes } from "./editor.ts";
import { queryMembers, sendToMembers } from "./inspection.ts";
import {
  checkPlayerSearch,
  onlinePlayers,
  serviceTypes,
  storedPlayers,
  storedRecord,
  storedServices,
} from "./records.ts";
import type { Regions } from "./registry.ts";

const BUILT_PAGE = fileURLToPath(new URL("../../../dist/inspector/", import.meta.url));
const MAX_CONCURRENT_QUERIES = 16;
const EMPTY_QUERY: InspectionQuery = {
  kind: "inspect",
  space: "",
  box: { minX: 0, minY: 0, maxX: 0, maxY: 0 },
  entity: null,
};

const pageGuard = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'", "blob:"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: "DENY",
  strictTransportSecurity: false,
});

export interface Inspected {
  readonly rules: Rules;
  readonly store: Store;
  readonly bus: Bus;
  readonly log: Log;
  readonly regions: Regions;
  readonly adminToken?: string;
  readonly devHooks?: DevHooks;
}

/** Converts the parts of an entity's state that JSON cannot represent. */
function forJson(whole: object | null): object | null {
  const plain = (_key: string, value: unknown): unknown => {
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Uint8Array ? [...value] : value;
  };
  return JSON.parse(JSON.stringify(whole, plain));
}

function apiRoutes({ rules, store, bus, log, regions, adminToken, devHooks }: Inspected): Hono {
  const charts = new Charts(rules, store, regions);
  const records = migratedStore(store, rules);
  let pendingQueries = 0;
  const query = async (what: InspectionQuery): Promise<LiveSnapshot> => {
    if (pendingQueries >= MAX_CONCURRENT_QUERIES) throw new InputError("too many are looking at once");
    pendingQueries++;
    return queryMembers(bus, rules.digest, what).finally(() => pendingQueries--);
  };

  const routes = new Hono()
    .use(adminOnly(adminToken), compress())
    .onError((error, c) => {
      if (error instanceof InputError) return c.json({ error: error.message }, 400);
      log("error", `the inspector failed: ${error.message}`);
      return c.json({ error: "the server could not answer; its log says why" }, 503);
    })
    .get("/overview", async (c) => {
      const overview: Overview = {
        spaces: await charts.spaces(async () => (await query(EMPTY_QUERY)).instances),
        workshop: devHooks ? { problem: devHooks.problem() } : null,
      };
      return c.json(overview);
    })
    .get("/chart", async (c) => c.json(await charts.chart(c.req.query("space") ?? "", c.req.query("known"))))
    .get("/look", async (c) => {
      const { space = "", box = "", entity = null } = c.req.query();
      const [minX = 0, minY = 0, maxX = 0, maxY = 0] = numbersIn(box, "minX,minY,maxX,maxY");
      if (entity !== null && !isId(entity)) throw new InputError(`${quote(entity)} is not an entity's id`);
      const found = await query({ kind: "inspect", space, box: { minX, minY, maxX, maxY }, entity });
      return c.json({ ...found, chosen: forJson(found.chosen) });
    })
    .get("/players", async (c) => c.json(await storedPlayers(records, c.req.query())))
    .get("/players/online", async (c) => {
      const players = { ...checkPlayerSearch(c.req.query()), limit: RECORDS_PER_PAGE + 1 };
      return c.json(onlinePlayers((await query({ ...EMPTY_QUERY, players })).players));
    })
    .get("/services", async (c) => c.json(await storedServices(records, rules, c.req.query())))
    .get("/services/types", (c) => c.json(serviceTypes(rules.catalog)))
    .get("/record", async (c) => c.json(forJson(await storedRecord(records, c.req.query("id") ?? ""))))
    .on(["PUT", "DELETE"], "/drained/:worker", async (c) => {
      const [worker, isDraining] = [c.req.param("worker"), c.req.method === "PUT"];
      const workers = (await query(EMPTY_QUERY)).members.filter(({ address }) => !isGateway(address));
      if (!workers.some(({ address }) => address === worker))
        throw new InputError(`there is no worker ${quote(worker)}`);
      if (isDraining && workers.every(({ address, draining }) => address === worker || draining)) {
        throw new InputError(`no other worker could take the regions of ${worker}`);
      }
      sendToMembers(bus, rules.digest, worker, { kind: "drain", draining: isDraining });
      return c.json(null);
    });
  return devHooks ? routes.route("/", editorRoutes(rules, devHooks)) : routes;
}

/** The page is the same for every world and holds no data. All the data that it fetches needs the admin token. */
export function inspectorRoutes(inspected: Inspected): Hono {
  return (
    new Hono()
      // The page's own URLs are relative. A browser keeps the fragment.
      .get("/inspector", (c) => c.redirect("inspector/"))
      .get("/inspector/", pageGuard, (c, next) => {
        c.header("Cache-Control", "no-cache");
        return serveStatic({ path: join(BUILT_PAGE, "index.html") })(c, next);
      })
      .get("/inspector/assets/:file{[\\w-]+\\.\\w+}", pageGuard, compress(), (c, next) =>
        serveStatic({ path: join(BUILT_PAGE, "assets", c.req.param("file")) })(c, next),
      )
      .route("/inspector/api", apiRoutes(inspected))
  );
}
