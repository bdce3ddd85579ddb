import type { MemberContext } from "../member/member.ts";
import type { Row } from "../ports/store.ts";
import { byKey, removeRow } from "../ports/store.ts";
import type { StoreClient } from "../ports/store-client.ts";
import { ONCE } from "../ports/store-client.ts";
import type { ShardRecord } from "../protocol/rows/rows.ts";
import { EPOCHS_KEY, indexKeyOf } from "../protocol/rows/rows.ts";

const ROWS_AT_ONCE = 64;

/**
 * Deletes the rows of shards that have slept from one poll to the next, so that an endless space costs nothing for where
 * people have been. No wall clock has a say: a row that went too soon would take along what a neighbour is still resending.
 */
export class Forgetting {
  readonly #store: StoreClient;
  /** By key, as of the last poll. */
  #versions = new Map<string, string>();

  constructor({ store }: MemberContext) {
    this.#store = store;
  }

  poll(done: () => void): void {
    this.#store.list([indexKeyOf.sleeping], (rows) => {
      const old = rows.filter(({ key, version }) => this.#versions.get(key) === version).sort(byKey);
      this.#versions = new Map(rows.map(({ key, version }) => [key, version]));
      if (old.length > 0) this.#forget(old as Row<ShardRecord>[]);
      done();
    });
  }

  /** The world's highest epoch is raised first, so that a shard which is claimed again begins above its old epoch. */
  #forget(old: readonly Row<ShardRecord>[]): void {
    const store = this.#store;
    const deleteRows = (conflicts: string[]): void => {
      if (conflicts.length > 0) return;
      for (let at = 0; at < old.length; at += ROWS_AT_ONCE)
        store.commit(old.slice(at, at + ROWS_AT_ONCE).map(removeRow), undefined, ONCE);
    };
    const raiseEpoch = ([row]: (Row | undefined)[]): void => {
      const expect = row?.version ?? null;
      const highest = old.reduce((most, { value }) => Math.max(most, value.epoch), Number(expect));
      const put = { indexKey: indexKeyOf.world, version: String(highest + 1), value: null };
      store.commit([{ key: EPOCHS_KEY, expect, put }], deleteRows, ONCE);
    };
    store.read([EPOCHS_KEY], raiseEpoch, ONCE);
  }
}
