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
import type { Look } from "../../protocol/cluster/inspection.ts";
import { isGateway } from "../../protocol/cluster/packet.ts";
import type { Glance, Overview } from "../../protocol/wire/inspector.ts";
import { adminOnly } from "../http/access.ts";
import { numbersIn } from "../http/grid-routes.ts";
import type { Log } from "../log.ts";
import { Charts } from "./charts.ts";
import { editorRoutes } from "./editor.ts";
import { glance, tell } from "./inspection.ts";
import type { Regions } from "./registry.ts";
import type { Workshop } from "./workshop.ts";

const BUILT_PAGE = fileURLToPath(new URL("../../../dist/inspector/", import.meta.url));
const LOOKS_AT_ONCE = 16;
const NOWHERE: Look = { kind: "look", space: "", box: { minX: 0, minY: 0, maxX: 0, maxY: 0 }, entity: null };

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
  readonly workshop?: Workshop;
}

/** A state may hold what JSON has no form for. */
function plain(_key: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Uint8Array ? [...value] : value;
}

function apiRoutes({ rules, store, bus, log, regions, adminToken, workshop }: Inspected): Hono {
  const charts = new Charts(rules, store, regions);
  let looks = 0;
  const look = async (what: Look): Promise<Glance> => {
    if (looks >= LOOKS_AT_ONCE) throw new InputError("too many are looking at once");
    looks++;
    return glance(bus, rules.digest, what).finally(() => looks--);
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
        spaces: await charts.spaces(async () => (await look(NOWHERE)).instances),
        workshop: workshop ? { problem: workshop.problem() } : null,
      };
      return c.json(overview);
    })
    .get("/chart", async (c) => c.json(await charts.chart(c.req.query("space") ?? "", c.req.query("known"))))
    .get("/look", async (c) => {
      const { space = "", box = "", entity = null } = c.req.query();
      const [minX = 0, minY = 0, maxX = 0, maxY = 0] = numbersIn(box, "minX,minY,maxX,maxY");
      if (entity !== null && !isId(entity)) throw new InputError(`${quote(entity)} is not an entity's id`);
      const found = await look({ kind: "look", space, box: { minX, minY, maxX, maxY }, entity });
      const chosen = JSON.parse(JSON.stringify(found.chosen, plain));
      return c.json({ ...found, chosen });
    })
    .on(["PUT", "DELETE"], "/drained/:worker", async (c) => {
      const [worker, aside] = [c.req.param("worker"), c.req.method === "PUT"];
      const workers = (await look(NOWHERE)).members.filter(({ address }) => !isGateway(address));
      if (!workers.some(({ address }) => address === worker))
        throw new InputError(`there is no worker ${quote(worker)}`);
      if (aside && workers.every(({ address, draining }) => address === worker || draining)) {
        throw new InputError(`no other worker could take the regions of ${worker}`);
      }
      tell(bus, rules.digest, worker, { kind: "aside", aside });
      return c.json(null);
    });
  return workshop ? routes.route("/", editorRoutes(rules, workshop)) : routes;
}

/** The page is the same for every world and holds nothing of it. All that it asks for needs the admin token. */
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
