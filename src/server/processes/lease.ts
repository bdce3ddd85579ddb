import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../base/errors.ts";
import { type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import { secret } from "../host.ts";
import { enrol } from "../migrate/prepare.ts";
import { VERSION } from "../version.ts";

const RUN_KEY = "run";
export const RENEW_MS = 400;
/** A lease that is not renewed while a starting process watches it this long belongs to no live process. */
export const EXPIRY_MS = 3000;
const WATCH_MS = 50;

/**
 * The time from the start of a cluster's first process to the end of its last. Its id names the cluster on the bus. A
 * copy of a store has the run of the original, but nobody renews the leases in the copy, so it begins a run of its own.
 */
export interface Run {
  readonly id: string;
  /** The Marchland version of its processes. */
  readonly version: string;
  /** Whether its processes have a bus, so that others can join them. */
  readonly shared: boolean;
  /** Members with lower numbers belong to earlier runs. */
  readonly firstMember: number;
}

export interface LeaseEvents {
  /** After each attempt to renew the lease, with the error if the store failed. */
  renewed(error?: unknown): void;
  /** Another run has begun in the store. */
  lost(): void;
}

/** What a starting process has found in the store. */
export interface FoundRun {
  /** Undefined if no process is running. */
  readonly current: Run | undefined;
  /** A commit condition that holds as long as no other run has begun. */
  readonly unchanged: Change;
  readonly expired: readonly Row[];
}

export async function newRun(store: Store, shared: boolean): Promise<Run> {
  return { id: secret(), version: VERSION, shared, firstMember: await enrol(store) };
}

export async function findRun(store: Store): Promise<FoundRun> {
  for (;;) {
    const [row] = await store.read([RUN_KEY]);
    const expired = await expiredLeases(store);
    const current = expired ? undefined : (row?.value as Run | undefined);
    const unchanged = { key: RUN_KEY, expect: row?.version ?? null };
    if (expired || current) return { current, unchanged, expired: expired ?? [] };
  }
}

function putRun(run: Run, expect: string | null): Change {
  return { key: RUN_KEY, expect, put: { indexKey: indexKeyOf.world, version: run.id, value: run } };
}

function putLease(id: string, expect: string | null, version: string): Change {
  return { key: keyOf.process(id), expect, put: { indexKey: indexKeyOf.processes, version, value: null } };
}

/** A process's claim to be using a store that other machines can reach. It decides nothing about who owns an entity. */
export class Lease {
  readonly run: Run;
  /** That of its process. */
  readonly id: string;
  readonly #store: Store;
  readonly #key: string;
  readonly #stopping = new AbortController();
  #version: string | null;
  #renewing: Promise<void> | undefined;

  private constructor(store: Store, run: Run, id: string, version: string | null) {
    this.#store = store;
    this.run = run;
    this.id = id;
    this.#key = keyOf.process(id);
    this.#version = version;
  }

  /** Joins the run that was found, or begins a new run, in one commit with `other`. Null if that has met a conflict. */
  static async take(store: Store, found: FoundRun, shared: boolean, other: Change): Promise<Lease | null> {
    const { current, unchanged, expired } = found;
    const lease = new Lease(store, current ?? (await newRun(store, shared)), secret(), null);
    const run = current ? unchanged : putRun(lease.run, unchanged.expect);
    return (await lease.#write(run, other, ...expired.map(removeRow))) ? lease : null;
  }

  /** The changes that put a new run in place of the present one, with a lease for each of these processes. */
  static async grant(store: Store, run: Run, processes: readonly string[]): Promise<Change[]> {
    const [row] = await store.read([RUN_KEY]);
    return [putRun(run, row?.version ?? null), ...processes.map((id) => putLease(id, null, run.id))];
  }

  /** The lease that `grant` has given to a process. */
  static granted(store: Store, run: Run, id: string): Lease {
    return new Lease(store, run, id, run.id);
  }

  keep(events: LeaseEvents): void {
    this.#renewing = this.#renew(events);
  }

  /** Lets the next process start without a wait. If the store does not answer, the lease expires by itself. */
  async release(): Promise<void> {
    this.#stopping.abort();
    const remove = async (): Promise<void> => {
      await this.#renewing;
      await this.#store.commit([{ key: this.#key, expect: this.#version, put: null }]);
    };
    await Promise.race([remove().catch(() => {}), sleep(1000, undefined, { ref: false })]);
  }

  async #renew(events: LeaseEvents): Promise<void> {
    const { signal } = this.#stopping;
    while (await sleep(RENEW_MS, true, { signal }).catch(() => false)) {
      try {
        if (!(await this.#write({ key: RUN_KEY, expect: this.run.id }))) {
          const [run, own] = await this.#store.read([RUN_KEY, this.#key]);
          if (run?.version !== this.run.id) return events.lost();
          // Either a renewal that seemed to fail was committed after all, or a database failover has undone a renewal.
          this.#version = own?.version ?? null;
        }
        events.renewed();
      } catch (error) {
        events.renewed(error);
      }
    }
  }

  async #write(...others: Change[]): Promise<boolean> {
    const version = secret();
    const conflicts = await this.#store.commit([putLease(this.id, this.#version, version), ...others]);
    if (conflicts.length === 0) this.#version = version;
    return conflicts.length === 0;
  }
}

/**
 * The leases in the store, if all of them have expired. Null as soon as any lease is renewed. No two clocks are
 * compared.
 */
export async function expiredLeases(store: Store): Promise<Row[] | null> {
  let leases = await store.list([indexKeyOf.processes]);
  const versions = new Set(leases.map(({ version }) => version));
  // Time is counted in polls, so that a stall of this process or of the store does not make a live process seem dead.
  for (let polls = 0; leases.length > 0 && polls < EXPIRY_MS / WATCH_MS; polls++) {
    await sleep(WATCH_MS);
    leases = await store.list([indexKeyOf.processes]);
    if (leases.some(({ version }) => !versions.has(version))) return null;
  }
  return leases;
}

export function checkSameVersion({ version }: Run): void {
  if (version === VERSION) return;
  throw new InputError(
    `Marchland ${version} is running on this store, and this is Marchland ${VERSION}. ` +
      "Different versions cannot work together: use the same version, or stop every process of the other version first.",
  );
}

export function storeInUse({ shared }: Run): InputError {
  return new InputError(
    shared
      ? "a cluster is running on this store. Give this process the cluster's --bus to join it, or use another store."
      : "another process is running on this store, without a bus. Stop it first, or give every process the same --bus.",
  );
}
