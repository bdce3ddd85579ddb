import { randomUUID } from "node:crypto";
import type { Id } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import { MigratingStore, type StoreCalls, withOwnRevision } from "../../member/migration/migrating-store.ts";
import type { Host, StoreCallback } from "../../ports/host.ts";
import { PermanentStoreError, type Row, type Store } from "../../ports/store.ts";

export interface MigratedStore extends Omit<Store, "close"> {
  history(): Promise<RevisionHistory>;
}

const REAL: Pick<Host, "now" | "secret"> = { now: Date.now, secret: randomUUID };

/** A `MigratingStore` for code that uses promises. Its `scan` migrates nothing. */
export function migratedStore(store: Omit<Store, "close">, rules: Rules, host = REAL): MigratedStore {
  let lastError: unknown;
  const settle = <T>(call: Promise<T>, done: StoreCallback<T>): void =>
    void call.then(done).catch((error: unknown) => {
      lastError = error;
      done(null, error instanceof PermanentStoreError ? error.message : undefined);
    });
  const calls: StoreCalls = {
    read: (keys, done) => settle(store.read(keys), done),
    list: (indexKeys, done) => settle(store.list(indexKeys), done),
    range: (range, done) => settle(store.range(range), done),
    commit: (changes, done) => settle(store.commit(changes), done),
  };
  const mint = (prefix: string): Id => `${prefix}.${host.secret()}` as Id;
  const migrating = new MigratingStore(calls, rules, { now: () => host.now(), mint });
  const promised = <T>(call: (done: StoreCallback<T>) => void): Promise<T> =>
    new Promise((resolve, reject) =>
      call((answer, permanent) => {
        if (answer !== null) resolve(answer);
        else if (permanent !== undefined) reject(new PermanentStoreError(permanent));
        else reject(lastError ?? new Error("a row could not be migrated"));
      }),
    );
  return {
    read: (keys) => promised((done) => migrating.read(keys, done)),
    list: (indexKeys) => promised((done) => migrating.list(indexKeys, done)),
    range: (range) => promised((done) => migrating.range(range, done)),
    commit: (changes) => promised((done) => migrating.commit(changes, done)),
    history: () => promised((done) => migrating.history(done)),
    async *scan(): AsyncIterable<Row> {
      for await (const row of store.scan()) yield withOwnRevision(row);
    },
  };
}
