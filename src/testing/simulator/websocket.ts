import type { ClientSocket, SocketEvents } from "../../client/connection/socket.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Socket, SocketListener } from "../../ports/host.ts";
import type { SimulatedChannel } from "./channel.ts";
import type { Process } from "./process.ts";
import type { Timeline } from "./timeline.ts";

/** The WebSocket code for a connection that ended with no word from the other side. */
const BROKEN = 1006;

const copy = (data: string | Uint8Array): string | Uint8Array =>
  typeof data === "string" ? data : new Uint8Array(data);

/** The client's end of a simulated WebSocket. Both directions keep their order. */
export class SimulatedWebSocket implements ClientSocket {
  /** The size of the send buffer that the gateway is shown. */
  buffered = 0;
  /** The datagram channels that the client has offered, by offer. */
  channels: ReadonlyMap<string, SimulatedChannel> = new Map();
  readonly gateway: Process<Gateway>;
  readonly #timeline: Timeline;
  readonly #delayMs: () => number;
  /** When the last packet arrives, towards the gateway and towards the client. */
  readonly #dueMs = [0, 0];
  readonly #events: SocketEvents;
  readonly #onGatewayEnd = (): void => this.#closeClientEnd(BROKEN, "");
  #listener: SocketListener | null = null;
  #clientEndOpen = true;
  #cut = false;
  /** What has arrived at either end while it is stalled. */
  #held: (() => void)[] | null = null;

  constructor(timeline: Timeline, gateway: Process<Gateway>, delayMs: () => number, events: SocketEvents) {
    this.gateway = gateway;
    this.#timeline = timeline;
    this.#delayMs = delayMs;
    this.#events = events;
    if (!gateway.alive) this.#onGatewayEnd();
    gateway.endListeners.add(this.#onGatewayEnd);
    this.#pass(0, () => gateway.enter((member) => this.#accept(member)));
  }

  send(data: string | Uint8Array): void {
    const sent = copy(data);
    this.#toGateway(() => this.#cut || this.#listener?.message(sent));
  }

  close(code: number): void {
    this.#closeGatewayEnd(code);
    this.#closeClientEnd(code, "");
  }

  /** Breaks the connection, and loses what is on its way. */
  cut(): void {
    this.#cut = true;
    this.close(BROKEN);
  }

  /** Holds everything up in both directions, as the loss of one packet does. */
  stall(ms: number): void {
    if (this.#held) return;
    const held: (() => void)[] = [];
    this.#held = held;
    this.#timeline.after(ms, () => {
      this.#held = null;
      for (const arrive of held) arrive();
    });
  }

  #accept(gateway: Gateway): void {
    const buffered = (): number => this.buffered;
    const send = (data: string | Uint8Array): void => {
      if (this.gateway.survives()) this.#toClient(() => this.#cut || this.#events.message(data));
    };
    const socket: Socket = {
      sendText: send,
      sendFrame: (bytes, start, end) => send(bytes.slice(start, end)),
      close: (code, reason) => {
        this.#closeClientEnd(code, reason);
        this.#closeGatewayEnd(code);
      },
      answer: (offer, events) => this.channels.get(offer)?.answer(this.gateway, events) ?? null,
      get buffered(): number {
        return buffered();
      },
    };
    this.#toClient(() => this.#events.open());
    this.#listener = gateway.accept(socket);
  }

  #closeClientEnd(code: number, reason: string): void {
    this.#toClient(() => {
      this.#clientEndOpen = false;
      this.gateway.endListeners.delete(this.#onGatewayEnd);
      this.#events.close(code, reason);
    });
  }

  #closeGatewayEnd(code: number): void {
    this.#toGateway(() => {
      const listener = this.#listener;
      this.#listener = null;
      listener?.closed(code);
    });
  }

  #toClient(arrive: () => void): void {
    this.#pass(1, () => this.#clientEndOpen && arrive());
  }

  #toGateway(arrive: () => void): void {
    this.#pass(0, () => this.gateway.enter(arrive));
  }

  #pass(way: 0 | 1, arrive: () => void): void {
    const { now } = this.#timeline;
    this.#dueMs[way] = Math.max(this.#dueMs[way]!, now + this.#delayMs());
    this.#timeline.after(this.#dueMs[way]! - now, () => (this.#held ? this.#held.push(arrive) : arrive()));
  }
}

/** A connection with no client behind it, which keeps all that it receives. */
export class RawWebSocket extends SimulatedWebSocket {
  readonly received: (string | Uint8Array)[];
  readonly closes: { code: number; reason: string }[];

  constructor(timeline: Timeline, gateway: Process<Gateway>, delayMs: number) {
    const received: RawWebSocket["received"] = [];
    const closes: RawWebSocket["closes"] = [];
    super(timeline, gateway, () => delayMs, {
      open: () => {},
      message: (data) => received.push(data),
      close: (code, reason) => closes.push({ code, reason }),
    });
    this.received = received;
    this.closes = closes;
  }
}
