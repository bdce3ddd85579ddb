import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Addresses } from "../../adapters/transport/addresses.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { intercept } from "./intercept.ts";

interface ConnectionState {
  /** Restarts when the connection opens, and at the end of each answer. */
  readonly deadline: NodeJS.Timeout;
  unanswered: number;
}

/**
 * Limits the TCP connections of a server that the world has opened itself. It returns a function that frees a
 * connection from these limits once it becomes a WebSocket. Call this after `mount`, so that it sees each request
 * first.
 */
export function guardConnections(
  server: Server,
  addresses: Addresses,
  dropped: () => void,
): (upgraded: Duplex) => void {
  const states = new WeakMap<Duplex, ConnectionState>();
  const drop = (stream: Duplex): void => {
    if (!stream.destroyed) dropped();
    stream.destroy();
  };

  server.on("connection", (stream: Socket) => {
    // A connection comes again when its upgrade has been declined.
    if (states.has(stream)) return;
    if (!addresses.admitsStream(stream)) return void stream.destroy();
    const deadline = setTimeout(() => state.unanswered > 0 || drop(stream), TIMES.requestMs).unref();
    const state: ConnectionState = { deadline, unanswered: 0 };
    states.set(stream, state);
    stream.once("close", () => clearTimeout(deadline));
  });
  intercept(server, "request", ({ socket }: IncomingMessage, response: ServerResponse) => {
    const state = states.get(socket);
    if (!state) return false;
    if (++state.unanswered > LIMITS.pipelinedRequests) drop(socket);
    // A download may take any length of time, as long as it makes progress.
    response.setTimeout(TIMES.silentClientMs, () => response.writableFinished || drop(socket));
    response.once("close", () => {
      if (--state.unanswered === 0 && !socket.destroyed) state.deadline.refresh();
    });
    return false;
  });
  return (stream) => {
    clearTimeout(states.get(stream)?.deadline);
    states.delete(stream);
  };
}
