import { InputError, quote } from "../base/errors.ts";
import { type Id, keyOfService, typeOfId } from "../base/ids.ts";
import type { Client, ConnectOptions } from "../client/types.ts";
import type { Admin } from "../game/admin.ts";
import type { Game, ServiceName, TypeName } from "../game/game.ts";
import type { DeepReadonly } from "../game/handlers/scope.ts";
import type { Counter, Member } from "../ports/host.ts";
import { locationOf } from "../protocol/rows/entities.ts";
import type { Values } from "../schema/field.ts";
import type { Grid } from "../space/grid/grid.ts";
import type { RegionOptions } from "../space/grid/regions.ts";
import type { Cell } from "../space/rooms/compass.ts";
import { EntityAudit } from "./audits/entities.ts";
import { watchIndexes } from "./audits/indexes.ts";
import { watchInvariants } from "./audits/invariants.ts";
import { watchProgress } from "./audits/progress.ts";
import { startSampling } from "./audits/samples.ts";
import { StoreAudit } from "./audits/store.ts";
import { simulatedAdmin } from "./simulator/admin.ts";
import type { Cluster, OwnedEntity } from "./simulator/cluster.ts";
import { Faults } from "./simulator/faults.ts";
import { CLUSTER, type Violation } from "./simulator/journal.ts";
import type { LogEntry, Process } from "./simulator/process.ts";
import type { SimulatedWebSocket } from "./simulator/websocket.ts";

/** A copy of an entity as its worker has it, with every field. */
export type ServerEntity<G extends Game = Game, K extends TypeName<G> = TypeName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly space: string;
      readonly x: number;
      readonly y: number;
      readonly z: number;
      readonly heading: number;
      readonly pitch: number;
      readonly roll: number;
      readonly state: DeepReadonly<Values<G["entities"][K]["state"]>>;
      readonly vehicle: Id | null;
      readonly region: string;
      readonly worker: number;
    }
  : never;

/** A copy of a service as its worker has it, with every field. */
export type ServerService<G extends Game = Game, K extends ServiceName<G> = ServiceName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly key: string;
      readonly state: DeepReadonly<Values<G["services"][K]["state"]>>;
      readonly worker: number;
    }
  : never;

const SETTLE_SECONDS = 60;

/** A world in virtual time, which passes only while `connect`, `settle`, `advance` or `until` is awaited. */
export class Simulation<G extends Game = Game> {
  /** Its promises settle while `settle`, `advance` or `until` is awaited. */
  readonly admin: Admin<G>;
  /** @internal */
  readonly cluster: Cluster;
  readonly #faults: Faults;
  readonly #lines = new WeakMap<object, SimulatedWebSocket[]>();

  /** @internal */
  constructor(cluster: Cluster, faults: boolean) {
    this.cluster = cluster;
    this.admin = simulatedAdmin(cluster).admin as never;
    this.#faults = new Faults(cluster);
    new StoreAudit(cluster);
    watchProgress(cluster);
    watchIndexes(cluster);
    watchInvariants(cluster);
    new EntityAudit(cluster, startSampling(cluster));
    if (faults) this.#faults.start();
  }

  /** In seconds since 1970, as `me.time`. */
  get time(): number {
    return this.cluster.timeline.now / 1000;
  }

  get logs(): readonly LogEntry[] {
    return this.cluster.logs;
  }

  /** Totals over all gateways and workers. */
  get counters(): Readonly<Record<Counter, number>> {
    return this.cluster.counters;
  }

  /** The guarantees and invariants that have been broken so far. */
  get violations(): readonly Violation[] {
    return this.cluster.journal.violations;
  }

  /** Runs until a new client is in the world. If it is refused, this rejects as the real `connect` does. */
  async connect(options: ConnectOptions = {}): Promise<Client<G>> {
    const { joined, lines } = this.cluster.call(options);
    const client = await this.settle(joined);
    this.#lines.set(client, lines);
    return client as never;
  }

  /** The id of a client's user, as `admin` takes it. A guest's client does not know its own. */
  userId(client: Client<G>): string {
    const user = this.#lines.has(client) && this.cluster.recoverable(client.me.id)?.player?.user;
    if (!user) throw new InputError("userId takes a client of this simulation's connect, whose character still exists");
    return user;
  }

  /** Runs until a promise has settled, such as one of `admin`, and gives its result. Rejects if that takes longer than `seconds`. */
  async settle<T>(promise: Promise<T>, seconds = SETTLE_SECONDS): Promise<T> {
    let settled = false;
    const settle = (): void => {
      settled = true;
    };
    promise.then(settle, settle);
    await this.until(() => settled, seconds);
    return promise;
  }

