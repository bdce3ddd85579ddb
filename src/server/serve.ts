import type { Server } from "node:http";
import { InputError } from "../base/errors.ts";
import { parentBus } from "../bus/child.ts";
import { memoryBus } from "../bus/memory.ts";
import { Worker } from "../cluster/worker.ts";
import { Gateway } from "../gateway/gateway.ts";
import { CLOSE_CODES } from "../protocol/wire.ts";
import { openStore } from "../store/index.ts";
import { lockFolder } from "../store/lock.ts";
import { WebSockets } from "../transport/websocket.ts";
import type { World } from "../world/setup.ts";
import { joinWorld, openSharedBus } from "./cluster.ts";
import { drive, until } from "./drive.ts";
import { enrol } from "./enrol.ts";
import { type ForkPlan, Forks } from "./forks.ts";
import { gridRoutes } from "./grid-routes.ts";
import { realHost, type Services } from "./host.ts";
import { listen, mount, prefixOf, urlOf } from "./http.ts";
import { type Loaded, loadRules } from "./load.ts";
import { openLog } from "./log.ts";
import { Metrics, metricsText } from "./metrics.ts";
import { checkServeOptions, isFolder, type ServeOptions } from "./options.ts";
import { openRegistry, type Regions } from "./registry.ts";
import { UdpService } from "./udp.ts";
import { viewerRoutes } from "./viewer.ts";
import type { Workshop } from "./workshop.ts";

/** A gateway whose workers are elsewhere may have none yet, so start-up waits for health no longer than this. */
const HEALTHY_WITHIN_MS = 2000;

export interface RunningWorld extends Regions {
  /** Where the viewer is, and what clients connect to. On a shared server that is not listening yet, only the path. */
  readonly url: string;
  /** Settles when the world has stopped. It rejects if the world stopped by itself, because it could not go on. */
  readonly closed: Promise<void>;
  /** Stops with nothing lost. A shared server stays open. */
  close(): Promise<void>;
}

export interface StartOptions extends ServeOptions {
  readonly workshop?: Workshop;
}

/** Runs a world in this process, and resolves once players can join. */
export async function serve(world: World, options: ServeOptions = {}): Promise<RunningWorld> {
  checkServeOptions(options);
  return start(loadRules(world, options), options, null);
}

/** What has been started, to be stopped last first. */
class Lifetime {
  readonly closed: Promise<void>;
  readonly #steps: ((orderly: boolean) => unknown)[] = [];
  #settle!: (outcome: Promise<void>) => void;
  #stopping: Promise<void> | undefined;

