import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { LIMITS, TIMES } from "../base/limits.ts";
import type { Socket, SocketListener } from "../ports/host.ts";

/** Silence is counted in sweeps and not by the clock, so that a stall of this process cuts nobody off. */
const SWEEPS_TO_CUT_OFF = 10;
const SWEEPS_TO_PING = 4;
const CLOSE_TIMEOUT_MS = 1000;
const FINAL_BINARY_FRAME = 0x82;

export interface WebSocketEvents {
  accept(socket: Socket): SocketListener;
  /** A client broke the WebSocket protocol or sent too large a frame. Its connection is closing. */
  cutOff(): void;
}

/** The header and a copy of the payload in one buffer, which costs less to send than the two that `ws` would write. */
function binaryFrame(payload: Uint8Array): Buffer {
  const { length } = payload;
  const start = length < 126 ? 2 : length < 2 ** 16 ? 4 : 10;
  const frame = Buffer.allocUnsafe(start + length);
  frame[0] = FINAL_BINARY_FRAME;
  frame[1] = start === 2 ? length : start === 4 ? 126 : 127;
  if (start === 4) frame.writeUInt16BE(length, 2);
  if (start === 10) frame.writeBigUInt64BE(BigInt(length), 2);
  frame.set(payload, start);
  return frame;
}

class Connection implements Socket {
  silentSweeps = 0;
  readonly socket: WebSocket;
  readonly #stream: Duplex;

  constructor(socket: WebSocket, stream: Duplex) {
    this.socket = socket;
    this.#stream = stream;
  }

  get buffered(): number {
    return this.#stream.writableLength;
  }

  send(data: string | Uint8Array): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    // Without compression `ws` queues nothing, so its frames and these stay in order.
    if (typeof data === "string") this.socket.send(data);
    else this.#stream.write(binaryFrame(data));
  }

  close(code: number, reason: string): void {
    this.socket.close(code, reason);
  }
}

/** Turns HTTP upgrades into a gateway's sockets, and ends those whose client has gone silent. */
export class WebSockets {
  readonly #events: WebSocketEvents;
  readonly #connections = new Set<Connection>();
  readonly #sweeper = setInterval(() => this.#sweep(), TIMES.silentClientMs / SWEEPS_TO_CUT_OFF);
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
    this.#server.handleUpgrade(request, stream, head, (socket) => this.#open(new Connection(socket, stream)));
  }

  /** Takes no new connection, and gives the others a moment to finish closing. */
  async close(code: number, reason: string): Promise<void> {
    clearInterval(this.#sweeper);
    this.#server.close();
    const sockets = [...this.#connections].map(({ socket }) => socket);
    const ended = sockets.map((socket) => new Promise((resolve) => socket.once("close", resolve)));
    for (const socket of sockets) socket.close(code, reason);
    const timer = setTimeout(() => {
      for (const socket of sockets) socket.terminate();
    }, CLOSE_TIMEOUT_MS);
    await Promise.all(ended);
    clearTimeout(timer);
  }

  #open(connection: Connection): void {
    const { socket } = connection;
    const listener = this.#events.accept(connection);
    this.#connections.add(connection);
    socket.on("message", (data: Buffer, binary: boolean) => {
      if (socket.readyState !== WebSocket.OPEN) return;
      connection.silentSweeps = 0;
      listener.message(binary ? data : data.toString());
    });
    socket.on("pong", () => {
      if (socket.readyState === WebSocket.OPEN) connection.silentSweeps = 0;
    });
    // A client that pings and never reads must not pile up answers.
    socket.on("ping", (data: Buffer) => {
      if (connection.buffered < LIMITS.socketBufferBytes) socket.pong(data);
    });
    socket.on("error", () => this.#events.cutOff());
    socket.on("close", (code: number) => {
      this.#connections.delete(connection);
      listener.closed(code);
    });
  }

  #sweep(): void {
    for (const connection of this.#connections) {
      connection.silentSweeps += 1;
      if (connection.silentSweeps > SWEEPS_TO_CUT_OFF) connection.socket.terminate();
      else if (connection.silentSweeps === SWEEPS_TO_PING) connection.socket.ping();
    }
  }
}
