// npm run office: a Hono app that serves the page, issues tokens, and embeds the world at /world.
// With WORLD_URL, it embeds nothing, and sends the page to a world that runs elsewhere.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getMimeType } from "hono/utils/mime";
import { type RunningWorld, serve } from "marchland/server";
import { build, type Rolldown } from "vite";
import { z } from "zod";
import { NAME_LENGTH, TEAMS } from "./game.ts";
import { issueToken } from "./tokens.ts";
import world from "./world.ts";

const { PORT = "4000", WORLD_URL, MARCHLAND_DATA = ".marchland/office" } = process.env;
const base = fileURLToPath(new URL(".", import.meta.url));

const { output: page } = (await build({
  root: `${base}client`,
  logLevel: "warn",
  define: { WORLD_URL: JSON.stringify((WORLD_URL ?? "/world").replace(/\/?$/, "/")) },
  build: { write: false },
})) as Rolldown.RolldownOutput;

const Login = z.object({ name: z.string().trim().min(1).max(NAME_LENGTH), team: z.enum(TEAMS) });

const app = new Hono()
  .post("/token", bodyLimit({ maxSize: 4096 }), async (c) => {
    const { data, error } = Login.safeParse(await c.req.parseBody());
    return data ? c.text(await issueToken(data.name, data.team)) : c.text(z.prettifyError(error), 400);
  })
  .get("*", (c) => {
    const file = page.find(({ fileName }) => fileName === (c.req.path.slice(1) || "index.html"));
    if (!file) return c.notFound();
    const text = file.type === "chunk" ? file.code : String(file.source);
    return c.body(text, 200, { "Content-Type": getMimeType(file.fileName)! });
  });

const server = createServer(getRequestListener(app.fetch));
const stopAsked = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
let running: RunningWorld | undefined;
try {
  await once(server.listen(Number(PORT), "127.0.0.1"), "listening");
  if (!WORLD_URL)
    running = await serve(world, { server, path: "/world", base, data: MARCHLAND_DATA, logLevel: "warn" });
  console.log(`The office: http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await Promise.race([stopAsked, running?.closed ?? stopAsked]);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
await running?.close();
server.close().closeAllConnections();
