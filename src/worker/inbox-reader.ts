import { compareVersions } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import type { Row } from "../ports/store.ts";
import { byKey } from "../ports/store.ts";
import type { BaseRecord } from "../protocol/rows/entities.ts";
import { logKeysOf, withLargeFields } from "../protocol/rows/field-logs.ts";
import type { ShardRecord } from "../protocol/rows/rows.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import type { Shard } from "../shard/shard.ts";

type Listing = ReadonlyMap<string, readonly Row[]>;

/**
 * Lists the rows that others have written for a worker's shards: arriving entities and durable messages. It lists them for
 * all shards in one call, once a second, and at once for a shard that has been told of a new row.
 */
export class InboxReader {
  readonly #member: MemberContext;
  readonly #held: ReadonlyMap<string, Shard>;
  #reading = false;

  constructor(member: MemberContext, held: ReadonlyMap<string, Shard>) {
    this.#member = member;
    this.#held = held;
    member.timers.every(TIMES.pollMs, () => {
      for (const { arrivals } of held.values()) arrivals.notify();
    });
  }

  /** Called after each tick. */
  readWhatIsDue(): void {
    const shards = this.#reading ? [] : [...this.#held.values()].filter(({ arrivals }) => arrivals.listingDue);
    if (shards.length === 0) return;
    const { host, store } = this.#member;
    const askedMs = host.steady();
    for (const { arrivals } of shards) arrivals.listingDue = false;
    this.#reading = true;
    const indexKeys = shards.flatMap(({ id }) => [indexKeyOf.arrivals(id), indexKeyOf.outbox(id)]);
    store.list(indexKeys, (rows) => this.#checkOwnership(shards, groupByIndexKey(rows), askedMs));
  }

  /**
   * A shard's own row is read second: if the shard is still this worker's then, it was so when the rows were listed. That
   * is not asked of a shard that has nothing to take, and whose recent commits would have shown a takeover anyway.
   */
  #checkOwnership(shards: readonly Shard[], listing: Listing, askedMs: number): void {
    const { host, store, address } = this.#member;
    const doubtful: Shard[] = [];
    for (const shard of shards) {
      const hasRows = listing.has(indexKeyOf.arrivals(shard.id)) || listing.has(indexKeyOf.outbox(shard.id));
      if (hasRows || askedMs - shard.ownership.confirmedMs >= TIMES.pollMs) doubtful.push(shard);
      else deliver(shard, listing, askedMs);
    }
    this.#reading = doubtful.length > 0;
    if (!this.#reading) return;
    const keys = doubtful.map(({ id }) => keyOf.region(id));
    const logKeys = doubtful.flatMap((shard) => newcomersOf(shard, listing).flatMap(logKeysOf));
    store.read([...keys, ...logKeys], (rows) => {
      const complete = withLargeFields(rows.slice(keys.length));
      this.#reading = false;
      doubtful.forEach((shard, index) => {
        const owner = rows[index]?.value as ShardRecord | undefined;
        // A listing this old could bring back an entity whose forwarding address has expired.
        if (host.steady() - askedMs >= TIMES.staleMs) shard.arrivals.notify();
        else if (owner?.epoch !== shard.ownership.record.epoch || owner.worker !== address) shard.ownership.abandon();
        else deliver(shard, listing, askedMs, complete);
      });
    });
  }
}

function groupByIndexKey(rows: Row[]): Listing {
  const groups = new Map<string, Row[]>();
  for (const row of rows.sort(byKey)) {
    if (!groups.has(row.indexKey)) groups.set(row.indexKey, []);
    groups.get(row.indexKey)!.push(row);
  }
  return groups;
}

/** The listed entities that no offer has brought. */
function newcomersOf({ id, entities }: Shard, listing: Listing): BaseRecord[] {
  const records = (listing.get(indexKeyOf.arrivals(id)) ?? []).map(({ value }) => value as BaseRecord);
  return records.filter((record) => {
    const known = entities.get(record.id);
    return !known || compareVersions(record, known) > 0;
  });
}

function deliver(shard: Shard, listing: Listing, askedMs: number, complete = (record: BaseRecord) => record): void {
  const { id, ownership, arrivals, outbox } = shard;
  if (ownership.phase === "closed") return;
  const rows = listing.get(indexKeyOf.arrivals(id)) ?? [];
  arrivals.takeRows(rows.map((row) => ({ ...row, value: complete(row.value as BaseRecord) })));
  outbox.takeRows(listing.get(indexKeyOf.outbox(id)) ?? [], askedMs);
}
