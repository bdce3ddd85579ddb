import { createHash, randomFillSync } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { dial } from "../adapters/transport/dial.ts";
import type { Rules } from "../game/rules.ts";
import type { Bus } from "../ports/bus.ts";
import type { Host, StoreCallback } from "../ports/host.ts";
import type { HandlerProbe } from "../ports/probe.ts";
import { PermanentStoreError, type Store } from "../ports/store.ts";
import { openAdmin } from "./admin/admin.ts";
import type { Metrics } from "./admin/metrics.ts";
import { runWithDeadline } from "./deadline.ts";
import type { StoreHealth } from "./http/readiness.ts";
import type { Log } from "./log.ts";

/** What the members of one process share. */
export interface Services {
  readonly store: Store;
  readonly storeHealth: StoreHealth;
  readonly bus: Bus;
  readonly log: Log;
  readonly metrics: Metrics;
  readonly probe: HandlerProbe;
  readonly fail: (message: string) => void;
}

const SECRET_BYTES = 16;
/** Every id and message needs random digits, and a call for 16 bytes costs about as much as one for 4,096. */
const randomPool = Buffer.alloc(256 * SECRET_BYTES);
let unusedBytes = 0;

export function secret(): string {
  if (unusedBytes === 0) unusedBytes = randomFillSync(randomPool).length;
  unusedBytes -= SECRET_BYTES;
  return randomPool.toString("hex", unusedBytes, unusedBytes + SECRET_BYTES);
}

export function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** The real clock, store and bus. */
export function realHost({ store, storeHealth, bus, log, metrics, probe, fail }: Services, rules: Rules): Host {
  const { timeOrigin } = performance;
  const steady = (): number => timeOrigin + performance.now();

  metrics.watch("store", storeHealth);

  function ask<T>(call: Promise<T>, done: StoreCallback<T>): void {
    const end = storeHealth.begin();
    call.then(
      (answer) => {
        metrics.timed("store", end());
        done(answer);
      },
      (error: unknown) => {
        metrics.timed("store", end(error));
        done(null, error instanceof PermanentStoreError ? error.message : undefined);
      },
    );
  }

  return {
    now: Date.now,
    steady,
    stopwatch: () => performance.now(),
    probe,
    random: Math.random,
    secret,
    hash,
    send: (to, packet) => bus.send(to, packet),
    read: (keys, done) => ask(store.read(keys), done),
    list: (indexKeys, done) => ask(store.list(indexKeys), done),
    range: (range, done) => ask(store.range(range), done),
    commit: (changes, done) => ask(store.commit(changes), done),
    run: (work, deadlineMs, done, late) => runWithDeadline(work, deadlineMs, setTimer, done, late),
    ...openAdmin(rules, {
      store,
      send: (to, packet) => bus.send(to, packet),
      now: Date.now,
      steady,
      sleep,
      secret,
      hash,
    }),
    dial,
    log,
    count(counter, by = 1): void {
      metrics.counts[counter] += by;
    },
    timed: (what, ms) => metrics.timed(what, ms),
    fail,
  };
}

function setTimer(run: () => void, ms: number): () => void {
  const timer = setTimeout(run, ms).unref();
  return () => clearTimeout(timer);
}
