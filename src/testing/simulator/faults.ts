import { between, pick } from "../../base/random.ts";
import type { Cluster } from "./cluster.ts";
import { CLUSTER } from "./journal.ts";
import { type NetworkFaults, NO_FAULTS } from "./network.ts";
import type { Process } from "./process.ts";

/** A longer tick would be a pause, and could add up with one to more than a client waits for its gateway. */
const MOST_OVERLOAD_MS = 600;

/** Draws faults from the seed. Each seed favours a mix of its own, and leaves some kinds out altogether. */
export class Faults {
  readonly #cluster: Cluster;
  /** For each fault that is in force, the function that ends it. */
  readonly #endings = new Set<() => void>();
  /** What the bus does between spells of worse faults. */
  #background: NetworkFaults = NO_FAULTS;
  #active = false;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** `extra` are further faults to draw from. */
  start(extra: readonly (() => void)[] = []): void {
    if (this.#active) return;
    const { random, timeline } = this.#cluster;
    const kinds = [
      () => this.#unreliableBus(),
      () => this.#partition(),
      () => this.#lag(),
      () => this.#pause(),
      () => this.#slowHandlers(),
      () => this.#crashWorker(),
      () => this.#endGateway(),
      () => this.#drainWorker(),
      () => this.#addWorker(),
      () => this.#storeOutage(),
      () => this.#unreliableStore(),
      () => this.#isolateFromStore(),
      ...extra,
    ];
    const mix = kinds.flatMap((kind) => Array.from({ length: Math.floor(random() * 4) }, () => kind));
    const gapMs = between(random, 500, 2500);
    const inject = (): void => {
      if (!this.#active) return;
      pick(random, mix)?.();
      timeline.after(random() < 0.08 ? between(random, 3000, 6000) : random() * gapMs, inject);
    };
    this.#active = true;
    timeline.after(random() * gapMs, inject);
  }

  /** Ends every fault but a pause, which ends by itself, and draws no more. */
  heal(): void {
    this.#active = false;
    for (const endFault of this.#endings) endFault();
    for (const process of [...this.#cluster.workers, ...this.#cluster.gateways]) process.crashCountdown = Infinity;
    this.#note("healed");
  }

  /**
   * Skews one member's clock, by anything from less than a tick to hours. This is not among the default faults, since a
   * game's own test may rely on its timers.
   */
  setClock(): void {
    const { random, workers, gateways } = this.#cluster;
    const process = this.#any([...workers, ...gateways]);
    if (!process) return;
    const ms = Math.round((random() < 0.5 ? -1 : 1) * 10 ** between(random, 1, 7));
    process.skewMs += ms;
    this.#lasting(`the clock of ${process.address} is ${ms} ms ahead`, 8000, () => {
      process.skewMs -= ms;
    });
  }

  /**
   * Makes each tick of one worker, or each round of one gateway, take up to three tick lengths. This is not among the
   * default faults either, since a game's own test may count ticks.
   */
  overload(): void {
    const { random, workers, gateways, rules } = this.#cluster;
    const process = this.#any<Process>(random() < 0.5 ? workers : gateways);
    if (!process || process.overloadMs > 0) return;
    process.overloadMs = Math.ceil(Math.min(between(random, 0.75, 3) * rules.catalog.tickMs, MOST_OVERLOAD_MS));
    this.#lasting(`${process.address} is overloaded, and takes ${process.overloadMs} ms for a tick`, 8000, () => {
      process.overloadMs = 0;
    });
  }

  /**
   * In most runs, has the bus duplicate packets until `heal`, and in some runs lose a few. Short spells of faults seldom
   * meet a rare kind of packet, such as a message that crosses a border.
   */
  degradeBus(): void {
    const { network, random } = this.#cluster;
    this.#background = { ...NO_FAULTS, duplication: random() < 0.7 ? 0.15 : 0, loss: random() < 0.5 ? 0.02 : 0 };
    network.faults = this.#background;
    this.#note(`bus weather ${JSON.stringify(this.#background)} from now on`);
    this.#endings.add(() => {
      network.faults = this.#background = NO_FAULTS;
    });
  }

  #unreliableBus(): void {
    const { network, random } = this.#cluster;
    const some = (most: number): number => (random() < 0.6 ? Number((random() * most).toFixed(2)) : 0);
    const faults = { loss: some(0.4), duplication: some(0.3), jitterMs: some(400), stragglers: some(0.05) };
    network.faults = faults;
    this.#lasting(`bus weather ${JSON.stringify(faults)}`, 6000, () => {
      if (network.faults === faults) network.faults = this.#background;
    });
  }

  #partition(): void {
    const { cuts } = this.#cluster.network;
    const { name, has } = this.#someLinks();
    cuts.add(has);
    this.#lasting(`partition ${name}`, 5000, () => cuts.delete(has));
  }

  #lag(): void {
    const { network, random } = this.#cluster;
    const { name, has } = this.#someLinks();
    const ms = Math.ceil(50 + random() ** 2 * 2950);
    const lag = (from: string, to: string): number => (has(from, to) ? ms : 0);
    network.lags.add(lag);
    this.#lasting(`lag of ${ms} ms ${name}`, 8000, () => network.lags.delete(lag));
  }

  /** Picks some bus links: from one member or from all, to one member or to all. */
  #someLinks(): { name: string; has: (from: string, to: string) => boolean } {
    const { random, workers, gateways } = this.#cluster;
    const end = (): string | undefined => (random() < 0.3 ? undefined : this.#any([...workers, ...gateways])?.address);
    const [receiver, sender] = [end(), end()];
    return {
      name: `from ${sender ?? "all"} to ${receiver ?? "all"}`,
      has: (from, to) => from === (sender ?? from) && to === (receiver ?? to),
    };
  }

  #pause(): void {
    const { random, workers, gateways } = this.#cluster;
    const process = this.#any([...workers, ...gateways]);
    const ms = Math.ceil(between(random, 50, 5000));
    // Overlapping pauses could add up to more than a client waits for its gateway.
    if (process?.paused) return;
    process?.pause(ms);
    if (process) this.#note(`${process.address} paused for ${ms} ms`);
  }

  /** Makes one worker's game code so slow that its busier regions are overloaded. */
  #slowHandlers(): void {
    const worker = this.#any(this.#cluster.workers);
    if (!worker) return;
    const ms = Math.ceil(between(this.#cluster.random, 1, 30));
    worker.probe.callMs = ms;
    this.#lasting(`each handler takes ${ms} ms on ${worker.address}`, 6000, () => {
      worker.probe.callMs = 0;
    });
  }

  #crashWorker(): void {
    const cluster = this.#cluster;
    const worker = this.#any(cluster.workers);
    if (!worker || worker.crashCountdown < Infinity) return;
    if (cluster.random() < 0.3)
      worker.endListeners.add(() => cluster.timeline.after(5, () => cluster.announceEnd(worker)));
    this.#replace(worker, () => cluster.addWorker());
    this.#crash(worker);
  }

  #drainWorker(): void {
    const worker = this.#any(this.#cluster.workers);
    if (!worker) return;
    this.#later(() => this.#cluster.addWorker());
    this.#drain(worker);
  }

  #endGateway(): void {
    const cluster = this.#cluster;
    const gateway = this.#any(cluster.gateways);
    if (!gateway || gateway.draining) return;
    const number = cluster.gateways.indexOf(gateway);
    this.#replace(gateway, () => cluster.gateways[number] === gateway && cluster.addGateway(number));
    if (cluster.random() < 0.7) this.#crash(gateway);
    else this.#drain(gateway);
  }

  #addWorker(): void {
    if (this.#cluster.workers.filter(({ alive }) => alive).length < 5) this.#cluster.addWorker();
  }

  #storeOutage(): void {
    const { storage, random } = this.#cluster;
    const how = random() < 0.6 ? "down" : "full";
    storage[how] = true;
    this.#lasting(`the store is ${how}`, 4000, () => {
      storage[how] = false;
    });
  }

  #unreliableStore(): void {
    const { storage, random } = this.#cluster;
    storage.rejectionRate = Number((random() * 0.5).toFixed(2));
    storage.latencyMs = Math.ceil(4 + random() ** 2 * 400);
    this.#lasting(`store rejects ${storage.rejectionRate} of calls and takes ${storage.latencyMs} ms`, 6000, () =>
      Object.assign(storage, { rejectionRate: 0, latencyMs: 4 }),
    );
  }

  /**
   * Slows or cuts one member's access to the store. The other members go on committing, so what this member has read
   * may be long out of date.
   */
  #isolateFromStore(): void {
    const { storage, random, workers, gateways } = this.#cluster;
    const member = this.#any([...workers, ...gateways])?.address;
    if (member === undefined) return;
    if (random() < 0.4) {
      storage.cutOff.add(member);
      this.#lasting(`${member} cannot reach the store`, 8000, () => storage.cutOff.delete(member));
    } else {
      const ms = Math.ceil(between(random, 200, 5000));
      storage.lagsMs.set(member, ms);
      this.#lasting(`the store takes ${ms} ms for ${member}`, 8000, () => storage.lagsMs.delete(member));
    }
  }

  /** Crashes a process just before one of its next few packets, frames or commits. */
  #crash(process: Process): void {
    process.crashCountdown = Math.floor(this.#cluster.random() * 12);
  }

  #drain(process: Process): void {
    this.#note(`${process.address} begins to drain`);
    process.drain();
  }

  #replace(process: Process, start: () => void): void {
    process.endListeners.add(() => this.#later(start));
  }

  #later(run: () => void): void {
    this.#cluster.timeline.after(this.#cluster.random() * 3000, run);
  }

  #lasting(what: string, mostMs: number, end: () => void): void {
    const { random, timeline } = this.#cluster;
    const endFault = (): void => {
      if (!this.#endings.delete(endFault)) return;
      end();
      this.#note(`end of ${what}`);
    };
    this.#endings.add(endFault);
    this.#note(what);
    timeline.after(between(random, 100, mostMs), endFault);
  }

  #any<P extends Process>(processes: readonly P[]): P | undefined {
    const running = processes.filter(({ alive, member }) => alive && member);
    return pick(this.#cluster.random, running);
  }

  #note(text: string): void {
    this.#cluster.journal.note(CLUSTER, text);
  }
}
