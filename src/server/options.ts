import type { Server } from "node:http";
import type { AddressSettings } from "../adapters/transport/addresses.ts";
import { InputError, quote } from "../base/errors.ts";
import { checkKeys, checkRange } from "../base/options.ts";
import { isWorldUrl } from "../base/urls.ts";
import { checkAdminToken } from "./http/access.ts";
import { checkUdpSettings, type UdpSettings } from "./http/udp.ts";
import type { LoadOptions } from "./load/load.ts";

export const ROLES = ["all", "gateway", "worker"] as const;
export const LOG_LEVELS = ["info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface ServeOptions extends LoadOptions, UdpSettings, AddressSettings {
  /** An HTTP server to share. Without it, the world opens a port. */
  readonly server?: Server;
  /** The world answers every request under this path: "/" unless given. */
  readonly path?: string;
  /** 127.0.0.1 unless given. */
  readonly host?: string;
  /** 4000 unless given, and 0 for any that is free. */
  readonly port?: number;
  /** The folder of the embedded store: .marchland/world unless given. */
  readonly data?: string;
  /** A postgres:// URL, in place of `data`. */
  readonly store?: string;
  /** A nats:// URL, or several with commas, to work with other processes. They need a `store` to share. */
  readonly bus?: string;
  /** What this process does in a cluster: "all" unless given. */
  readonly role?: (typeof ROLES)[number];
  /** The URL at which clients reach this very gateway. Gateways that have one send clients to each other. */
  readonly publicUrl?: string;
  /** The most connections that this gateway takes: 10,000 unless given. */
  readonly maxClients?: number;
  /** The sites whose pages may connect, such as "https://game.example.com", besides the viewer. Any, unless given. */
  readonly origins?: readonly string[];
  /** Opens the inspector, and `/metrics`. Without one, nobody has admin access. */
  readonly adminToken?: string;
  /** How long a stop waits for the store to take what is unsaved: 25 unless given. */
  readonly graceSeconds?: number;
  /** The least that is logged to standard error: "info" unless given. */
  readonly logLevel?: LogLevel;
}

export function isFolder(store: string): boolean {
  return !store.includes("://");
}

/** Refuses whatever would put the data somewhere else than was meant. No message quotes a value, which may hold a password. */
export function checkStoreOptions({ data, store }: Pick<ServeOptions, "data" | "store">): void {
  checkFilled(data, "the data folder");
  checkFilled(store, "the store");
  if (data && store) throw new InputError("give either a data folder or a store, not both");
  if (store && !/^[a-z][a-z\d+.-]+:\/\//i.test(store)) {
    throw new InputError(
      "the store must be a URL such as postgres://user:password@host:port/database. Give a folder as the data folder",
    );
  }
  if (data && (!isFolder(data) || /(^|[\s;])(host|dbname|password)\s*=/i.test(data))) {
    throw new InputError("the data folder must be a path. Give a database as the store, in a postgres:// URL");
  }
}

/** An empty text is most likely a variable that was never set, and the default is then not what was meant. */
function checkFilled(value: unknown, what: string): void {
  if (value === undefined || (typeof value === "string" && value.trim())) return;
  throw new InputError(`${what} must be a text that is not empty, or be left out`);
}

export function checkServeOptions(options: ServeOptions): void {
  const known = [
    "server",
    "path",
    "host",
    "port",
    "data",
    "store",
    "bus",
    "role",
    "logLevel",
    "adminToken",
    "maxPerAddress",
    "addressHeader",
    "base",
    "unit",
    "graceSeconds",
  ];
  checkKeys(options, [...known, "origins", "publicUrl", "maxClients", "udp", "udpAddress", "stun"], "serve's options");
  checkUdpSettings(options);
  checkAdminToken(options.adminToken);
  const { port = 0, store, bus, role = "all", logLevel = "info" } = options;
  checkRange(port, 0, 65_535, "the port");
  checkRange(options.graceSeconds ?? 1, 1, 1e6, "the grace time in seconds");
  const { publicUrl, maxClients = 1 } = options;
  checkRange(maxClients, 1, 1e6, "the most clients");
  const { maxPerAddress = 1, addressHeader } = options;
  checkRange(maxPerAddress, 1, 1e6, "the most clients from one address");
  if (
    addressHeader !== undefined &&
    !(typeof addressHeader === "string" && /^(?!forwarded$)[\w-]+$/i.test(addressHeader))
  ) {
    throw new InputError(
      `the address header must be one that holds plain addresses, such as "X-Forwarded-For", not ${quote(addressHeader)}`,
    );
  }
  // It travels as the reason of a WebSocket's close.
  if (
    publicUrl !== undefined &&
    !(isWorldUrl(publicUrl) && URL.canParse(publicUrl) && /^[!-~]{1,120}$/.test(publicUrl))
  ) {
    throw new InputError(`the public URL must be an http(s):// URL of at most 120 characters, not ${quote(publicUrl)}`);
  }
  for (const origin of options.origins ?? []) {
    if (URL.canParse(origin) && new URL(origin).origin === origin) continue;
    throw new InputError(`an origin must be like "https://game.example.com", with no path, not ${quote(origin)}`);
  }
  checkChoice(role, ROLES, "the role");
  checkChoice(logLevel, LOG_LEVELS, "the log level");
  checkStoreOptions(options);
  checkFilled(bus, "the bus");
  // Node takes an empty host for every address of the machine.
  checkFilled(options.host, "the host");
  if (role !== "all" && !bus)
    throw new InputError(`the role ${quote(role)} needs a bus (nats://…) to reach the others`);
  if (bus && isFolder(store ?? "")) throw new InputError("processes on a bus need a store (postgres://…) to share");
}

function checkChoice(value: string, choices: readonly string[], what: string): void {
  if (!choices.includes(value)) throw new InputError(`${what} must be ${choices.join(" or ")}, not ${quote(value)}`);
}
