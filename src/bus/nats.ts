import { createHash } from "node:crypto";
import type { Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { type ConnectionOptions, connect, type NatsConnection, type Subscription } from "@nats-io/transport-node";
import { InputError, messageOf } from "../base/errors.ts";
import { type Bus, EVERYONE } from "../ports/bus.ts";
import type { Host } from "../ports/host.ts";
import { CLOSE_TIMEOUT_MS, Listeners, MAX_QUEUED_BYTES } from "./listeners.ts";
import { Joiner, split } from "./pieces.ts";

/** The client buffers without limit, so after this much the server is asked to confirm what it has read. */
const CONFIRM_EVERY_BYTES = 512 << 10;

const PERSISTENT: ConnectionOptions = {
  name: "marchland",
  timeout: 3000,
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
  readonly #here = new Listeners((address, heard) => this.#subscribe(address, heard));
  readonly #joiner = new Joiner(() => this.#drop());
  readonly #subscriptions = new Map<string, Subscription>();
  #connected = true;
  #unaskedBytes = 0;
  #unconfirmedBytes = 0;
  #closing: Promise<void> | undefined;

  constructor(connection: NatsConnection, world: string) {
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

  #publish(to: string, packet: unknown): void {
    const bytes = this.#here.pack(packet);
    if (!bytes) return;
    try {
      const subject = this.#prefix + to;
      for (const piece of split(bytes, this.#connection.info!.max_payload)) this.#connection.publish(subject, piece);
    } catch {
      // The connection went before its status said so.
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
    const subscription = this.#connection.subscribe(this.#prefix + address, {
      callback: (error, message) => {
        if (error) return this.#drop();
        const bytes = this.#joiner.add(message.data);
        if (bytes) this.#here.unpack(address, bytes);
      },
    });
    this.#subscriptions.set(address, subscription);
  }

  async #watch(): Promise<void> {
    for await (const { type } of this.#connection.status()) {
      if (type === "reconnect") this.#connected = true;
      else if (type === "disconnect" || type === "close") this.#connected = false;
      else if (type === "staleConnection") this.#cut();
    }
  }

  /**
   * Before it reconnects or closes, the client waits for its socket to drain, which takes many minutes when the server
   * has vanished with data on the way. It offers no public means of giving up.
   */
  #cut(): void {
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
    this.#cut();
    await closed;
  }
}

/** The client ignores credentials in a URL, so they are passed apart from it. A name alone is a token. */
function optionsOf(url: string): ConnectionOptions & { servers: string } {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  // A path or a query is most likely the rest of a password, and then the host is its start.
  if (
    !parts?.host ||
    !/^(nats|tls):$/.test(parts.protocol) ||
    !/^\/?$/.test(parts.pathname + parts.search + parts.hash)
  ) {
    throw new InputError(
      "The bus URL is not of the form nats://user:password@host:port (or tls://). " +
        'Any "/", "?", "#" or "@" in the name or password must be percent-encoded.',
    );
  }
  const user = percentDecode(parts.username);
  const pass = percentDecode(parts.password);
  return {
    ...PERSISTENT,
    servers: parts.host,
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    ...(parts.protocol === "tls:" ? { tls: {} } : {}),
  };
}

/** `world` is any text. Members hear each other only if they give the same. */
export async function openNatsBus(url: string, world: string, _log?: Host["log"]): Promise<Bus> {
  const options = optionsOf(url);
  try {
    return new NatsBus(await connect(options), world);
  } catch (error) {
    throw new InputError(`NATS at ${options.servers}: cannot connect: ${messageOf(error)}`);
  }
}
