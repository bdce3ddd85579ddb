import { InputError, messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import type { Rules } from "../../game/rules.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import { EVERYONE } from "../../ports/bus.ts";
import type { Host } from "../../ports/host.ts";
import { type Change, type IndexRange, PermanentStoreError, type Row, type Store } from "../../ports/store.ts";
import { BUS_VERSION, type Packet } from "../../protocol/cluster/packet.ts";
import type { RegionMessage } from "../../protocol/cluster/shard.ts";
import { OUTDATED, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { type MigratedStore, migratedStore } from "../migrate/migrated-store.ts";

/** All that the admin object needs from outside, so that the simulator can run it in virtual time. */
export interface AdminHost extends Pick<Host, "send" | "now" | "steady" | "secret" | "hash"> {
  readonly store: Omit<Store, "close">;
  sleep(ms: number): Promise<unknown>;
}

/** The user or the entity that a call names does not exist. */
export class NotFoundError extends InputError {
  override name = "NotFoundError";
}

/** The store or the workers did not answer in time. The call may or may not have had its effect. */
export class UnavailableError extends Error {
  override name = "UnavailableError";
}

/** A deploy has switched the store to another definition than this process has. */
export class OutdatedError extends UnavailableError {
  constructor() {
    super(OUTDATED);
  }
}

/** The store and the bus as the admin object uses them. It is no member, so it works in a process that has none. */
export class AdminContext implements Pick<Store, "read" | "list" | "range"> {
  readonly rules: Rules;
  readonly host: AdminHost & { readonly store: MigratedStore };
  readonly #unmigrated: AdminHost["store"];

  constructor(rules: Rules, host: AdminHost) {
    this.rules = rules;
    this.host = { ...host, store: migratedStore(host.store, rules, host) };
    this.#unmigrated = host.store;
  }

  read(keys: readonly string[]): Promise<(Row | undefined)[]> {
    return keys.length === 0 ? Promise.resolve([]) : this.retrying(() => this.host.store.read(keys));
  }

  /** The rows in whichever revision they are, even a later one than this process knows. Their state must not be used. */
  readAnyRevision(keys: readonly string[]): Promise<(Row | undefined)[]> {
    return keys.length === 0 ? Promise.resolve([]) : this.retrying(() => this.#unmigrated.read(keys));
  }

  async row<Value>(key: string): Promise<Row<Value> | undefined> {
    return (await this.read([key]))[0] as Row<Value> | undefined;
  }

  list(indexKeys: readonly string[]): Promise<Row[]> {
    return this.retrying(() => this.host.store.list(indexKeys));
  }

  range(range: IndexRange): Promise<Row[]> {
    return this.retrying(() => this.host.store.range(range));
  }

  history(): Promise<RevisionHistory> {
    return this.retrying(() => this.host.store.history());
  }

  /** Gives the keys whose conditions failed. After a retry, the conflict may be with an attempt that only seemed to fail. */
  async commit(changes: readonly Change[], retryMs?: number): Promise<string[]> {
    const all = [{ key: WORLD_KEY, expect: this.rules.digest }, ...changes];
    const conflicts = await this.commitAnyRevision(all, retryMs);
    if (conflicts.includes(WORLD_KEY)) throw new OutdatedError();
    return conflicts;
  }

  /** As `commit`, for changes that are right under every later definition too. So they land even after a deploy. */
  commitAnyRevision(changes: readonly Change[], retryMs?: number): Promise<string[]> {
    return this.retrying(() => this.host.store.commit(changes), retryMs);
  }

  /** Sends a message to whichever worker holds a shard. If none does, the message is lost, and the shard is woken. */
  tell(message: RegionMessage): void {
    const messages = [message, { kind: "wake", shard: message.region } as const];
    const packet: Packet = { version: BUS_VERSION, from: "admin", digest: this.rules.digest, messages };
    this.host.send(EVERYONE, packet);
  }

  /** Repeats a step until it gives true, and says whether it did so in time. */
  async poll(step: () => Promise<boolean>, limitMs: number): Promise<boolean> {
    const endMs = this.host.steady() + limitMs;
    for (let waitMs = 50; !(await step()); waitMs = Math.min(2 * waitMs, TIMES.retryMs)) {
      if (this.host.steady() >= endMs) return false;
      await this.host.sleep(waitMs);
    }
    return true;
  }

  /** As `poll`, for a step that must succeed. `goal` completes "the workers did not". */
  async until(goal: string, step: () => Promise<boolean>): Promise<void> {
    if (await this.poll(step, TIMES.adminStepMs)) return;
    throw new UnavailableError(`the workers did not ${goal} within ${TIMES.adminStepMs / 1000} s`);
  }

  async retrying<T>(call: () => Promise<T>, limitMs: number = TIMES.adminStoreMs): Promise<T> {
    let answer!: T;
    let failure: unknown;
    const attempt = async (): Promise<boolean> => {
      try {
        answer = await call();
        return true;
      } catch (error) {
        if (error instanceof PermanentStoreError) throw error.message === OUTDATED ? new OutdatedError() : error;
        failure = error;
        return false;
      }
    };
    if (await this.poll(attempt, limitMs)) return answer;
    throw new UnavailableError(`the store does not answer: ${messageOf(failure)}`, { cause: failure });
  }
}
