import { AggregatorRegistry, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Bus } from "../../ports/bus.ts";
import { COUNTERS, type Counter as CounterName, type Member, zeroCounts } from "../../ports/host.ts";
import type { HandlerStats } from "../../ports/probe.ts";

const BUCKETS = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1];
const BATCH_SIZE = 100;

/** One process's metrics, as plain data. */
export type MetricsSnapshot = readonly object[];

/** The metrics of one process. */
export class Metrics {
  /** Plain numbers, because some are raised for every frame. */
  readonly counts = zeroCounts();
  readonly #registry = new Registry();
  readonly #gauges = new Map<string, Gauge<"role">>();
  readonly #members = new Map<string, Pick<Member, "gauges">>();
  /** Durations wait here and go to the histograms in batches, which costs less than observing each at once. */
  readonly #pending = { tick: [] as number[], frames: [] as number[], store: [] as number[] };
  readonly #times = {
    tick: this.#histogram("tick", "Time that a worker took for one tick of all its regions"),
    frames: this.#histogram("frames", "Time that a gateway took for one round of frames"),
    store: this.#histogram("store", "Time that a call to the store took, with its wait for a connection"),
  };

  /** `label` distinguishes this process's series from those of the other processes on the same `/metrics` page. */
  constructor(label: string, bus: Bus, handlers: readonly HandlerStats[]) {
    this.#registry.setDefaultLabels({ process: label });
    for (const name of Object.keys(COUNTERS) as CounterName[])
      this.total(name, COUNTERS[name], () => this.counts[name]);
    this.total("bus_dropped", "Packets that the bus dropped", () => bus.dropped);
    this.total("cpu_seconds", "Processor time used", () => {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1e6;
    });
    new Counter({
      name: "marchland_handler_seconds_total",
      help: "Time spent in each handler. For a quick handler, it is estimated from a sample of the calls",
      labelNames: ["type", "handler"],
      registers: [this.#registry],
      collect(): void {
        this.reset();
        for (const { type, name, totalMs } of handlers) this.inc({ type, handler: name }, totalMs / 1000);
      },
    });
  }

  total(name: string, help: string, read: () => number): void {
    new Counter({
      name: `marchland_${name}_total`,
      help,
      registers: [this.#registry],
      collect(): void {
        this.reset();
        this.inc(read());
      },
    });
  }

  watch(role: string, member: Pick<Member, "gauges">): void {
    this.#members.set(role, member);
  }

  timed(what: "tick" | "frames" | "store", ms: number): void {
    if (this.#pending[what].push(ms) >= BATCH_SIZE) this.#observePending(what);
  }

  snapshot(): Promise<MetricsSnapshot> {
    this.#observePending("tick");
    this.#observePending("frames");
    this.#observePending("store");
    for (const [role, member] of this.#members) {
      for (const [name, value] of Object.entries(member.gauges())) this.#gauge(name).set({ role }, value);
    }
    return this.#registry.getMetricsAsJSON();
  }

  #observePending(what: "tick" | "frames" | "store"): void {
    for (const ms of this.#pending[what].splice(0)) this.#times[what].observe(ms / 1000);
  }

  #gauge(name: string): Gauge<"role"> {
    let gauge = this.#gauges.get(name);
    if (!gauge) {
      const help = `Present size: ${name.replaceAll("_", " ")}`;
      gauge = new Gauge({ name: `marchland_${name}`, help, labelNames: ["role"], registers: [this.#registry] });
      this.#gauges.set(name, gauge);
    }
    return gauge;
  }

  #histogram(name: string, help: string): Histogram {
    return new Histogram({ name: `marchland_${name}_seconds`, help, buckets: BUCKETS, registers: [this.#registry] });
  }
}

/** In Prometheus's text format. */
export function metricsText(snapshots: readonly MetricsSnapshot[]): Promise<string> {
  return AggregatorRegistry.aggregate([...snapshots]).metrics();
}