  constructor() {
    this.closed = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  get ending(): boolean {
    return this.#stopping !== undefined;
  }

  defer(step: (orderly: boolean) => unknown): void {
    this.#steps.push(step);
  }

  stop(orderly: boolean, failure?: Error): Promise<void> {
    if (this.#stopping) return this.#stopping;
    this.#stopping = this.#unwind(orderly);
    this.#settle(this.#stopping.then(() => failure && Promise.reject(failure)));
    return this.#stopping;
  }

  async #unwind(orderly: boolean): Promise<void> {
    // A member may fail in the middle of its own turn.
    await Promise.resolve();
    for (const step of this.#steps.toReversed()) await step(orderly);
  }
}

/** As `serve`, with checked options, and with the workers in processes of their own if there is a plan for that. */
export async function start(loaded: Loaded, options: StartOptions, plan: ForkPlan | null): Promise<RunningWorld> {
  const life = new Lifetime();
  try {
    const prefix = prefixOf(options.path ?? "/");
    const assembled = assemble(life, loaded, options, prefix, plan);
    const { server, regions } = await Promise.race([assembled, life.closed.then(() => assembled)]);
    return {
      ...regions,
      get url(): string {
        return urlOf(server, prefix);
      },
      // The race has handled `life.closed`, and a failure that nobody awaits should still end the process.
      closed: life.closed.then(),
      close: () => life.stop(true),
    };
  } catch (error) {
    await life.stop(false);
    throw error;
  }
}

async function assemble(
  life: Lifetime,
  { rules, warnings, sounds }: Loaded,
  options: StartOptions,
  prefix: string,
  plan: ForkPlan | null,
): Promise<{ server: Server; regions: Regions }> {
  const { role = "all", logLevel } = options;
  const where = options.store || options.data || ".marchland/world";
  if (isFolder(where)) life.defer(await lockFolder(where));
  const store = await openStore(where);
  life.defer(() => store.close());
  const worldId = await joinWorld(store, rules, where, options.bus);

  const hub = plan && !options.bus ? parentBus() : null;
  const bus = options.bus ? await openSharedBus(options.bus, worldId) : (hub ?? memoryBus());
  life.defer(() => bus.close());

  const first = await enrol(store);
  const second = await enrol(store);
  // Whoever enrolled earlier did so under the folder's lock, and has lost it.
  const deadBelow = isFolder(where) ? first : 0;

  const server = options.server ?? (await listen(options.host ?? "127.0.0.1", options.port ?? 4000));
  if (!options.server) life.defer(() => server.close().closeAllConnections());

  const log = openLog(logLevel);
  for (const warning of warnings) log("warn", warning);
  const metrics = new Metrics("main", bus);
  const fail = (message: string): void => void life.stop(false, new InputError(message));
  const services: Services = { store, bus, log, metrics, fail };
  const host = realHost(services);

  const gateway = role === "worker" ? null : new Gateway(rules, host, { number: first, deadBelow }, options);
  const worker = role === "gateway" || plan ? null : new Worker(rules, host, { number: second, deadBelow });
  const udp = new UdpService(server, options, log);
  life.defer(() => udp.close());
  const orders = { store: where, bus: options.bus, worldId, digest: rules.digest, deadBelow, logLevel };
  const forks =
    plan &&
    new Forks(plan, orders, {
      log,
      withheld: () => udp.descriptors,
      forked: (child) => hub?.attach(child),
      ended: (address) => gateway?.bury(address),
    });
  const regions = openRegistry(store, rules, Date.now);
  const maps = new Map([...rules.atlas.spaces].map(([name, { map }]) => [name, map]));
  const players = gateway && {
    viewer: viewerRoutes(maps, sounds, rules).route("/", gridRoutes(regions, rules.atlas.first.name)),
    sockets: new WebSockets({
      accept: (socket) => gateway.accept(socket),
      origins: options.origins,
      cutOff: () => host.count("clients_cut_off"),
      answer: (offer, localAddress, events) => udp.answer(offer, localAddress, events),
    }),
  };
  const healthy = (): boolean => !life.ending && [gateway, worker, forks].every((part) => part?.healthy ?? true);
  const text = async (): Promise<string> =>
    metricsText([await metrics.snapshot(), ...((await forks?.snapshots()) ?? [])]);
  life.defer(mount(server, prefix, { healthy, metrics: text, adminToken: options.adminToken, players }));

  // The workers outlast the gateway, to take its last word on each player.
  if (forks) {
    metrics.total("worker_restarts", "Forked workers that were replaced", () => forks.restarts);
    life.defer((orderly) => forks.stop(orderly));
  }
  if (worker) {
    metrics.watch("worker", worker);
    life.defer(drive(worker, services));
  }
  if (gateway) {
    metrics.watch("gateway", gateway);
    life.defer(() => players?.sockets.close(CLOSE_CODES.restarting, "restarting"));
    life.defer(drive(gateway, services));
  }

  if (gateway) await udp.start();
  await forks?.started();
  await until(healthy, HEALTHY_WITHIN_MS);
  log("info", "serving", { role, members: [gateway?.address, worker?.address].filter(Boolean), digest: rules.digest });
  return { server, regions };
}
