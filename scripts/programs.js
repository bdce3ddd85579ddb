import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

/** @type {(file: string) => boolean} */
function isRunnable(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Looks on PATH, and in /usr/sbin, where Debian puts nats-server and nginx.
 * @type {(name: string) => string | null}
 */
export function findProgram(name) {
  return [...pathFolders(), "/usr/sbin"].map((folder) => join(folder, name)).find(isRunnable) ?? null;
}

/** @type {() => string[]} */
function pathFolders() {
  return (process.env.PATH ?? "").split(delimiter).filter(Boolean);
}

/**
 * The outside programs that tests use: the paths of nats-server, nginx, Caddy, coturn and the browser, and PostgreSQL's folder.
 * @type {() => Record<"nats" | "postgres" | "nginx" | "caddy" | "coturn" | "chromium", string | null>}
 */
export function findPrograms() {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const debian = versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_POSTGRES, version, "bin"));
  /** @type {(folder: string) => boolean} */
  const hasPostgres = (folder) => ["initdb", "postgres"].every((name) => isRunnable(join(folder, name)));
  return {
    nats: findProgram("nats-server"),
    postgres: [...debian, ...pathFolders()].find(hasPostgres) ?? null,
    nginx: findProgram("nginx"),
    caddy: findProgram("caddy"),
    coturn: findProgram("turnserver"),
    chromium: process.env.CHROMIUM || (findProgram("chromium") ?? findProgram("chromium-browser")),
  };
}
