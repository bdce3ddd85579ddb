import type { Change } from "../ports/store.ts";
import { changeIndexRows, type IndexEntries, indexEntriesOf, type ServiceRecord } from "../protocol/rows/services.ts";
import type { ShardContext } from "../shard/context.ts";
import { ShardEntity } from "../shard/entity.ts";

/** A service in its shard's memory. One that has no row is blank, and stays unstarted until its first handler runs. */
export class ServiceEntity extends ShardEntity {
  /** When it was loaded or last ran a handler, by the steady clock. */
  usedMs = 0;
  /** Its index rows, once the commits made so far have landed. */
  #indexed: IndexEntries;

  constructor(rules: ShardContext["rules"], record: ServiceRecord) {
    super(rules, record);
    this.#indexed = record.indexed;
  }

  /** A blank service has nothing to store. */
  override requireRow(): void {
    if (this.started) super.requireRow();
  }

  /** Adds the changes that bring its index rows up to date. Its own row must go into the same commit. */
  saveIndexRows(changes: Change[]): void {
    const entries = indexEntriesOf(this.type, this.id, this.state, this.dueMs);
    changes.push(...changeIndexRows(this.id, this.#indexed, entries));
    this.#indexed = entries;
  }

  deleteIndexRows(changes: Change[]): void {
    changes.push(...changeIndexRows(this.id, this.#indexed, {}));
  }

  override record(): ServiceRecord {
    return { ...super.record(), indexed: this.#indexed };
  }
}
