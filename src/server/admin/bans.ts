import { TIMES } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import type { BanOptions } from "../../game/admin.ts";
import type { Row } from "../../ports/store.ts";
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
  await replaceBan(context, key, indexKeyOf.banning, { reason, untilMs, user });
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
    { ...stands, put: { indexKey: indexKeyOfBan(untilMs), version, value: { reason, untilMs } } },
  ]);
}

/** The row is not deleted yet, because an attempt to store the ban that only seemed to fail could then still land. */
export async function unban(context: AdminContext, user: string): Promise<boolean> {
  const { host } = context;
  const [key, nowMs] = [keyOfBan(host.hash, checkUser(user)), host.now()];
  const before = await replaceBan(context, key, indexKeyOfBan(nowMs), { reason: "", untilMs: 0 });
  return activeBan(before, nowMs) !== undefined;
}

/** Gives the row that it found first. */
async function replaceBan(
  context: AdminContext,
  key: string,
  indexKey: string,
  value: BanRecord,
): Promise<Row | undefined> {
  const put = { indexKey, version: context.host.secret(), value };
  const first = await context.row(key);
  for (let row = first; row?.version !== put.version; row = await context.row(key)) {
    if ((await context.commitAnyRevision([{ key, expect: row?.version ?? null, put }])).length === 0) break;
  }
  return first;
}

function indexKeyOfBan(untilMs: number | null): string {
  return indexKeyOf.ban(untilMs === null ? null : untilMs + TIMES.endedBanMs);
}
