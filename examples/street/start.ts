// Runs both worlds: npm run street. Each has its own port and store, and could as well be on another machine.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type RunningWorld, serve } from "marchland/server";
import type { Link } from "./link.ts";
import { roomWorld } from "./room.ts";
import { streetWorld } from "./street.ts";

const { PORT = "4000", STREET_PORT = `${Number(PORT) + 1}`, MARCHLAND_DATA = ".marchland/street" } = process.env;
const base = fileURLToPath(new URL(".", import.meta.url));
const link: Link = {
  roomUrl: `http://127.0.0.1:${PORT}/`,
  streetUrl: `http://127.0.0.1:${STREET_PORT}/`,
  windowKey: randomUUID(),
  doorKey: randomUUID(),
};

const stopAsked = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
const running: RunningWorld[] = [];
try {
  for (const [name, world, port] of [
    ["street", streetWorld(link), STREET_PORT],
    ["room", roomWorld(link), PORT],
  ] as const) {
    running.push(await serve(world, { base, port: Number(port), data: join(MARCHLAND_DATA, name), logLevel: "warn" }));
  }
  console.log(`The room:   ${link.roomUrl}\nThe street: ${link.streetUrl}`);
  await Promise.race([stopAsked, ...running.map(({ closed }) => closed)]);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
for (const world of running.toReversed()) await world.close();