  async advance(seconds: number): Promise<void> {
    await this.cluster.timeline.run(millisecondsIn(seconds));
  }

  /** Runs until the condition holds, and rejects if that takes longer than `seconds`. */
  async until(condition: () => unknown, seconds = 10): Promise<void> {
    if (await this.cluster.timeline.run(millisecondsIn(seconds), condition)) return;
    throw new Error(`after ${seconds} s of virtual time, this still does not hold: ${condition}`);
  }

  /** The entities of the regions that are awake. One that is between two regions at this instant is missing. */
  entities<K extends TypeName<G> = TypeName<G>>(type?: K): ServerEntity<G, K>[] {
    const found = new Map<string, OwnedEntity>();
    for (const resident of this.cluster.residents(type)) {
      const { id } = resident.record;
      if (!(resident.held && found.has(id))) found.set(id, resident);
    }
    return Array.from(found.values(), ({ record, region, worker }) => {
      const { id, whereabouts } = record;
      const [state, vehicle] = [
        structuredClone(record.state),
        whereabouts.ride?.untilMs === null ? whereabouts.ride.on : null,
      ];
      return { id, type: typeOfId(id), ...locationOf(record), state, vehicle, region, worker } as never;
    });
  }

  /** The services that are in memory. */
  services<K extends ServiceName<G> = ServiceName<G>>(type?: K): ServerService<G, K>[] {
    return this.cluster.workers.flatMap(({ alive, member }, worker) =>
      (alive && member ? member.services() : [])
        .filter(({ id }) => type === undefined || typeOfId(id) === type)
        .map(
          ({ id, state }) =>
            ({ id, type: typeOfId(id), key: keyOfService(id), state: structuredClone(state), worker }) as never,
        ),
    );
  }

  /** The rooms that are live. */
  rooms(): (Cell & { space: string })[] {
    return this.cluster.workers.flatMap(({ alive, member }) => (alive && member ? [...member.liveRooms()] : []));
  }

  /**
   * `grid`, `addRegion` and `removeRegion` work as in a running world. Gateways and workers follow a change as time
   * passes.
   */
  grid(space: string): Promise<Grid> {
    return this.cluster.regions().then((regions) => regions.grid(space));
  }

  addRegion(space: string, region: RegionOptions): Promise<void> {
    return this.cluster.regions().then((regions) => regions.addRegion(space, region));
  }

  removeRegion(space: string, name: string): Promise<void> {
    return this.cluster.regions().then((regions) => regions.removeRegion(space, name));
  }

  /**
   * Returns the new worker's number. Workers and gateways are each numbered from 0, in the order in which they were
   * started.
   */
  addWorker(): number {
    return this.cluster.addWorker();
  }

  crashWorker(worker: number): void {
    numbered(this.cluster.workers, worker, "worker").end({ how: "crashed" });
  }

  /** As SIGSTOP, and SIGCONT that much later. */
  pauseWorker(worker: number, seconds: number): void {
    const process = numbered(this.cluster.workers, worker, "worker");
    process.pause(millisecondsIn(seconds));
    this.cluster.journal.note(CLUSTER, `${process.address} paused for ${seconds} s`);
  }

  /** Begins an orderly stop, as SIGTERM does. */
  drainWorker(worker: number): void {
    numbered(this.cluster.workers, worker, "worker").drain();
  }

  crashGateway(gateway: number): void {
    numbered(this.cluster.gateways, gateway, "gateway").end({ how: "crashed" });
  }

  /** Every call to the store fails until `startStore`. */
  stopStore(): void {
    this.cluster.storage.down = true;
  }

  startStore(): void {
    this.cluster.storage.down = false;
  }

  /** Cuts a client's connection as a bad network would. The client then resumes by itself. */
  breakConnection(client: Client<G>): void {
    const lines = this.#lines.get(client);
    if (!lines) throw new InputError("breakConnection takes a client that this simulation's connect gave");
    lines.at(-1)?.cut();
  }

  /** Begins to draw faults from the seed, as `faults: true` does from the start. */
  startFaults(): void {
    this.#faults.start();
  }

  /** Ends those faults. */
  heal(): void {
    this.#faults.heal();
  }
}

function millisecondsIn(seconds: number): number {
  if (seconds >= 0 && seconds < Infinity) return seconds * 1000;
  throw new InputError(`a time must be 0 or more seconds, not ${quote(seconds)}`);
}

function numbered<M extends Member>(processes: readonly Process<M>[], number: number, what: string): Process<M> {
  const process = processes[number];
  if (process) return process;
  throw new InputError(`there is no ${what} ${quote(number)}: they are numbered from 0 to ${processes.length - 1}`);
}
