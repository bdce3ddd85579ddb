import { createHash } from "node:crypto";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type ConnectionOptions,
  connect,
  deadline,
  type NatsConnection,
  PermissionViolationError,
  type Subscription,
} from "@nats-io/transport-node";
import { InputError, messageOf } from "../../base/errors.ts";
import { type Bus, EVERYONE } from "../../ports/bus.ts";
import type { Host } from "../../ports/host.ts";
import { Joiner, split } from "./fragments.ts";
import { BusListeners, CLOSE_TIMEOUT_MS, MAX_QUEUED_BYTES } from "./listeners.ts";
import { type NatsUrl, parseNatsUrl } from "./nats-url.ts";

/** The client buffers without limit, so after this much the server is asked to confirm what it has read. */
const CONFIRM_EVERY_BYTES = 512 << 10;
/** A failure that goes on is logged again after this long. */
const LOG_EVERY_MS = 60_000;
const RESUBSCRIBE_AFTER_MS = 1000;
const CONNECT_TIMEOUT_MS = 3000;

const PERSISTENT: ConnectionOptions = {
  name: "marchland",
  timeout: CONNECT_TIMEOUT_MS,
  // Processes that have the same list then meet on one server, which saves a hop.
  noRandomize: true,
  maxReconnectAttempts: -1,
  reconnectTimeWait: 200,
  reconnectJitter: 100,
  reconnectJitterTLS: 100,
  ignoreAuthErrorAbort: true,
  pingInterval: 1000,
  maxPingOut: 3,
};

class NatsBus implements Bus {
  readonly #connection: NatsConnection;
  readonly #prefix: string;
  readonly #here = new BusListeners((address, heard) => this.#subscribe(address, heard));
  readonly #joiner = new Joiner(() => this.#drop());
  readonly #subscriptions = new Map<string, Subscription>();
  readonly #log: Host["log"];
  /** When each kind of failure was last logged. */
  readonly #loggedAt = new Map<string, number>();
  #denied: Error | undefined;
  #connected = true;
  #unaskedBytes = 0;
  #unconfirmedBytes = 0;
  #closing: Promise<void> | undefined;

  constructor(connection: NatsConnection, world: string, log: Host["log"]) {
    this.#log = log;
    this.#connection = connection;
    this.#prefix = `marchland.${createHash("sha256").update(world).digest("hex").slice(0, 24)}.`;
    this.#subscribe(EVERYONE, true);
    void this.#watch();
  }

  get dropped(): number {
    return this.#here.dropped;
  }

