import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import { type Row, removeRow } from "../ports/store.ts";
import { type AlarmRecord, alarmsDueBy } from "../protocol/rows/alarms.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";

const ALARMS_AT_ONCE = 256;

/**
 * Wakes the regions whose alarms are due. It reads only those alarms, so sleeping regions cost nothing. One worker does
 * it, but two would do no harm.
 */
export class Alarms {
  readonly #member: MemberContext;
  /** Infinity while it waits for the store. */
  #dueMs = 0;

  constructor(member: MemberContext) {
    this.#member = member;
  }

  pump(steadyMs: number): void {
    if (steadyMs < this.#dueMs) return;
    const { host } = this.#member;
    this.#dueMs = Infinity;
    host.range(alarmsDueBy(host.now() + TIMES.wakeAheadMs, ALARMS_AT_ONCE), (rows) => {
      this.#dueMs = host.steady() + (rows?.length === ALARMS_AT_ONCE ? TIMES.retryMs : TIMES.pollMs);
      const alarms = (rows ?? []) as Row<AlarmRecord>[];
      for (const { value } of alarms) if (value.keys === null) this.#member.summon(value.region, false);
      const deliveries = alarms.filter(({ value }) => value.keys !== null);
      if (deliveries.length > 0) this.#check(deliveries);
    });
  }

  /** Wakes the regions that have yet to take their rows, and deletes the alarms of the others. */
  #check(alarms: readonly Row<AlarmRecord>[]): void {
    const member = this.#member;
    member.host.read([...new Set(alarms.flatMap(({ value }) => value.keys!))], (rows) => {
      if (!rows) return;
      const indexKeys = new Map(rows.map((row) => [row?.key, row?.indexKey]));
      const settled = alarms.filter(({ value: { region, keys } }) => {
        const untaken = [indexKeyOf.arrivals(region), indexKeyOf.post(region)];
        if (!keys!.some((key) => untaken.includes(indexKeys.get(key) ?? ""))) return true;
        const holder = member.membership.holders.get(region);
        if (holder) member.packets.post(holder.worker, { kind: "fetch", region });
        member.need(region, false);
        return false;
      });
      if (settled.length > 0) member.host.commit(settled.map(removeRow), () => {});
    });
  }
}
