import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import type { Row } from "../ports/store.ts";
import { removeRow } from "../ports/store.ts";
import { ONCE } from "../ports/store-client.ts";
import type { AlarmRecord } from "../protocol/rows/alarms.ts";
import { alarmsDueBy } from "../protocol/rows/alarms.ts";
import { isUnmigrated } from "../protocol/rows/revisions.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";

const ALARMS_AT_ONCE = 256;

/**
 * Wakes the shards whose alarms are due. It reads only those alarms, so sleeping shards cost nothing. `again` is given the
 * time to wait until the next round.
 */
export function ringAlarms(member: MemberContext, again: (waitMs: number) => void): void {
  member.store.range(alarmsDueBy(member.host.now() + TIMES.wakeAheadMs, ALARMS_AT_ONCE), (rows) => {
    const alarms = rows as Row<AlarmRecord>[];
    for (const { value } of alarms) if (value.keys === null) member.requestHolder(value.region, false);
    const forRows = alarms.filter(({ value }) => value.keys !== null);
    if (forRows.length > 0) checkRows(member, forRows);
    again(rows.length === ALARMS_AT_ONCE ? 0 : TIMES.pollMs);
  });
}

/** Wakes the shards that have yet to take their rows, and deletes the alarms of the others. */
function checkRows(member: MemberContext, alarms: readonly Row<AlarmRecord>[]): void {
  const take = (rows: (Row | undefined)[]): void => {
    // No shard takes a row that does not fit the game. Its migration will set another alarm.
    const indexKeys = new Map(rows.filter((row) => !isUnmigrated(row)).map((row) => [row?.key, row?.indexKey]));
    const settled = alarms.filter(({ value: { region, keys } }) => {
      const untaken = [indexKeyOf.arrivals(region), indexKeyOf.outbox(region)];
      if (!keys!.some((key) => untaken.includes(indexKeys.get(key) ?? ""))) return true;
      const holder = member.membership.holders.get(region);
      if (holder) member.packets.post(holder.worker, { kind: "fetch", region });
      member.need(region, false);
      return false;
    });
    if (settled.length > 0) member.store.commit(settled.map(removeRow), undefined, ONCE);
  };
  member.store.read([...new Set(alarms.flatMap(({ value }) => value.keys!))], take, ONCE);
}
