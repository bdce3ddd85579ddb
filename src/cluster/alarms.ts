import { TIMES } from "../base/limits.ts";
import { type Row, removeRow } from "../ports/store.ts";
import { type AlarmRecord, alarmsDueBy } from "../protocol/alarms.ts";
import { shelfOf } from "../protocol/rows.ts";
import type { Node } from "./node.ts";

const ALARMS_AT_ONCE = 256;

/**
 * Wakes the regions whose alarms are due. It reads only those alarms, so sleeping regions cost nothing. One worker does
 * it, but two would do no harm.
 */
export class Alarms {
  readonly #node: Node;
  /** Infinity while it waits for the store. */
  #dueMs = 0;

  constructor(node: Node) {
    this.#node = node;
  }

  pump(steadyMs: number): void {
    if (steadyMs < this.#dueMs) return;
    const { host } = this.#node;
    this.#dueMs = Infinity;
    host.range(alarmsDueBy(host.now() + TIMES.wakeAheadMs, ALARMS_AT_ONCE), (rows) => {
      this.#dueMs = host.steady() + (rows?.length === ALARMS_AT_ONCE ? TIMES.retryMs : TIMES.pollMs);
      const alarms = (rows ?? []) as Row<AlarmRecord>[];
      for (const { value } of alarms) if (value.keys === null) this.#node.summon(value.region, false);
      const deliveries = alarms.filter(({ value }) => value.keys !== null);
      if (deliveries.length > 0) this.#check(deliveries);
    });
  }

  /** Wakes the regions that have yet to take their rows, and deletes the alarms of the others. */
  #check(alarms: readonly Row<AlarmRecord>[]): void {
    const node = this.#node;
    node.host.read([...new Set(alarms.flatMap(({ value }) => value.keys!))], (rows) => {
      if (!rows) return;
      const shelves = new Map(rows.map((row) => [row?.key, row?.shelf]));
      const settled = alarms.filter(({ value: { region, keys } }) => {
        const untaken = [shelfOf.arrivals(region), shelfOf.post(region)];
        if (!keys!.some((key) => untaken.includes(shelves.get(key) ?? ""))) return true;
        const holder = node.roster.holders.get(region);
        if (holder) node.outbox.post(holder.worker, { kind: "fetch", region });
        node.need(region, false);
        return false;
      });
      if (settled.length > 0) node.host.commit(settled.map(removeRow), () => {});
    });
  }
}
