import { InputError } from "../../base/errors.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Host } from "../../ports/host.ts";
import { fullNameOf, type HandlerProbe, type HandlerStats } from "../../ports/probe.ts";
import { describeCalls, type HangsRecord, type QuarantinedCalls, quarantinedBy } from "../../protocol/rows/hangs.ts";

/** Reading the clock costs as much as a small handler, so only one in this many calls of a quick handler is timed. */
const SAMPLE_ONE_IN = 16;
const QUICK_MS = 0.05;
/** A handler counts as quick once this many timed calls in a row have been. */
const QUICK_CALLS = 16;

/** What a member knows of one handler. */
export class MonitoredHandler implements HandlerStats {
  readonly type: string;
  readonly name: string;
  readonly transient: boolean;
  readonly number: number;
  totalMs = 0;
  quickCalls = 0;
  /** Undefined unless some of its calls are. */
  quarantined: readonly QuarantinedCalls[] | undefined;

  constructor(type: EntityType | null, name: string, probe: HandlerProbe) {
    this.type = type?.name ?? "";
    this.name = name;
    this.transient = type !== null && !type.stored;
    this.number = probe.register(this);
  }

  isQuarantined(subject: string, message = ""): boolean {
    if (!this.quarantined) return false;
    for (const calls of this.quarantined) {
      if ((calls.subject || subject) === subject && (calls.message || message) === message) return true;
    }
    return false;
  }
}

/**
 * One member's watch over the game code that it runs. It tells the host which call is under way, adds up the time of each
 * handler, and knows which calls are quarantined.
 */
export class HandlerMonitor {
  /** While this is set, the time of each handler is also added to it. */
  tally: Map<HandlerStats, number> | null = null;
  /** The last reading of the clock, which is only a few calls old. */
  lastReadMs = 0;
  /** Called when something has been quarantined or released. */
  readonly onChange: (() => void)[] = [];
  readonly #host: Pick<Host, "log">;
  readonly #probe: HandlerProbe;
  /** By the index of the entity type plus one, and then by name. */
  readonly #handlers: Map<string, MonitoredHandler>[] = [];
  /** By full name. */
  #quarantined = new Map<string, readonly QuarantinedCalls[]>();
  #descriptions = new Set<string>();
  #depth = 0;
  #timed: MonitoredHandler | null = null;
  #weight = 1;
  #startMs = 0;
  /** A fixed stride would time the same entities in every tick. */
  #noise = 1;

  constructor(host: Pick<Host, "log" | "probe">) {
    this.#host = host;
    this.#probe = host.probe;
  }

  /** How many causes are quarantined. */
  get quarantineSize(): number {
    return this.#descriptions.size;
  }

  readClock(): number {
    this.lastReadMs = this.#probe.now();
    return this.lastReadMs;
  }

  /** `type` is null for a hook or a task. */
  handler(type: EntityType | null, name: string): MonitoredHandler {
    const index = type ? type.index + 1 : 0;
    while (this.#handlers.length <= index) this.#handlers.push(new Map());
    let handler = this.#handlers[index]!.get(name);
    if (!handler) {
      handler = new MonitoredHandler(type, name, this.#probe);
      handler.quarantined = this.#quarantined.get(fullNameOf(handler));
      this.#handlers[index]!.set(name, handler);
    }
    return handler;
  }

  isQuarantined(type: EntityType, name: string, subject: string, message?: string): boolean {
    return this.#quarantined.size > 0 && this.handler(type, name).isQuarantined(subject, message);
  }

  /** Each `enter` needs a `leave`. Game code that runs within other game code counts as part of the outer call. */
  enter(handler: MonitoredHandler, subject: string, message = ""): void {
    if (this.#depth++ > 0) return;
    this.#probe.enter(handler.number, subject, message);
    const isQuick = handler.quickCalls >= QUICK_CALLS;
    if (isQuick) {
      this.#noise = (Math.imul(this.#noise, 1664525) + 1013904223) | 0;
      if ((this.#noise >>> 16) % SAMPLE_ONE_IN !== 0) return;
    }
    this.#timed = handler;
    this.#weight = isQuick ? SAMPLE_ONE_IN : 1;
    this.#startMs = this.readClock();
  }

  leave(): void {
    if (--this.#depth > 0) return;
    this.#probe.leave();
    const handler = this.#timed;
    if (!handler) return;
    this.#timed = null;
    const ms = this.readClock() - this.#startMs;
    handler.quickCalls = ms < QUICK_MS ? Math.min(handler.quickCalls + 1, QUICK_CALLS) : 0;
    handler.totalMs += ms * this.#weight;
    this.tally?.set(handler, (this.tally.get(handler) ?? 0) + ms * this.#weight);
  }

  /** For game code that is not an entity's handler. A call that is quarantined throws, as if that code had. */
  run<T>(type: EntityType | null, name: string, subject: string, code: () => T): T {
    const handler = this.handler(type, name);
    if (handler.isQuarantined(subject)) throw new InputError("it is quarantined");
    this.enter(handler, subject);
    try {
      return code();
    } finally {
      this.leave();
    }
  }

  /** Takes all the hangs that the store has. */
  setHangs(records: readonly HangsRecord[]): void {
    if (records.length + this.#quarantined.size === 0) return;
    const before = this.#descriptions;
    this.#quarantined = new Map();
    this.#descriptions = new Set();
    for (const record of records) {
      const all = quarantinedBy(record);
      if (all.length > 0) this.#quarantined.set(record.handler, all);
      for (const calls of all) this.#descriptions.add(`${record.handler} for ${describeCalls(calls)}`);
    }
    const added = [...this.#descriptions].filter((each) => !before.has(each));
    const released = [...before].filter((each) => !this.#descriptions.has(each));
    if (added.length + released.length === 0) return;
    for (const each of added) this.#host.log("error", `${each} is quarantined. See "marchland quarantine"`);
    for (const each of released) this.#host.log("info", `${each} has been released`);
    for (const handlers of this.#handlers) {
      for (const handler of handlers.values()) handler.quarantined = this.#quarantined.get(fullNameOf(handler));
    }
    for (const listener of this.onChange) listener();
  }
}
