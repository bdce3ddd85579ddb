import { checkKeys, checkRange } from "../../base/options.ts";
import type { BanOptions } from "../../game/admin.ts";
import { removeRow } from "../../ports/store.ts";
import { activeBan, type BanRecord, keyOfBan } from "../../protocol/rows/bans.ts";
import { indexKeyOf } from "../../protocol/rows/rows.ts";
import type { AdminContext } from "./context.ts";
import { checkReason, checkUser, kickIfKnown } from "./users.ts";

/** A login's commit checks the ban's row. So a login either fails, or has landed before the kick reads the user's row. */
export async function ban(context: AdminContext, user: string, given = "", options: BanOptions = {}): Promise<void> {
  const { host } = context;
  const key = keyOfBan(host.hash, checkUser(user));
  const reason = checkReason(given) || "you are banned";
  checkKeys(options, ["seconds"], "the options of ban");
  const { seconds } = options;
  const untilMs = seconds === undefined ? null : host.now() + 1000 * checkRange(seconds, 1, 1e10, "a ban's seconds");
  const value: BanRecord = { reason, untilMs, user };
  const put = { indexKey: indexKeyOf.banning, version: host.secret(), value };
  for (let row = await context.row(key); row?.version !== put.version; row = await context.row(key)) {
    if ((await context.commitAnyRevision([{ key, expect: row?.version ?? null, put }])).length === 0) break;
  }
  await finishBan(context, user);
}

/** Ends the session of a user whose ban has been stored. A worker calls this if the process that stored the ban dies. */
export async function finishBan(context: AdminContext, user: string): Promise<void> {
  const row = await context.row<BanRecord>(keyOfBan(context.host.hash, user));
  if (row?.indexKey !== indexKeyOf.banning) return;
  const { key, version } = row;
  const { reason, untilMs } = row.value;
  const stands = { key, expect: version };
  if (activeBan(row, context.host.now())) await kickIfKnown(context, user, reason, [stands]);
  await context.commitAnyRevision([
    { ...stands, put: { indexKey: indexKeyOf.ban(untilMs), version, value: { reason, untilMs } } },
  ]);
}

export async function unban(context: AdminContext, user: string): Promise<boolean> {
  const key = keyOfBan(context.host.hash, checkUser(user));
  let row = await context.row(key);
  const wasBanned = activeBan(row, context.host.now()) !== undefined;
  while (row && (await context.commitAnyRevision([removeRow(row)])).length > 0) row = await context.row(key);
  return wasBanned;
}
