import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Addresses } from "../../adapters/transport/addresses.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { intercept } from "./intercept.ts";

interface Visit {
  /** Runs from the connection's start, and from each answer's end. */
  readonly deadline: NodeJS.Timeout;
  unanswered: number;
}

/**
 * Bounds the TCP connections of a server that is the world's own, and gives the function that lets one go on as a
 * WebSocket. Call it after `mount`, so that it sees each request first.
 */
export function guardConnections(
  server: Server,
  addresses: Addresses,
  dropped: () => void,
): (upgraded: Duplex) => void {
  const visits = new WeakMap<Duplex, Visit>();
  const drop = (stream: Duplex): void => {
    if (!stream.destroyed) dropped();
    stream.destroy();
  };

  server.on("connection", (stream: Socket) => {
    // A connection comes again when its upgrade has been declined.
    if (visits.has(stream)) return;
    if (!addresses.admitsStream(stream)) return void stream.destroy();
    const deadline = setTimeout(() => visit.unanswered > 0 || drop(stream), TIMES.requestMs).unref();
    const visit: Visit = { deadline, unanswered: 0 };
    visits.set(stream, visit);
    stream.once("close", () => clearTimeout(deadline));
  });
  intercept(server, "request", ({ socket }: IncomingMessage, response: ServerResponse) => {
    const visit = visits.get(socket);
    if (!visit) return false;
    if (++visit.unanswered > LIMITS.pipelinedRequests) drop(socket);
    // A download may take as long as it likes, while it moves.
    response.setTimeout(TIMES.silentClientMs, () => response.writableFinished || drop(socket));
    response.once("close", () => {
      if (--visit.unanswered === 0 && !socket.destroyed) visit.deadline.refresh();
    });
    return false;
  });
  return (stream) => {
    clearTimeout(visits.get(stream)?.deadline);
    visits.delete(stream);
  };
}
