import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { InputError, messageOf, quote } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, choices } from "../../base/options.ts";
import type { Admin } from "../../game/admin.ts";
import type { Catalog } from "../../game/catalog.ts";
import { NotFoundError, UnavailableError } from "../admin/context.ts";
import { fromJson, toJson } from "../admin/json.ts";
import { storedTypeOf } from "../admin/send.ts";
import type { Log } from "../log.ts";
import { adminOnly } from "./access.ts";
import { bodyLimit } from "./body-limit.ts";

/** The admin object checks every value, so this module passes each on as if it had the right type. */
type Body = Readonly<Record<string, never>>;

interface Operation {
  /** The keys that the body may have. */
  readonly keys: readonly string[];
  run(body: Body): Promise<object>;
}

function operationsOf(admin: Admin, catalog: Catalog): Record<string, Operation> {
  /** A target is an id, `{ user, name? }` or `{ type, key }`. */
  const resolve = async (target: unknown): Promise<Id | null> => {
    if (typeof target === "string") return target as Id;
    const isUser = typeof target === "object" && target !== null && "user" in target;
    checkKeys(target, isUser ? ["user", "name"] : ["type", "key"], "a target that is no id");
    const { user, name, type, key } = target as Body;
    return isUser ? admin.player(user!, name) : admin.service(type!, key!);
  };
  const send = async ({ target, message, payload, ...options }: Body): Promise<object> => {
    const id = await resolve(target);
    if (id === null) {
      const { user, name } = target! as Body;
      throw new NotFoundError(`the user ${quote(user)} has no character${name === undefined ? "" : ` ${quote(name)}`}`);
    }
    const descriptor = storedTypeOf(catalog, id).durable.get(message!)?.codec.descriptor;
    return { sent: await admin.send(id, message!, fromJson(descriptor, payload) as never, options) };
  };
  return {
    player: { keys: ["user", "name"], run: async ({ user, name }) => ({ id: await admin.player(user!, name) }) },
    service: { keys: ["type", "key"], run: async ({ type, key }) => ({ id: admin.service(type!, key!) }) },
    send: { keys: ["target", "message", "payload", "once"], run: send },
    read: { keys: ["target"], run: async ({ target }) => ({ entity: await admin.read(await resolve(target)) }) },
    list: {
      keys: ["type", "by", "descending", "limit", "from", "to", "prefix", "after"],
      run: async ({ type, ...options }) => ({ services: await admin.list(type!, options) }),
    },
    kick: { keys: ["user", "reason"], run: ({ user, reason }) => admin.kick(user!, reason).then(() => ({})) },
    ban: {
      keys: ["user", "reason", "seconds"],
      run: ({ user, reason, ...options }) => admin.ban(user!, reason, options).then(() => ({})),
    },
    unban: { keys: ["user"], run: async ({ user }) => ({ lifted: await admin.unban(user!) }) },
    "export-user": { keys: ["user"], run: ({ user }) => admin.exportUser(user!) },
    "erase-user": { keys: ["user"], run: ({ user }) => admin.eraseUser(user!) },
  };
}

/** The admin object over HTTP. Ids and keys travel in the body, where no proxy decodes, tidies or logs them. */
export function adminRoutes(
  admin: Admin,
  catalog: Catalog,
  reload: () => Promise<object>,
  token: string | undefined,
  log: Log,
): Hono {
  const operations: Record<string, Operation> = { ...operationsOf(admin, catalog), reload: { keys: [], run: reload } };
  const tooLarge = `the body can have at most ${LIMITS.adminRequestBytes} bytes`;
  return new Hono()
    .use(adminOnly(token))
    .use(bodyLimit({ maxSize: LIMITS.adminRequestBytes, onError: (c) => c.json({ error: tooLarge }, 413) }))
    .onError((error, c) => {
      if (error instanceof InputError)
        return c.json({ error: error.message }, error instanceof NotFoundError ? 404 : 400);
      if (error instanceof UnavailableError) return c.json({ error: error.message }, 503, { "Retry-After": "1" });
      log("error", `the admin API failed: ${messageOf(error)}`);
      return c.json({ error: "the server could not answer; its log says why" }, 500);
    })
    .all("/:operation", async (c) => {
      const name = c.req.param("operation");
      if (!Object.hasOwn(operations, name)) {
        throw new InputError(`the admin API has no ${quote(name)}; ${choices(Object.keys(operations))}`);
      }
      if (c.req.method !== "POST") return c.json({ error: "the method must be POST" }, 405, { Allow: "POST" });
      const { keys, run } = operations[name]!;
      const body = await c.req.json().catch(() => {
        throw new InputError("the body must be JSON");
      });
      checkKeys(body, keys, `the body of ${name}`);
      // An erasure or a reload may take longer than a connection is otherwise allowed to be silent.
      const { socket } = (c.env as HttpBindings).incoming;
      const { timeout = 0 } = socket;
      socket.setTimeout(0);
      const answer = await run(body).finally(() => socket.setTimeout(timeout));
      return c.body(toJson(answer), 200, { "Content-Type": "application/json" });
    });
}
