import type { MemoryRows } from "../../adapters/store/memory.ts";
import { between, type Random, seededRandom } from "../../base/random.ts";
import { pageUrl } from "../../base/urls.ts";
import { startClient } from "../../client/client.ts";
import type { Platform, SocketEvents } from "../../client/connection/socket.ts";
import type { Client, ConnectOptions } from "../../client/types.ts";
import type { Game } from "../../game/game.ts";
import type { Rules } from "../../game/rules.ts";
import { Gateway } from "../../gateway/gateway.ts";
import { type Enrolment, type Member, type Trace, zeroCounts } from "../../ports/host.ts";
import type { Store } from "../../ports/store.ts";
import type { BaseRecord, EntityRecord } from "../../protocol/rows/entities.ts";
import { logKeysOf, withLargeFields } from "../../protocol/rows/field-logs.ts";
import { withProgress } from "../../protocol/rows/progress.ts";
import { keyOf, regionOfIndexKey, type ShardRecord, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { openRegistry, type Regions } from "../../server/admin/registry.ts";
import { enrol, prepareWorld } from "../../server/migrate/prepare.ts";
import type { WorldRecord } from "../../server/migrate/stored-world.ts";
import { type Simulated, Worker } from "../../worker/worker.ts";
import { simulatedAdmin } from "./admin.ts";
import { SimulatedChannel } from "./channel.ts";
import { CLUSTER, Journal } from "./journal.ts";
import { Network } from "./network.ts";
import { type LogEntry, Process, type ProcessEnd, type SimulationContext } from "./process.ts";
import { sceneFor } from "./scene.ts";
import { Storage } from "./storage.ts";
import { Timeline } from "./timeline.ts";
import { RawWebSocket, SimulatedWebSocket } from "./websocket.ts";

export interface ClusterOptions {
  readonly seed: number;
  readonly workers: number;
  readonly gateways: number;
  readonly delayMs: number;
  /** A client's round trip, in place of twice the delay, and how much each way may be longer or shorter. */
  readonly roundTripMs?: number;
  readonly jitterMs?: number;
  /** Its gateways have public URLs. */
  readonly redirects?: boolean;
  readonly maxClients?: number;
  /** The world's URL, by which other simulated worlds know it. */
  readonly url?: string;
  readonly internet?: Internet;
  /** When virtual time begins, unless `internet` is given. */
  readonly startMs?: number;
  /** What the store begins with. */
  readonly rows?: MemoryRows;
}

export const SIMULATED_URL = "http://world.test/";

/** Simulated worlds that share their time, and can reach each other. */
class Internet {
  readonly timeline: Timeline;
  /** The gateway that answers each URL. */
  readonly hosts = new Map<string, () => Process<Gateway>>();
  readonly clusters = new WeakMap<Process<Gateway>, Cluster>();

  constructor(startMs?: number) {
    this.timeline = new Timeline(startMs);
  }

  clusterAt(url: string): Cluster {
    return this.clusters.get(this.hosts.get(pageUrl(url))!())!;
  }
}

/** An entity in the memory of the worker that the store gives its region to. */
export interface OwnedEntity extends Simulated {
  readonly worker: number;
}

/** One real client on simulated connections. */
export interface SimulatedClient {
  readonly joined: Promise<Client>;
  /** Every connection that it has opened, the latest last. */
  readonly lines: SimulatedWebSocket[];
}

/** Real gateways, workers and clients on a simulated bus, store and clock. */
export class Cluster implements SimulationContext {
  rules: Rules;
  readonly timeline: Timeline;
  readonly internet: Internet;
  readonly random: Random;
  readonly network: Network;
  readonly storage: Storage;
  readonly journal: Journal;
  /** Every worker that was ever started, in order. */
  readonly workers: Process<Worker>[] = [];
  readonly gateways: Process<Gateway>[] = [];
  readonly logs: LogEntry[] = [];
  readonly counters = zeroCounts();
  readonly tracers = new Set<(step: Trace, member: string) => void>();
  readonly logWatchers = new Set<(entry: LogEntry) => void>();
  crashes = 0;
  /** While a deploy is under way, no process is added. */
  deploying = false;
  #deadBelow = 0;
  readonly #options: ClusterOptions;
  #started: Promise<unknown>;
  #callers = 0;

  constructor(rules: Rules, options: ClusterOptions) {
    const { seed, workers, gateways, delayMs, url = SIMULATED_URL, internet = new Internet(options.startMs) } = options;
    this.internet = internet;
    this.timeline = internet.timeline;
    internet.hosts.set(
      pageUrl(url),
      () => this.gateways.find(({ alive, draining }) => alive && !draining) ?? this.gateways[0]!,
    );
    this.rules = rules;
    this.random = seededRandom(seed);
    this.network = new Network(this.timeline, this.random, delayMs);
    this.storage = new Storage(this.timeline, this.random, options.rows);
    this.journal = new Journal(seed, this.timeline);
    this.#options = options;
    this.#started = prepareWorld(this.storage.direct(), rules, { secret: () => new Process(this).secret(), step: 1 });
    for (let i = 0; i < workers; i++) this.addWorker();
    for (let i = 0; i < gateways; i++) this.addGateway();
  }

  /**
   * For when no worker holds a shard. Switches the store to the rules, and starts new processes. The first attempt crashes
   * after `commits` commits, if it has that many.
   */
  switchTo(rules: Rules, workers: number, commits = Infinity): void {
    const store = this.storage.direct();
    const options = { secret: () => new Process(this).secret(), step: 1 };
    const crash = new Error("a simulated crash");
    let left = commits;
    const crashing: Store = {
      ...store,
      commit: (changes) => (left-- > 0 ? store.commit(changes) : Promise.reject(crash)),
    };
    this.#started = this.#started.then(async () => {
      await prepareWorld(crashing, rules, options).catch((error) => error === crash || Promise.reject(error));
      await prepareWorld(store, rules, options);
      this.#deadBelow = await enrol(store, 1);
    });
    this.rules = rules;
    this.deploying = false;
    for (let i = 0; i < workers; i++) this.addWorker();
    for (const number of this.gateways.keys()) this.addGateway(number);
  }

  /** The revision that the store is at. */
  get revision(): number {
    return ((this.storage.rows.peek(WORLD_KEY)?.value as WorldRecord | undefined)?.revisions?.length ?? 1) - 1;
  }

  addWorker(): number {
    if (this.deploying) return -1;
    return this.workers.push(this.#start((host, enrolment) => new Worker(this.rules, host, enrolment))) - 1;
  }

  /** Given the number of a gateway that has ended, the new gateway takes over that gateway's URL. */
  addGateway(number = this.gateways.length): number {
    if (this.deploying) return number;
    const { redirects, maxClients } = this.#options;
    const options = { publicUrl: redirects ? this.#urlOf(number) : undefined, maxClients };
    this.gateways[number] = this.#start((host, enrolment) => new Gateway(this.rules, host, enrolment, options));
    this.internet.clusters.set(this.gateways[number], this);
    this.internet.hosts.set(this.#urlOf(number), () => this.gateways[number]!);
    return number;
  }

  /** Starts the real client. Callers take turns at which gateway they try first. `tap` sees all that it receives. */
  call(
    options: ConnectOptions,
    tap?: (data: string | Uint8Array) => void,
    game: Game = this.rules.world.game,
  ): SimulatedClient {
    const { timeline, gateways } = this;
    const lines: SimulatedWebSocket[] = [];
    const channels = new Map<string, SimulatedChannel>();
    let joining = true;
    const platform: Platform = {
      now: () => timeline.now,
      every: (ms, run) =>
        timeline.every(ms, () => {
          run();
          if (typeof options.token === "function") timeline.letPromisesRun();
        }),
      random: this.random,
      scene: async (request) => sceneFor(this.internet.clusterAt(request.url), request),
      open: (url, events) => {
        const message = (data: string | Uint8Array): void => {
          tap?.(data);
          events.message(data);
          if (joining || typeof data === "string") timeline.letPromisesRun();
        };
        const close = (code: number, reason: string): void => {
          events.close(code, reason);
          timeline.letPromisesRun();
        };
        lines.push(Object.assign(this.open(url, { ...events, message, close }), { channels }));
        return lines.at(-1)!;
      },
      call: (_url, events) => {
        const offer = `offer ${channels.size}`;
        channels.set(offer, new SimulatedChannel(this, this.#options.delayMs, offer, events, (bytes) => tap?.(bytes)));
        return channels.get(offer)!;
      },
    };
    const first = this.#callers++;
    const own = gateways.map((_, index) => this.#urlOf((first + index) % gateways.length));
    const home = pageUrl(this.#options.url ?? SIMULATED_URL);
    const urls = own.length > 1 ? [...own, home] : [home];
    const joined = startClient(game, urls, options, platform).finally(() => {
      joining = false;
    });
    return { joined, lines };
  }

  /** A URL that no simulated world has is a host that is down. */
  open(url: string, events: SocketEvents): SimulatedWebSocket {
    const gateway =
      this.internet.hosts.get(pageUrl(url))?.() ?? Object.assign(new Process<Gateway>(this), { alive: false });
    const { delayMs, roundTripMs = 2 * delayMs, jitterMs = 0 } = this.#options;
    const oneWay = (): number => Math.max(0, roundTripMs / 2 + (jitterMs && between(this.random, -jitterMs, jitterMs)));
    return new SimulatedWebSocket(this.timeline, gateway, oneWay, events);
  }

  adminFor(process: Process): ReturnType<typeof simulatedAdmin> {
    return simulatedAdmin(this, process);
  }

  async regions(): Promise<Regions> {
    await this.#started;
    return openRegistry(this.storage.direct(), this.rules, () => this.timeline.now);
  }

  openRaw(gateway = 0): RawWebSocket {
    return new RawWebSocket(this.timeline, this.gateways[gateway]!, this.#options.delayMs);
  }

  /** The entity as a recovery would find it. */
  recoverable(id: string): EntityRecord | undefined {
    const row = this.storage.rows.peek(keyOf.entity(id));
    const progress = row && this.storage.rows.peek(keyOf.progress(regionOfIndexKey(row.indexKey) ?? ""));
    return row && withProgress(progress ? [progress] : [])(this.completed(row.value as EntityRecord));
  }

  /** A stored record with its large fields. */
  completed<R extends BaseRecord>(record: R): R {
    return withLargeFields(logKeysOf(record).map((key) => this.storage.rows.peek(key)))(record);
  }

  regionRecord(region: string): ShardRecord | undefined {
    return this.storage.rows.peek(keyOf.region(region))?.value as ShardRecord | undefined;
  }

  /**
   * The entities that workers hold. It leaves out those of dead workers, and those of a region that has been taken over
   * without its old worker knowing yet.
   */
  residents(type?: string): OwnedEntity[] {
    const owners = new Map<string, ShardRecord | undefined>();
    const residents: OwnedEntity[] = [];
    this.workers.forEach(({ alive, member, address }, worker) => {
      for (const { region, epoch, record, held } of (alive && member?.records({ type })) || []) {
        if (!owners.has(region)) owners.set(region, this.regionRecord(region));
        const owner = owners.get(region);
        if (owner?.worker === address && owner.epoch === epoch) residents.push({ worker, region, epoch, record, held });
      }
    });
    return residents;
  }

  /** Does what a supervisor does when it sees a child process end. */
  announceEnd({ address }: Process): void {
    this.gateways.find(({ alive }) => alive)?.enter((gateway) => gateway.announceEnd(address));
  }

  traced(member: string, step: Trace): void {
    const { kind, region, epoch, id, generation, hop, detail } = step;
    const where = id === undefined ? "" : ` as ${generation}.${hop} in ${region}`;
    this.journal.note(id ?? region, `${kind}${detail ? ` ${detail}` : ""}${where} (epoch ${epoch}, on ${member})`);
    for (const tracer of this.tracers) tracer(step, member);
  }

  logged(entry: LogEntry): void {
    this.logs.push(entry);
    for (const watch of this.logWatchers) watch(entry);
  }

  ended(member: string, ending: ProcessEnd): void {
    this.journal.note(CLUSTER, `${member} ${ending.how}`);
    if (ending.how === "crashed") this.crashes++;
    if (ending.how === "failed") this.journal.violate("failure", `${member} failed: ${ending.error}`);
  }

  #urlOf(gateway: number): string {
    return `${pageUrl(this.#options.url ?? SIMULATED_URL)}${gateway}/`;
  }

  #start<M extends Member>(make: (host: Process, enrolment: Enrolment) => M): Process<M> {
    const process = new Process<M>(this);
    this.#started = this.#started.then(async () => {
      process.start(make(process, { number: await enrol(this.storage.direct(), 1), deadBelow: this.#deadBelow }));
      this.journal.note(CLUSTER, `${process.address} started`);
    });
    this.timeline.waitFor(this.#started);
    return process;
  }
}
