import type { Id } from "../../base/ids.ts";
import type { Admin, BanOptions, SendOptions, StoredEntity } from "../../game/admin.ts";
import { idOfService } from "../../game/catalog.ts";
import type { ListOptions } from "../../game/listing.ts";
import type { Rules } from "../../game/rules.ts";
import type { Host } from "../../ports/host.ts";
import type { Row } from "../../ports/store.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { isUnmigrated, type UnmigratedRow } from "../../protocol/rows/revisions.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import { readLargeFields } from "../read-entity.ts";
import { ban, finishBan, unban } from "./bans.ts";
import { AdminContext, type AdminHost, UnavailableError } from "./context.ts";
import { eraseUser, finishErasure } from "./erasure.ts";
import { listServices } from "./list-services.ts";
import { AdminSender, storedTypeOf } from "./send.ts";
import { exportUser, findPlayer, kick } from "./users.ts";

/** Makes a process's admin object. */
export function openAdmin(rules: Rules, host: AdminHost): Pick<Host, "admin" | "finishErasure" | "finishBan"> {
  const context = new AdminContext(rules, host);
  const sender = new AdminSender(context);
  const admin: Record<keyof Admin, unknown> = {
    player: (user: string, name?: string) => findPlayer(context, user, name),
    service: (type: string, key: string) => idOfService(rules.catalog, type, key),
    send: (to: Id | null, name: string, payload?: unknown, options?: SendOptions) =>
      sender.send(to, name, payload, options),
    read: (id: Id | null) => readEntity(context, id),
    list: (type: string, options: ListOptions = {}) => listServices(context, rules, type, options),
    kick: (user: string, reason?: string) => kick(context, user, reason),
    ban: (user: string, reason?: string, options?: BanOptions) => ban(context, user, reason, options),
    unban: (user: string) => unban(context, user),
    exportUser: (user: string) => exportUser(context, user),
    eraseUser: (user: string) => eraseUser(context, user),
  };
  return {
    admin: Object.freeze(admin) as Admin,
    finishErasure: (user) => finishErasure(context, user),
    finishBan: (user) => finishBan(context, user),
  };
}

async function readEntity(context: AdminContext, id: Id | null): Promise<StoredEntity | null> {
  if (id === null) return null;
  const { name } = storedTypeOf(context.rules.catalog, id);
  const row = await context.row<BaseRecord>(keyOf.entity(id));
  if (isUnmigrated(row))
    throw new UnavailableError(`${id} cannot be migrated: ${(row as Row as UnmigratedRow).reason}`);
  const record = row && (await readLargeFields(context, row.value));
  return record ? { id, type: name, state: record.state } : null;
}
