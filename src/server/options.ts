import type { Server } from "node:http";
import { z } from "zod";
import type { AddressSettings } from "../adapters/transport/addresses.ts";
import { quote } from "../base/errors.ts";
import { isWorldUrl } from "../base/urls.ts";
import { checkOptions, optionalNumber, optionalText } from "./check-options.ts";
import { UDP_OPTIONS, type UdpSettings } from "./http/udp.ts";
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
  /** The most connections that each process opens to the `store`: 8 unless given, and fewer with many forked processes. */
  readonly storeConnections?: number;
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
  /** Opens the inspector, the admin API and `/metrics`. Without one, nobody has admin access. */
  readonly adminToken?: string;
  /**
   * Names this version of the game, such as "v42". If the world is running under another name, this process takes over
   * from its processes. A name that has been replaced is refused.
   */
  readonly deployId?: string;
  /** How long a stop waits for the store to take what is unsaved: 25 unless given. */
  readonly graceSeconds?: number;
  /** The least that is logged to standard error: "info" unless given. */
  readonly logLevel?: LogLevel;
}

export function isFolder(store: string): boolean {
  return !store.includes("://");
}

/** An empty text most likely comes from a variable that was never set, and then the default is not what was meant. */
function filledText(what: string): z.ZodString {
  const message = `${what} must be a text that is not empty, or be left out`;
  return z.string(message).regex(/\S/, message);
}

/** These refuse whatever would put the data somewhere else than was meant. No message shows a value, which may hold a password. */
const storeOptions = z
  .strictObject({
    data: filledText("the data folder")
      .refine(
        (data) => isFolder(data) && !/(^|[\s;])(host|dbname|password)\s*=/i.test(data),
        "the data folder must be a path. Give a database as the store, in a postgres:// URL",
      )
      .optional(),
    store: filledText("the store")
      .regex(
        /^[a-z][a-z\d+.-]+:\/\//i,
        "the store must be a URL such as postgres://user:password@host:port/database. Give a folder as the data folder",
      )
      .optional(),
  })
  .refine(({ data, store }) => !(data && store), "give either a data folder or a store, not both");

/** It never shows the token, since a token that is nearly right is still a secret. */
const BAD_ADMIN_TOKEN = "the admin token must be 16 to 512 letters, digits or characters of . ~ + / = _ -";

const serveOptions = storeOptions
  .safeExtend({
    server: z
      .custom((server) => typeof (server as Server | null)?.listen === "function")
      .optional()
      .describe("the server must be an HTTP server"),
    path: optionalText('the path must be like "/play"', (path) => /^(\/[\w.~-]+)*\/?$/.test(path)),
    // Node takes an empty host for every address of the machine.
    host: filledText("the host").optional(),
    port: optionalNumber(0, 65_535, "the port"),
    // A scan keeps one connection to itself.
    storeConnections: z
      .int()
      .min(2)
      .max(256)
      .optional()
      .describe("the store's connections must be a whole number from 2 to 256"),
    bus: filledText("the bus").optional(),
    role: z
      .enum(ROLES)
      .optional()
      .describe(`the role must be ${ROLES.join(" or ")}`),
    logLevel: z
      .enum(LOG_LEVELS)
      .optional()
      .describe(`the log level must be ${LOG_LEVELS.join(" or ")}`),
    adminToken: z
      .string(BAD_ADMIN_TOKEN)
      .regex(/^([\w.~+/=-]{16,512})?$/, BAD_ADMIN_TOKEN)
      .optional(),
    deployId: optionalText("the deploy id must be 1 to 128 letters, digits or characters of . : + / @ _ -", (id) =>
      /^[\w.:+/@-]{1,128}$/.test(id),
    ),
    base: optionalText("the base must be the path of a folder"),
    unit: z.number().optional().describe("the unit must be a number of metres"),
    graceSeconds: optionalNumber(1, 1e6, "the grace time in seconds"),
    maxClients: optionalNumber(1, 1e6, "the most clients"),
    maxPerAddress: optionalNumber(1, 1e6, "the most clients from one address"),
    addressHeader: optionalText(
      'the address header must be one that holds plain addresses, such as "X-Forwarded-For"',
      (name) => /^(?!forwarded$)[\w-]+$/i.test(name),
    ),
    // The public URL has to fit in the reason of a WebSocket's close frame.
    publicUrl: optionalText(
      "the public URL must be an http(s):// URL of at most 120 characters",
      (url) => isWorldUrl(url) && URL.canParse(url) && /^[!-~]{1,120}$/.test(url),
    ),
    origins: z
      .array(z.string().refine((origin) => URL.canParse(origin) && new URL(origin).origin === origin))
      .optional()
      .describe('the origins must be a list, and an origin must be like "https://game.example.com", with no path'),
    ...UDP_OPTIONS,
  })
  .superRefine(({ role = "all", bus, store = "" }, context) => {
    if (role !== "all" && !bus) context.addIssue(`the role ${quote(role)} needs a bus (nats://…) to reach the others`);
    if (bus && isFolder(store)) context.addIssue("processes on a bus need a store (postgres://…) to share");
  });

export function checkStoreOptions({ data, store }: Pick<ServeOptions, "data" | "store">): void {
  checkOptions(storeOptions, { data, store }, "the store's options");
}

export function checkServeOptions(options: ServeOptions): void {
  checkOptions(serveOptions, options, "serve's options");
}
