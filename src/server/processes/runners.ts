import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { WebSockets } from "../../adapters/transport/websocket.ts";
import type { Rules } from "../../game/rules.ts";
import { Gateway } from "../../gateway/gateway.ts";
import type { Enrolment, Host } from "../../ports/host.ts";
import { OUTDATED } from "../../protocol/rows/rows.ts";
import { CLOSE_CODES } from "../../protocol/wire/constants.ts";
import { Worker } from "../../worker/worker.ts";
import type { Services } from "../host.ts";
import type { Upgrader } from "../http/http.ts";
import { socketsOf } from "../http/sockets.ts";
import type { UdpService } from "../http/udp.ts";
import { enrol } from "../migrate/prepare.ts";
import type { ServeOptions } from "../options.ts";
import { until } from "../until.ts";
import { runMember } from "./run-member.ts";

/**
 * `bind`: gateways open their UDP ports. `start`: members join the cluster, unless they are running. `pause`: workers
 * release their shards and leave, and gateways close their UDP ports. `dismiss`: gateways close their clients and leave.
 */
export type RunnerStep = "bind" | "start" | "pause" | "dismiss";

/** The gateways or the workers of a server, in this process or in forked ones. They do nothing until `start`. */
export interface Runner {
  readonly healthy: boolean;
  /** How many players are connected. */
  readonly players: number;
  step(step: RunnerStep): Promise<void>;
  /** Rejects if a worker could not save everything. */
  stop(orderly: boolean): Promise<void>;
}

export interface RunnerContext {
  readonly rules: Rules;
  readonly host: Host;
  readonly services: Services;
  readonly options: Omit<ServeOptions, "server">;
  /** That of its first member. */
  readonly enrolment: Enrolment;
}

/** Runs one member at a time. A member cannot come back, so after a deploy that failed another takes its place. */
abstract class LocalRunner<Running extends Gateway | Worker> implements Runner {
  protected readonly context: RunnerContext;
  /** Null unless it is running. */
  protected member: Running | null = null;
  protected isStopping = false;
  readonly #prefix: string;
  readonly #leaving: Promise<void>[] = [];
  #number: number;
  #hasStarted = false;
  #isPaused = false;
  #stopMember: ((orderly: boolean) => Promise<void>) | null = null;

  constructor(prefix: "g" | "w", context: RunnerContext) {
    const fail = (message: string): void => {
      // A login that is under way may be the first to find that a deploy has switched the store.
      if (!this.#isPaused || message !== OUTDATED) context.host.fail(message);
    };
    this.context = { ...context, host: { ...context.host, fail } };
    this.#prefix = prefix;
    this.#number = context.enrolment.number;
  }

  get address(): string {
    return this.#prefix + this.#number;
  }

  get isRunning(): boolean {
    return this.member !== null;
  }

  get healthy(): boolean {
    return this.member?.healthy ?? false;
  }

  abstract readonly players: number;
  /** Any step but `start`. */
  protected abstract take(step: RunnerStep): Promise<void>;
  /** `close` is called once the member has stopped. */
  protected abstract create(enrolment: Enrolment): { member: Running; close?(): Promise<void> };

  step(step: RunnerStep): Promise<void> {
    this.#isPaused = step === "pause" || step === "dismiss";
    return step === "start" ? this.#start() : this.take(step);
  }

  async stop(orderly: boolean): Promise<void> {
    this.isStopping = true;
    this.leave(orderly);
    await Promise.all(this.#leaving);
  }

  async #start(): Promise<void> {
    const { services, options, enrolment } = this.context;
    if (this.member) return;
    if (this.#hasStarted) this.#number = await enrol(services.store);
    if (this.isStopping) return;
    const { member, close } = this.create({ ...enrolment, number: this.#number });
    const stop = runMember(member, services, options.graceSeconds);
    this.#hasStarted = true;
    this.member = member;
    this.#stopMember = (orderly) => stop(orderly).finally(close);
  }

  /** The member finishes in the background, and `stop` waits for it. */
  protected leave(orderly: boolean): void {
    const leaving = this.#stopMember?.(orderly);
    this.member = this.#stopMember = null;
    leaving?.catch(() => {});
    if (leaving) this.#leaving.push(leaving);
  }
}

export class WorkerRunner extends LocalRunner<Worker> {
  readonly players = 0;

  constructor(context: RunnerContext) {
    super("w", context);
  }

  protected async take(step: RunnerStep): Promise<void> {
    const worker = this.member;
    if (step === "pause" && worker) {
      worker.drain();
      // The grace time is for a process that has to end. A deploy must not give up play that is unsaved.
      await until(() => !worker.holdsShards || this.isStopping, Infinity);
      this.leave(true);
    }
  }

  protected create(enrolment: Enrolment): { member: Worker } {
    const { rules, host, services } = this.context;
    const member = new Worker(rules, host, enrolment);
    services.metrics.watch("worker", member);
    return { member };
  }
}

export class GatewayRunner extends LocalRunner<Gateway> implements Upgrader {
  readonly #udp: UdpService;
  #sockets: WebSockets | null = null;

  constructor(context: RunnerContext, udp: UdpService) {
    super("g", context);
    this.#udp = udp;
  }

  get players(): number {
    return this.member?.gauges().players ?? 0;
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (this.#sockets) this.#sockets.upgrade(request, stream, head);
    else stream.destroy();
  }

  protected async take(step: RunnerStep): Promise<void> {
    if (step === "pause") await this.#udp.close();
    else if (step === "dismiss") {
      this.member?.handOver();
      this.leave(true);
    } else if (!this.isStopping) await this.#udp.start();
  }

  override async stop(orderly: boolean): Promise<void> {
    await super.stop(orderly).finally(() => this.#udp.close());
  }

  protected create(enrolment: Enrolment): { member: Gateway; close(): Promise<void> } {
    const { rules, host, services, options } = this.context;
    const member = new Gateway(rules, host, enrolment, options);
    const sockets = socketsOf(member, host, this.#udp, options);
    services.metrics.watch("gateway", member);
    this.#sockets = sockets;
    return { member, close: () => sockets.close(CLOSE_CODES.restarting, "restarting") };
  }
}