  send(to: string, packet: unknown): void {
    if (this.#here.owns(to)) this.#here.post(to, packet);
    else if (!this.#connected || this.#unconfirmedBytes >= MAX_QUEUED_BYTES) this.#drop();
    else this.#publish(to, packet);
  }

  listen(address: string, receive: (packet: unknown) => void): () => void {
    return this.#here.add(address, receive);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  /**
   * NATS accepts a user who has no permissions, and reports an error only for each attempt. So this attempts both a
   * subscription and a publication.
   */
  async checkPermissions(): Promise<void> {
    this.#connection.publish(`${this.#prefix}permission-check`);
    await deadline(this.#connection.flush(), CONNECT_TIMEOUT_MS);
    // Any permission errors came before the confirmation, but `#watch` has yet to see them.
    await nextTurn();
    if (!this.#denied) return;
    throw new Error(`${this.#denied.message}. The user must be allowed to publish and subscribe to "marchland.>"`);
  }

  #publish(to: string, packet: unknown): void {
    const bytes = this.#here.pack(packet);
    if (!bytes) return;
    try {
      const subject = this.#prefix + to;
      for (const piece of split(bytes, this.#connection.info!.max_payload)) this.#connection.publish(subject, piece);
    } catch {
      // The connection broke before its status said so.
      this.#drop();
      return;
    }
    this.#unaskedBytes += bytes.length;
    if (this.#unaskedBytes < CONFIRM_EVERY_BYTES) return;
    const asked = this.#unaskedBytes;
    this.#unaskedBytes = 0;
    this.#unconfirmedBytes += asked;
    // A lost connection takes its buffer with it, so either outcome frees the room.
    const free = (): void => {
      this.#unconfirmedBytes -= asked;
    };
    this.#connection.flush().then(free, free);
  }

  #subscribe(address: string, heard: boolean): void {
    if (this.#connection.isClosed()) return;
    if (!heard) {
      this.#subscriptions.get(address)?.unsubscribe();
      this.#subscriptions.delete(address);
      return;
    }
    const subscription: Subscription = this.#connection.subscribe(this.#prefix + address, {
      callback: (error, message) => {
        if (error) return this.#resubscribe(address, subscription);
        const bytes = this.#joiner.add(message.data);
        if (bytes) this.#here.unpack(address, bytes);
      },
    });
    this.#subscriptions.set(address, subscription);
  }

  /**
   * The client ends a subscription that was denied. Without a new one, this process would hear nothing even after the
   * permission is restored.
   */
  #resubscribe(address: string, denied: Subscription): void {
    this.#drop();
    const retry = (): void => {
      if (this.#subscriptions.get(address) === denied) this.#subscribe(address, true);
    };
    setTimeout(retry, RESUBSCRIBE_AFTER_MS).unref();
  }

  async #watch(): Promise<void> {
    for await (const status of this.#connection.status()) {
      if (status.type === "reconnect") {
        this.#connected = true;
        this.#loggedAt.delete("connection");
        this.#log("info", "connected to NATS again", { server: status.server });
      } else if (status.type === "disconnect") {
        this.#connected = false;
        this.#logFailure("connection", "lost the connection to NATS", { server: status.server });
      } else if (status.type === "reconnecting") this.#logFailure("connection", "still cannot connect to NATS");
      else if (status.type === "staleConnection") this.#destroySocket();
      else if (status.type === "error") this.#refused(status.error);
      else if (status.type === "close") this.#connected = false;
    }
    this.#logFailure("closed", "the NATS client has given up", { error: (await this.#connection.closed())?.message });
  }

  #refused(error: Error): void {
    const denied = error instanceof PermissionViolationError;
    if (denied) this.#denied = error;
    const message = denied ? "NATS denied a permission" : "NATS reported an error";
    this.#logFailure(denied ? error.operation : error.name, message, { error: error.message });
  }

  #logFailure(kind: string, message: string, details?: Record<string, unknown>): void {
    const now = performance.now();
    if (this.#closing || now - (this.#loggedAt.get(kind) ?? -Infinity) < LOG_EVERY_MS) return;
    this.#loggedAt.set(kind, now);
    this.#log("error", message, details);
  }

  /**
   * Before it reconnects or closes, the client waits for its socket to drain, which takes many minutes when the server
   * has vanished with data on the way. It offers no public means of giving up.
   */
  #destroySocket(): void {
    const { protocol } = this.#connection as unknown as { protocol: { transport: { socket?: Socket } } };
    protocol.transport.socket?.destroy();
  }

  #drop(): void {
    this.#here.dropped += 1;
  }

  async #close(): Promise<void> {
    await this.#here.close();
    let timer: NodeJS.Timeout | undefined;
    if (this.#connected) {
      const late = new Promise((resolve) => {
        timer = setTimeout(resolve, CLOSE_TIMEOUT_MS);
      });
      await Promise.race([this.#connection.flush().catch(() => {}), late]);
    }
    clearTimeout(timer);
    const closed = this.#connection.close();
    this.#destroySocket();
    await closed;
  }
}

/** Whether the first of the servers to answer offers no TLS. Of a whole list, the client reports only the last failure. */
function lacksTls(options: NatsUrl["options"]): Promise<boolean> {
  const ask = async (server: string): Promise<boolean> => {
    try {
      await (await connect({ ...PERSISTENT, ...options, servers: server })).close();
      return false;
    } catch (error) {
      if (/does not support 'tls'/.test(messageOf(error))) return true;
      throw error;
    }
  };
  return Promise.any(options.servers.map(ask)).catch(() => false);
}

async function dial({ options, tlsIsOptional }: NatsUrl): Promise<NatsConnection> {
  // The client takes any TLS settings as a demand for TLS.
  const plain = tlsIsOptional && (await lacksTls(options));
  return connect({ ...PERSISTENT, ...options, ...(plain ? { tls: null } : {}) });
}

/** `world` is any text. Members hear each other only if they give the same text. */
export async function openNatsBus(list: string, world: string, log: Host["log"] = () => {}): Promise<Bus> {
  const url = parseNatsUrl(list);
  let bus: NatsBus | undefined;
  try {
    bus = new NatsBus(await dial(url), world, log);
    await bus.checkPermissions();
    return bus;
  } catch (error) {
    await bus?.close();
    throw new InputError(`${url.name}: cannot connect: ${messageOf(error)}`);
  }
}
