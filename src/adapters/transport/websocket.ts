import type { IncomingMessage } from "node:http";
import type { Socket as Stream } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import type { Socket, SocketListener } from "../../ports/host.ts";
import type { Peer, PeerEvents } from "../../ports/peer.ts";
import { CLOSE_CODES } from "../../protocol/wire/constants.ts";
import { binaryFrame } from "./frame.ts";
import { isAllowedOrigin } from "./origins.ts";

/** Silence is counted in checks and not by the clock, so that a stall of this process cuts nobody off. */
const CHECKS_TO_CUT_OFF = 10;
const CHECKS_TO_PING = 4;
const CLOSE_TIMEOUT_MS = 1000;
/** A gateway meters messages, and never sees pings, fragments or what follows a close. These count as so many bytes. */
const READ_BYTES = 256;
const PING_BYTES = 4096;

export interface WebSocketEvents {
  accept(socket: Socket): SocketListener;
  /** Whether its address may have another connection. */
  admits?(request: IncomingMessage, stream: Duplex): boolean;
  /** A client broke the WebSocket protocol, or sent too much. Its connection is closing. */
  cutOff(): void;
  /** As `Socket.answer`, with the address at which that client's connection arrived. */
  answer?(offer: string, localAddress: string, events: PeerEvents): Peer | null;
  /** Those whose pages may connect, besides the host's own. */
  readonly origins?: readonly string[];
}

class Connection implements Socket {
  silentChecks = 0;
  readonly socket: WebSocket;
  readonly #stream: Duplex;
  readonly #events: WebSocketEvents;
  readonly #allowance = new TokenBucket(2 * LIMITS.clientBytesPerSecond, 2 * LIMITS.clientBurstBytes);

  constructor(socket: WebSocket, stream: Duplex, events: WebSocketEvents) {
    this.#events = events;
    this.socket = socket;
    this.#stream = stream;
    stream.on("data", (bytes: Buffer) => this.charge(bytes.length + READ_BYTES));
  }

  /**
   * A client that exceeds its allowance is no longer read, and has until the next silence check to read the close
   * frame.
   */
  charge(bytes: number): void {
    if (this.#allowance.spend(bytes, performance.now())) return;
    if (this.socket.readyState === WebSocket.OPEN) {
      this.#events.cutOff();
      this.close(CLOSE_CODES.flooding, "too many bytes a second");
    }
    this.socket.pause();
    this.silentChecks = Math.max(this.silentChecks, CHECKS_TO_CUT_OFF - 1);
  }

  get buffered(): number {
    return this.#stream.writableLength;
  }

  sendText(text: string): void {
    this.#send("send", text);
  }

  ping(): void {
    this.#send("ping");
  }

  /** A client that pings and never reads must not pile up answers. */
  pong(data: Buffer): void {
    if (this.buffered < LIMITS.socketBufferBytes) this.#send("pong", data);
  }

  /**
   * Writes the header and the payload as one buffer, where `ws` would write two. Without compression `ws` queues
   * nothing, so its frames and these stay in order.
   */
  sendFrame(bytes: Uint8Array, start: number, end: number): void {
    if (this.socket.readyState === WebSocket.OPEN) this.#stream.write(binaryFrame(bytes.subarray(start, end)));
  }

  answer(offer: string, events: PeerEvents): Peer | null {
    const { localAddress } = this.#stream as Stream;
    return localAddress === undefined ? null : (this.#events.answer?.(offer, localAddress, events) ?? null);
  }

  close(code: number, reason: string): void {
    this.socket.close(code, reason);
  }

  /** A page can read the reason of a close, but not that of a refused upgrade. */
  refuse(code: number, reason: string): void {
    this.socket.on("error", () => {}).close(code, reason);
    this.#stream.end();
    this.silentChecks = CHECKS_TO_CUT_OFF - 1;
  }

  #send(kind: "send" | "ping" | "pong", data: string | Buffer = ""): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket[kind](data);
  }
}

/** Turns HTTP upgrades into a gateway's sockets, and ends those whose client has gone silent. */
export class WebSockets {
  readonly #events: WebSocketEvents;
  readonly #connections = new Set<Connection>();
  readonly #silenceTimer = setInterval(() => this.#checkSilence(), TIMES.silentClientMs / CHECKS_TO_CUT_OFF);
  readonly #server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    perMessageDeflate: false,
    maxPayload: LIMITS.clientFrameBytes,
    autoPong: false,
  });

  constructor(events: WebSocketEvents) {
    this.#events = events;
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const allowed = isAllowedOrigin(request.headers, this.#events.origins);
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      const connection = new Connection(socket, stream, this.#events);
      this.#connections.add(connection);
      socket.on("close", () => this.#connections.delete(connection));
      if (!allowed) connection.refuse(CLOSE_CODES.refused, "the world does not allow this site's pages");
      else if (this.#events.admits?.(request, stream) === false) {
        connection.refuse(CLOSE_CODES.busy, "too many connections have come from your address: try again later");
      } else this.#open(connection);
    });
  }

  /** Takes no new connection, and gives the others a moment to finish closing. */
  async close(code: number, reason: string): Promise<void> {
    clearInterval(this.#silenceTimer);
    this.#server.close();
    const sockets = [...this.#connections].map(({ socket }) => socket);
    const ended = sockets.map((socket) => new Promise((resolve) => socket.once("close", resolve)));
    for (const connection of this.#connections) connection.close(code, reason);
    const timer = setTimeout(() => {
      for (const socket of sockets) socket.terminate();
    }, CLOSE_TIMEOUT_MS);
    await Promise.all(ended);
    clearTimeout(timer);
  }

  #open(connection: Connection): void {
    const { socket } = connection;
    const listener = this.#events.accept(connection);
    socket.on("message", (data: Buffer, binary: boolean) => {
      if (socket.readyState !== WebSocket.OPEN) return;
      connection.silentChecks = 0;
      listener.message(binary ? data : data.toString());
    });
    socket.on("pong", () => {
      connection.charge(PING_BYTES);
      if (socket.readyState === WebSocket.OPEN) connection.silentChecks = 0;
    });
    socket.on("ping", (data: Buffer) => {
      connection.charge(PING_BYTES);
      connection.pong(data);
    });
    socket.on("error", () => this.#events.cutOff());
    socket.on("close", (code: number) => listener.closed(code));
  }

  #checkSilence(): void {
    for (const connection of this.#connections) {
      connection.silentChecks += 1;
      if (connection.silentChecks > CHECKS_TO_CUT_OFF) connection.socket.terminate();
      else if (connection.silentChecks === CHECKS_TO_PING) connection.ping();
    }
  }
}
