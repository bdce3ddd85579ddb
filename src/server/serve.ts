import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { parentBus } from "../adapters/bus/child.ts";
import { memoryBus } from "../adapters/bus/memory.ts";
import { defaultConnections, openStore } from "../adapters/store/index.ts";
import { claimFolder } from "../adapters/store/lock.ts";
import { Addresses } from "../adapters/transport/addresses.ts";
import { InputError } from "../base/errors.ts";
import { TIMES } from "../base/limits.ts";
import type { Admin } from "../game/admin.ts";
import type { Game } from "../game/game.ts";
import type { World } from "../game/setup.ts";
import { EVERYONE } from "../ports/bus.ts";
import { removeRow } from "../ports/store.ts";
import { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import type { DevHooks } from "./admin/dev-hooks.ts";
import { Metrics, metricsText } from "./admin/metrics.ts";
import { openRegistry, type Regions } from "./admin/registry.ts";
import { Incoming } from "./deploy/incoming.ts";
import { type DeployReport, Outgoing } from "./deploy/outgoing.ts";
import { readDeploys } from "./deploy/state.ts";
import { realHost, type Services } from "./host.ts";
import { adminRoutes } from "./http/admin-routes.ts";
import { guardConnections } from "./http/connection-limits.ts";
import { RequestGate } from "./http/gate.ts";
import { mount, prefixOf, type Upgrader, urlOf } from "./http/http.ts";
import { ListeningPort, portInUse } from "./http/port.ts";
import { type Readiness, StoreHealth } from "./http/readiness.ts";
import { gatewayRoutes } from "./http/routes.ts";
import { UdpService } from "./http/udp.ts";
import { type Loaded, loadRules } from "./load/load.ts";
import { openLog } from "./log.ts";
import { enrol } from "./migrate/prepare.ts";
import { checkServeOptions, isFolder, type ServeOptions } from "./options.ts";
import { joinWorld, openSharedBus, PING_ADDRESS } from "./processes/cluster.ts";
import { type ForkPlan, type ForkRole, Forks } from "./processes/forks.ts";
import type { Lease } from "./processes/lease.ts";
import { Lifetime } from "./processes/lifetime.ts";
import { GatewayRunner, type Runner, type RunnerStep, WorkerRunner } from "./processes/runners.ts";
import { SocketDispatcher } from "./processes/socket-dispatcher.ts";
import type { Supervision } from "./processes/supervisor.ts";
import { until } from "./until.ts";
import { VERSION } from "./version.ts";
import { Watchdog } from "./watchdog/watchdog.ts";

/** A gateway whose workers are elsewhere may have none yet, so start-up waits for health no longer than this. */
const HEALTHY_WITHIN_MS = 2000;
/** How long a process that a deploy has replaced goes on answering the HTTP requests that it has. */
const LAST_ANSWERS_MS = TIMES.routeMs;

// biome-ignore lint/suspicious/noExplicitAny: only with `any` does a plain `RunningWorld` take the world of every game
export interface RunningWorld<G extends Game = any> extends Regions {
  /** Sends to, reads and manages the world's players and services. */
  readonly admin: Admin<G>;
  /** Where the viewer is, and what clients connect to. On a shared server that is not listening yet, only the path. */
  readonly url: string;
  /** Settles when the world has stopped, or a deploy has replaced this process. It rejects if the world could not go on, or could not save everything. */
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
  readonly supervision?: Supervision | null;
}

export interface StartedWorld extends RunningWorld {
  /** As `marchland reload`. */
  reload(): Promise<DeployReport>;
}

/** Runs a world in this process, and resolves once players can join. */
export async function serve<G extends Game>(world: World<G>, options: ServeOptions = {}): Promise<RunningWorld<G>> {
  checkServeOptions(options);
  return start(loadRules(world, options), options, null);
}

/** As `serve`, with checked options, and with the workers and gateways that the plan forks. */
export async function start(loaded: Loaded, options: StartOptions, plan: ForkPlan | null): Promise<StartedWorld> {
  const lifetime = new Lifetime();
  try {
    const prefix = prefixOf(options.path ?? "/");
    const assembled = assemble(lifetime, loaded, options, prefix, plan);
    const { server, regions, admin, reload } = await Promise.race([assembled, lifetime.closed.then(() => assembled)]);
    // The race has handled `life.closed`, and a failure that nobody awaits should still end the process.
    const closed = lifetime.closed.then();
    return {
      ...regions,
      admin,
      reload,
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
): Promise<Pick<StartedWorld, "admin" | "reload"> & { server: Server; regions: Regions }> {
  const { rules, warnings } = loaded;
  const { role = "all", logLevel, deployId = null, supervision = null } = options;
  const succession = supervision?.succession;
  const roles = (["gateway", "worker"] as const).filter((part) => role === "all" || role === part);
  const log = openLog(logLevel);
  const where = options.store || options.data || ".marchland/world";
  const lock = isFolder(where) ? await claimFolder(where, deployId !== null || succession !== undefined) : null;
  lifetime.defer(() => lock?.release());
  const processes = 1 + (plan ? plan.counts.worker + plan.counts.gateway : 0);
  const { storeConnections = defaultConnections(processes) } = options;
  const store = await openStore(where, { connections: storeConnections });
  lifetime.defer(() => store.close());

  const admission = await joinWorld({ store, rules, roles, lock, bus: options.bus, deployId, succession, log });
  const { generation } = admission;
  const incoming = admission instanceof Incoming ? admission : null;
  let lease: Lease | null = admission instanceof Incoming ? null : admission.lease;
  lifetime.defer(() => Promise.all([incoming?.leave(), lease?.release()]));
  const run = incoming?.attempt.run ?? lease?.run;
  const runId = run?.id ?? "";
  const fail = (message: string): void => lifetime.stop(new InputError(message));
  const storeHealth = new StoreHealth(log);
  let ping = (): void => {};
  const keepLease = (): void =>
    lease?.keep({
      renewed(error): void {
        storeHealth.note(error);
        ping();
      },
      async lost(): Promise<void> {
        // A deploy ends the run too, and then `Outgoing` stops this process.
        if ((await readDeploys(store).catch(() => null))?.state.generation !== generation + 1)
          fail("another process has taken the store over, since this one had not reached it for too long");
      },
    });
  keepLease();

  const hub = plan && !options.bus ? parentBus() : null;
  const bus = options.bus ? await openSharedBus(options.bus, runId, log) : (hub ?? memoryBus());
  lifetime.defer(() => bus.close());
  if (options.bus) ping = (): void => bus.send(PING_ADDRESS, null);

  const first = await enrol(store);
  const second = await enrol(store);
  // A member with a lower number is dead: its process has lost the folder's lock, or belongs to an earlier run.
  const deadBelow = run?.firstMember ?? first;

  const port = options.server
    ? null
    : new ListeningPort(options.host ?? "127.0.0.1", supervision?.port ?? options.port ?? 4000);
  const server = options.server ?? port!.server;
  lifetime.defer(() => port?.close());
  if (port && !(await port.tryToListen()) && !incoming) throw portInUse(port.host, port.port);

  for (const warning of warnings) log("warn", warning);
  const hasPeers = Boolean(options.bus);
  const probe = new Watchdog({ store: where, logLevel, hasPeers, kills: options.ownsProcess ?? false }, log);
  lifetime.defer(() => probe.stop());
  const metrics = new Metrics("main", bus, probe.handlers);
  const services: Services = { store, storeHealth, bus, log, metrics, probe, fail };
  const host = realHost(services, rules);

  const isHere = (part: ForkRole): boolean => roles.includes(part) && !plan?.counts[part];
  const contextOf = (number: number) => ({ rules, host, services, options, enrolment: { number, deadBelow } });
  const udp = new UdpService(server, options, log);
  const gateway = isHere("gateway") ? new GatewayRunner(contextOf(first), udp) : null;
  const worker = isHere("worker") ? new WorkerRunner(contextOf(second)) : null;
  const dispatcher = plan?.counts.gateway ? new SocketDispatcher(() => host.count("logins_refused")) : null;

  // The parent may run no member of its own, so it announces a child's end under an address of its own.
  const packets = new PacketWriter(host, "parent", rules.digest, () => {});
  const forkAll = (part: ForkRole): Forks | null => {
    if (!plan?.counts[part]) return null;
    const { server: _server, devHooks: _hooks, supervision: _supervision, ...plain } = { ...options, storeConnections };
    const config = { store: where, runId, version: VERSION, digest: rules.digest, deadBelow, options: plain };
    const forks = new Forks(part, plan, config, {
      log,
      withheld: () => udp.descriptors,
      bound: () => server.address() as AddressInfo | null,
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
  const runners: Runner[] = [workers, worker, gateway, gateways].filter((runner) => runner !== null);
  const step = async (name: RunnerStep): Promise<void> => void (await Promise.all(runners.map((it) => it.step(name))));
  const countPlayers = (): number => runners.reduce((sum, { players }) => sum + players, 0);

  const regions = openRegistry(store, rules, Date.now);
  const addresses = new Addresses(options, () => host.count("addresses_refused"));
  const dropped = (): void => host.count("requests_dropped");
  const upgrader: Upgrader | null =
    dispatcher ??
    (gateway && {
      upgrade(request, stream, head): void {
        release?.(stream);
        gateway.upgrade(request, stream, head);
      },
    });
  const players = upgrader && { viewer: gatewayRoutes(loaded, options, services, regions, host), sockets: upgrader };
  // A liveness probe must not end a process that is waiting for its deploy.
  let isWaiting = incoming !== null;
  const isPlayable = (): boolean => !lifetime.ending && runners.every((runner) => runner.healthy);
  const healthy = (): boolean => isWaiting || isPlayable();
  const text = async (): Promise<string> => {
    const forked = await Promise.all([gateways?.snapshots() ?? [], workers?.snapshots() ?? []]);
    return metricsText([await metrics.snapshot(), ...forked.flat()]);
  };
  const readiness = async (): Promise<Readiness> => ({
    members: isPlayable(),
    store: storeHealth.ok && [workers, gateways].every((forks) => forks?.storeOk ?? true),
  });
  const { adminToken } = options;
  const reload = (): Promise<DeployReport> => outgoing.reload();
  const admin = adminRoutes(host.admin, rules.catalog, reload, adminToken, log);
  const gate = new RequestGate();
  lifetime.defer(
    mount(server, prefix, { addresses, gate, healthy, readiness, metrics: text, adminToken, admin, players }),
  );
  const release = port && guardConnections(server, addresses, dropped);
  // Workers stop after gateways, so that they receive the gateways' last messages about each player.
  for (const runner of runners) lifetime.defer((orderly) => runner.stop(orderly));

  await Promise.all([gateway && udp.prepare(), workers?.started(), gateways?.started()]);
  const bind = async (inherited?: Supervision["listener"]): Promise<void> => {
    await port?.acquire(inherited);
    await step("bind");
  };
  if (incoming) {
    log("info", "ready to take over", { role });
    const awaited = server.listening ? null : port;
    const outcome = await incoming.takeOver({ awaited, bind: () => bind(supervision?.listener) });
    lease = outcome.lease;
    keepLease();
    for (const warning of outcome.warnings) log("warn", warning);
    await gate.awaitRush();
  } else await bind();
  if (options.releasesQuarantine) await store.commit((await store.list([indexKeyOf.hangs])).map(removeRow));
  await step("start");
  if (port) supervision?.serving(port.port);

  const outgoing: Outgoing = new Outgoing({
    store,
    log,
    lease,
    generation,
    supervision,
    describe: () => ({ roles, port: port?.port ?? null, players: countPlayers() }),
    pause: async () => void (await Promise.all([step("pause"), port?.release(supervision?.passOn)])),
    dismiss: () => step("dismiss"),
    resume: () => step("start").then(() => bind()),
    stop(failure): void {
      if (failure === undefined) lifetime.defer(() => gate.finish(LAST_ANSWERS_MS));
      lifetime.stop(failure);
    },
  });
  if (lifetime.ending) await outgoing.close();
  else lifetime.defer(() => outgoing.close());
  gate.open();
  void incoming?.report(countPlayers);
  await until(isPlayable, HEALTHY_WITHIN_MS);
  isWaiting = false;
  log("info", "serving", { role, members: [gateway?.address, worker?.address].filter(Boolean), digest: rules.digest });
  return { server, regions, admin: host.admin, reload };
}
