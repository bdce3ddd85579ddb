import { type Random, seededRandom } from "../base/random.ts";
import { startClient } from "../client/client.ts";
import type { Platform } from "../client/socket.ts";
import type { Client, ConnectOptions } from "../client/types.ts";
import { Worker } from "../cluster/worker.ts";
import { Gateway } from "../gateway/gateway.ts";
import { COUNTERS, type Counter, type Enrolment, type Member, type Trace } from "../ports/host.ts";
import { type EntityRecord, keyOf, type RegionRecord } from "../protocol/rows.ts";
import { enrol, prepareWorld } from "../server/enrol.ts";
import { openRegistry, type Regions } from "../server/registry.ts";
import type { Rules } from "../world/rules.ts";
import { CLUSTER, Journal } from "./journal.ts";
import { Line, RawLine } from "./line.ts";
import { Network } from "./network.ts";
import { type Ending, type LogEntry, Process, type Surroundings } from "./process.ts";
import { Storage } from "./storage.ts";
import { Timeline } from "./timeline.ts";

export interface ClusterOptions {
  readonly seed: number;
  readonly workers: number;
  readonly gateways: number;
  readonly delayMs: number;
}

/** An entity in the memory of the worker that the store gives its region to. */
export interface Resident {
  readonly worker: number;
  readonly region: string;
  readonly epoch: number;
  /** It has arrived, but its source has not committed that yet. */
  readonly held: boolean;
  readonly record: EntityRecord;
}

/** One client's way into the cluster. */
export interface Caller {
  readonly joined: Promise<Client>;
  /** Every connection that it has opened, the latest last. */
  readonly lines: Line[];
}

/** Real gateways, workers and clients on a simulated bus, store and clock. */
export class Cluster implements Surroundings {
  readonly rules: Rules;
  readonly timeline = new Timeline();
  readonly random: Random;
  readonly network: Network;
  readonly storage: Storage;
  readonly journal: Journal;
  /** All that were ever started, in order. */
  readonly workers: Process<Worker>[] = [];
  readonly gateways: Process<Gateway>[] = [];
  readonly logs: LogEntry[] = [];
  readonly counters = Object.fromEntries(Object.keys(COUNTERS).map((name) => [name, 0])) as Record<Counter, number>;
  readonly tracers = new Set<(step: Trace, member: string) => void>();
  crashes = 0;
  readonly #delayMs: number;
  #started: Promise<unknown>;
  #callers = 0;

  constructor(rules: Rules, { seed, workers, gateways, delayMs }: ClusterOptions) {
    this.rules = rules;
    this.random = seededRandom(seed);
    this.network = new Network(this.timeline, this.random, delayMs);
    this.storage = new Storage(this.timeline, this.random);
    this.journal = new Journal(seed, this.timeline);
    this.#delayMs = delayMs;
    this.#started = prepareWorld(this.storage.direct(), rules, { makeId: () => "simulated" });
    for (let i = 0; i < workers; i++) this.addWorker();
    for (let i = 0; i < gateways; i++) this.addGateway();
  }

  addWorker(): number {
    return this.workers.push(this.#start((host, enrolment) => new Worker(this.rules, host, enrolment))) - 1;
  }

  /** With the number of one that has ended, the new gateway answers in its place. */
  addGateway(number = this.gateways.length): number {
    this.gateways[number] = this.#start((host, enrolment) => new Gateway(this.rules, host, enrolment));
    return number;
  }

  /** Starts the real client. Callers take turns at which gateway they try first. `tap` sees all that it receives. */
  call(options: ConnectOptions, tap?: (data: string | Uint8Array) => void): Caller {
    const { timeline, gateways } = this;
    const lines: Line[] = [];
    let joining = true;
    const platform: Platform = {
      now: () => timeline.now,
      every: (ms, run) => timeline.every(ms, run),
      random: this.random,
      open: (url, events) => {
        const message = (data: string | Uint8Array): void => {
          tap?.(data);
          events.message(data);
          if (joining) timeline.letPromisesRun();
        };
        const close = (code: number, reason: string): void => {
          events.close(code, reason);
          timeline.letPromisesRun();
        };
        lines.push(new Line(timeline, gateways[Number(url)]!, this.#delayMs, { ...events, message, close }));
        return lines.at(-1)!;
      },
    };
    const first = this.#callers++;
    const urls = gateways.map((_, index) => String((first + index) % gateways.length));
    // The client files a guest's key under its first address, which differs from call to call.
    const { storage: given } = options;
    const storage = given && {
      getItem: () => given.getItem("marchland guest"),
      setItem: (_: string, value: string) => given.setItem("marchland guest", value),
    };
    const joined = startClient(this.rules.world.game, urls, { ...options, storage }, platform).finally(() => {
      joining = false;
    });
    return { joined, lines };
  }

  async regions(): Promise<Regions> {
    await this.#started;
    return openRegistry(this.storage.direct(), this.rules, () => this.timeline.now);
  }

  openRaw(gateway = 0): RawLine {
    return new RawLine(this.timeline, this.gateways[gateway]!, this.#delayMs);
  }

  regionRecord(region: string): RegionRecord | undefined {
    return this.storage.rows.read([keyOf.region(region)])[0]?.value as RegionRecord | undefined;
  }

  /** Leaves out what a dead worker held, and what a worker holds that has not yet heard of its takeover. */
  residents(): Resident[] {
    const owners = new Map<string, RegionRecord | undefined>();
    return this.workers.flatMap(({ alive, member, address }, worker) =>
      Array.from((alive && member?.records()) || [], (entry) => ({ worker, ...entry })).filter(({ region, epoch }) => {
        if (!owners.has(region)) owners.set(region, this.regionRecord(region));
        const owner = owners.get(region);
        return owner?.worker === address && owner.epoch === epoch;
      }),
    );
  }

  /** Does what a supervisor does when it sees a child process end. */
  bury({ address }: Process): void {
    this.gateways.find(({ alive }) => alive)?.enter((gateway) => gateway.bury(address));
  }

  traced(member: string, step: Trace): void {
    const { kind, region, epoch, id, generation, hop, detail } = step;
    const where = id === undefined ? "" : ` as ${generation}.${hop} in ${region}`;
    this.journal.note(id ?? region, `${kind}${detail ? ` ${detail}` : ""}${where} (epoch ${epoch}, on ${member})`);
    for (const tracer of this.tracers) tracer(step, member);
  }

  ended(member: string, ending: Ending): void {
    this.journal.note(CLUSTER, `${member} ${ending.how}`);
    if (ending.how === "crashed") this.crashes++;
    if (ending.how === "failed") this.journal.violate("failure", `${member} failed: ${ending.error}`);
  }

  #start<M extends Member>(make: (host: Process, enrolment: Enrolment) => M): Process<M> {
    const process = new Process<M>(this);
    this.#started = this.#started.then(async () => {
      process.start(make(process, { number: await enrol(this.storage.direct()), deadBelow: 0 }));
      this.journal.note(CLUSTER, `${process.address} started`);
    });
    this.timeline.waitFor(this.#started);
    return process;
  }
}
