import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { parentBus } from "../adapters/bus/child.ts";
import { memoryBus } from "../adapters/bus/memory.ts";
import { defaultConnections, openStore } from "../adapters/store/index.ts";
import { lockFolder } from "../adapters/store/lock.ts";
import { Addresses } from "../adapters/transport/addresses.ts";
import { InputError } from "../base/errors.ts";
import type { Admin } from "../game/admin.ts";
import type { Game } from "../game/game.ts";
import type { World } from "../game/setup.ts";
import { Gateway } from "../gateway/gateway.ts";
import { EVERYONE } from "../ports/bus.ts";
import { removeRow } from "../ports/store.ts";
import { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import { CLOSE_CODES } from "../protocol/wire/constants.ts";
import { Worker } from "../worker/worker.ts";
import type { DevHooks } from "./admin/dev-hooks.ts";
import { Metrics, metricsText } from "./admin/metrics.ts";
import { openRegistry, type Regions } from "./admin/registry.ts";
import { realHost, type Services } from "./host.ts";
import { adminRoutes } from "./http/admin-routes.ts";
import { guardConnections } from "./http/connection-limits.ts";
import { listen, mount, prefixOf, type Upgrader, urlOf } from "./http/http.ts";
import { type Readiness, StoreHealth } from "./http/readiness.ts";
import { gatewayRoutes } from "./http/routes.ts";
import { socketsOf } from "./http/sockets.ts";
import { UdpService } from "./http/udp.ts";
import { type Loaded, loadRules } from "./load/load.ts";
import { openLog } from "./log.ts";
import { enrol } from "./migrate/prepare.ts";
import { checkServeOptions, isFolder, type ServeOptions } from "./options.ts";
import { joinWorld, openSharedBus, PING_ADDRESS } from "./processes/cluster.ts";
import { type ForkPlan, type ForkRole, Forks } from "./processes/forks.ts";
import { Lifetime } from "./processes/lifetime.ts";
import { runMember } from "./processes/run-member.ts";
import { SocketDispatcher } from "./processes/socket-dispatcher.ts";
import { until } from "./until.ts";
import { VERSION } from "./version.ts";
import { Watchdog } from "./watchdog/watchdog.ts";

/** A gateway whose workers are elsewhere may have none yet, so start-up waits for health no longer than this. */
const HEALTHY_WITHIN_MS = 2000;

// biome-ignore lint/suspicious/noExplicitAny: only with `any` does a plain `RunningWorld` take the world of every game
export interface RunningWorld<G extends Game = any> extends Regions {
  /** Sends to, reads and manages the world's players and services. */
  readonly admin: Admin<G>;
  /** Where the viewer is, and what clients connect to. On a shared server that is not listening yet, only the path. */
  readonly url: string;
  /** Settles when the world has stopped. It rejects if the world could not go on, or could not save everything. */
  readonly closed: Promise<void>;
  /** Saves everything and stops. It rejects if the store did not take it all within the grace time. A shared server stays open. */
  close(): Promise<void>;
}

export interface StartOptions extends ServeOptions {
  readonly devHooks?: DevHooks;
  /** The process runs nothing but this world, so a hang may end it. */
  readonly ownsProcess?: boolean;
  /** The code is new, so its predecessor's hangs say nothing about it. */
  readonly releasesQuarantine?: boolean;
}

/** Runs a world in this process, and resolves once players can join. */
export async function serve<G extends Game>(world: World<G>, options: ServeOptions = {}): Promise<RunningWorld<G>> {
  checkServeOptions(options);
  return start(loadRules(world, options), options, null);
}

/** As `serve`, with checked options, and with the workers and gateways that the plan forks. */
export async function start(loaded: Loaded, options: StartOptions, plan: ForkPlan | null): Promise<RunningWorld> {
  const lifetime = new Lifetime();
  try {
    const prefix = prefixOf(options.path ?? "/");
    const assembled = assemble(lifetime, loaded, options, prefix, plan);
    const { server, regions, admin } = await Promise.race([assembled, lifetime.closed.then(() => assembled)]);
    // The race has handled `life.closed`, and a failure that nobody awaits should still end the process.
    const closed = lifetime.closed.then();
    return {
      ...regions,
      admin,
      get url(): string {
        return urlOf(server, prefix);
      },
      closed,
      close(): Promise<void> {
        lifetime.stop();
        return closed;
      },
    };
  } catch (error) {
    lifetime.stop(error);
    await lifetime.closed.catch(() => {});
    throw error;
  }
}

async function assemble(
  lifetime: Lifetime,
  loaded: Loaded,
  options: StartOptions,
  prefix: string,
  plan: ForkPlan | null,
): Promise<{ server: Server; regions: Regions; admin: Admin }> {
  const { rules, warnings } = loaded;
  const { role = "all", logLevel } = options;
  const log = openLog(logLevel);
  const where = options.store || options.data || ".marchland/world";
  if (isFolder(where)) lifetime.defer(await lockFolder(where));
  const processes = 1 + (plan ? plan.counts.worker + plan.counts.gateway : 0);
  const { storeConnections = defaultConnections(processes) } = options;
  const store = await openStore(where, { connections: storeConnections });
  lifetime.defer(() => store.close());
  const lease = await joinWorld(store, rules, where, options.bus, log);
  lifetime.defer(() => lease?.release());
  const runId = lease?.run.id ?? "";
  const fail = (message: string): void => lifetime.stop(new InputError(message));
  const storeHealth = new StoreHealth(log);
  let ping = (): void => {};
  lease?.keep({
    renewed(error): void {
      storeHealth.note(error);
      ping();
    },
    lost: () => fail("another process has taken the store over, since this one had not reached it for too long"),
  });

  const hub = plan && !options.bus ? parentBus() : null;
  const bus = options.bus ? await openSharedBus(options.bus, runId, log) : (hub ?? memoryBus());
  lifetime.defer(() => bus.close());
  if (options.bus) ping = (): void => bus.send(PING_ADDRESS, null);

  const first = await enrol(store);
  const second = await enrol(store);
  // A member with a lower number is dead: its process has lost the folder's lock, or belongs to an earlier run.
  const deadBelow = lease?.run.firstMember ?? first;

  const server = options.server ?? (await listen(options.host ?? "127.0.0.1", options.port ?? 4000));
  if (!options.server) lifetime.defer(() => server.close().closeAllConnections());

  for (const warning of warnings) log("warn", warning);
  if (options.releasesQuarantine) await store.commit((await store.list([indexKeyOf.hangs])).map(removeRow));
  const hasPeers = Boolean(options.bus);
  const probe = new Watchdog({ store: where, logLevel, hasPeers, kills: options.ownsProcess ?? false }, log);
  lifetime.defer(() => probe.stop());
  const metrics = new Metrics("main", bus, probe.handlers);
  const services: Services = { store, storeHealth, bus, log, metrics, probe, fail };
  const host = realHost(services, rules);

  const isHere = (part: ForkRole): boolean => (role === "all" || role === part) && !plan?.counts[part];
  const gateway = isHere("gateway") ? new Gateway(rules, host, { number: first, deadBelow }, options) : null;
  const worker = isHere("worker") ? new Worker(rules, host, { number: second, deadBelow }) : null;
  const udp = new UdpService(server, options, log);
  lifetime.defer(() => udp.close());
  const sockets = gateway && socketsOf(gateway, host, udp, options);
  const dispatcher = plan?.counts.gateway ? new SocketDispatcher(() => host.count("logins_refused")) : null;

  // The parent may run no member of its own, so it announces a child's end under an address of its own.
  const packets = new PacketWriter(host, "parent", rules.digest, () => {});
  const forkAll = (part: ForkRole): Forks | null => {
    if (!plan?.counts[part]) return null;
    const bound = server.address() as AddressInfo;
    const { server: _server, devHooks: _devHooks, ...plain } = { ...options, storeConnections };
    const config = { store: where, runId, version: VERSION, digest: rules.digest, deadBelow, options: plain, bound };
    const forks = new Forks(part, plan, config, {
      log,
      withheld: () => udp.descriptors,
      forked(child): void {
        hub?.attach(child);
        if (part === "gateway") dispatcher?.attach(child);
      },
      ended(member): void {
        packets.post(EVERYONE, { kind: "gone", member });
        packets.flush();
      },
    });
    metrics.total(`${part}_restarts`, `Forked ${part}s that were replaced`, () => forks.restarts);
    return forks;
  };
  const [workers, gateways] = [forkAll("worker"), forkAll("gateway")];

  const regions = openRegistry(store, rules, Date.now);
  const addresses = new Addresses(options, () => host.count("addresses_refused"));
  const dropped = (): void => host.count("requests_dropped");
  const upgrader: Upgrader | null =
    dispatcher ??
    (sockets && {
      upgrade(request, stream, head): void {
        release?.(stream);
        sockets.upgrade(request, stream, head);
      },
    });
  const players = upgrader && { viewer: gatewayRoutes(loaded, options, services, regions), sockets: upgrader };
  const parts = [gateway, worker, gateways, workers];
  const healthy = (): boolean => !lifetime.ending && parts.every((part) => part?.healthy ?? true);
  const text = async (): Promise<string> => {
    const forked = await Promise.all([gateways?.snapshots() ?? [], workers?.snapshots() ?? []]);
    return metricsText([await metrics.snapshot(), ...forked.flat()]);
  };
  const readiness = async (): Promise<Readiness> => ({
    members: healthy(),
    store: storeHealth.ok && [workers, gateways].every((forks) => forks?.storeOk ?? true),
  });
  const { adminToken } = options;
  const admin = adminRoutes(host.admin, rules.catalog, adminToken, log);
  lifetime.defer(mount(server, prefix, { addresses, healthy, readiness, metrics: text, adminToken, admin, players }));
  const release = options.server ? null : guardConnections(server, addresses, dropped);

  // Workers stop after gateways, so that they receive the gateways' last messages about each player.
  if (workers) lifetime.defer((orderly) => workers.stop(orderly));
  if (worker) {
    metrics.watch("worker", worker);
    lifetime.defer(runMember(worker, services, options.graceSeconds));
  }
  if (gateway) {
    metrics.watch("gateway", gateway);
    lifetime.defer(() => sockets?.close(CLOSE_CODES.restarting, "restarting"));
    lifetime.defer(runMember(gateway, services, options.graceSeconds));
  }
  if (gateways) lifetime.defer((orderly) => gateways.stop(orderly));

  if (gateway) await udp.start();
  await Promise.all([workers?.started(), gateways?.started()]);
  await until(healthy, HEALTHY_WITHIN_MS);
  log("info", "serving", { role, members: [gateway?.address, worker?.address].filter(Boolean), digest: rules.digest });
  return { server, regions, admin: host.admin };
}
