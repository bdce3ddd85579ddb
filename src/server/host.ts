import { createHash, randomBytes } from "node:crypto";
import { messageOf } from "../base/errors.ts";
import { Outage } from "../base/outage.ts";
import type { Bus } from "../ports/bus.ts";
import type { Host, Outcome } from "../ports/host.ts";
import type { Store } from "../ports/store.ts";
import { dial } from "../transport/dial.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";

/** What the members of one process share. */
export interface Services {
  readonly store: Store;
  readonly bus: Bus;
  readonly log: Log;
  readonly metrics: Metrics;
  readonly fail: (message: string) => void;
}

export function secret(): string {
  return randomBytes(16).toString("hex");
}

export function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** The real clock, store and bus. */
export function realHost({ store, bus, log, metrics, fail }: Services): Host {
  const { timeOrigin } = performance;
  const steady = (): number => timeOrigin + performance.now();
  const outage = new Outage();

  // An outage is logged when it begins and ends, and not for each of its failures.
  function ask<T>(call: Promise<T>, done: (answer: T | null) => void): void {
    call.then(
      (answer) => {
        if (outage.note(true, steady())) log("info", "the store answers again");
        done(answer);
      },
      (error: unknown) => {
        if (outage.note(false, steady())) log("error", "the store does not answer", { error: messageOf(error) });
        done(null);
      },
    );
  }

  return {
    now: Date.now,
    steady,
    stopwatch: () => performance.now(),
    random: Math.random,
    secret,
    hash,
    send: (to, packet) => bus.send(to, packet),
    read: (keys, done) => ask(store.read(keys), done),
    list: (shelves, done, skip) => ask(store.list(shelves, skip), done),
    commit: (changes, done) => ask(store.commit(changes), done),
    run: (work, deadlineMs, done) => void outcomeOf(work, deadlineMs).then(done),
    dial,
    log,
    count(counter, by = 1): void {
      metrics.counts[counter] += by;
    },
    timed: (what, ms) => metrics.timed(what, ms),
    fail,
  };
}

function outcomeOf(work: () => unknown, deadlineMs: number): Promise<Outcome> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, deadlineMs, { ok: false, error: `no answer within ${deadlineMs} ms` }).unref();
    Promise.resolve()
      .then(work)
      .then(
        (value) => resolve({ ok: true, value }),
        (error: unknown) => resolve({ ok: false, error: messageOf(error) }),
      )
      .finally(() => clearTimeout(timer));
  });
}
