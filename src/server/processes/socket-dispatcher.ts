// How a connection passes from the parent, which has the port, to a forked gateway. The parent sends its socket, and
// the gateway confirms that it has the socket. Only then does the parent close its own copy and send the upgrade
// request. If the gateway answered the upgrade sooner, the parent could read the client's hello, which would be lost.

import type { ChildProcess } from "node:child_process";
import { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { LIMITS } from "../../base/limits.ts";
import type { Upgrader } from "../http/http.ts";
import type { ToChild, ToParent } from "./forks.ts";

export interface Upgrade extends Pick<IncomingMessage, "method" | "url" | "headers"> {
  /** What was read beyond the headers, in base64. */
  readonly head: string;
}

interface PendingUpgrade {
  readonly stream: Socket;
  readonly upgrade: Upgrade;
}

interface GatewayChild {
  readonly child: ChildProcess;
  /** The connections that have been sent to this gateway, and that it has not yet confirmed. */
  readonly unconfirmed: Map<number, PendingUpgrade>;
  connections: number;
  /** The gateway has started, and is not draining. */
  open: boolean;
}

const UNAVAILABLE = "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/** Gives each WebSocket to the forked gateway that has the fewest. */
export class SocketDispatcher implements Upgrader {
  readonly #gateways = new Set<GatewayChild>();
  readonly #refused: () => void;
  #serial = 0;

  constructor(refused: () => void) {
    this.#refused = refused;
  }

  attach(child: ChildProcess): void {
    const gateway: GatewayChild = { child, unconfirmed: new Map(), connections: 0, open: false };
    this.#gateways.add(gateway);
    child.on("message", (message: ToParent) => {
      if (message.kind === "status") gateway.open = !message.draining;
      else if (message.kind === "taken") this.#release(gateway, message.serial);
      else if (message.kind === "left") gateway.connections -= 1;
    });
    for (const ending of ["exit", "error"]) child.on(ending, () => this.#close(gateway));
  }

  upgrade({ method, url, headers }: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on("error", () => {});
    this.#dispatch({ stream: stream as Socket, upgrade: { method, url, headers, head: head.toString("base64") } });
  }

  #dispatch(pending: PendingUpgrade): void {
    const [gateway] = [...this.#gateways]
      .filter(({ open, unconfirmed }) => open && unconfirmed.size < LIMITS.loginsWaiting)
      .sort((a, b) => a.connections - b.connections);
    if (!gateway) {
      this.#refused();
      pending.stream.end(UNAVAILABLE, () => pending.stream.destroy());
      return;
    }
    const serial = ++this.#serial;
    gateway.unconfirmed.set(serial, pending);
    gateway.connections += 1;
    // Sending fails only if the child has ended, which its exit reports.
    gateway.child.send({ kind: "socket", serial } satisfies ToChild, pending.stream, { keepOpen: true }, () => {});
  }

  #release({ child, unconfirmed }: GatewayChild, serial: number): void {
    const pending = unconfirmed.get(serial);
    if (!pending) return;
    unconfirmed.delete(serial);
    pending.stream.destroy();
    child.send({ kind: "upgrade", serial, upgrade: pending.upgrade } satisfies ToChild, () => {});
  }

  /** A connection that the gateway never confirmed has had no answer, so another gateway can take it. */
  #close(gateway: GatewayChild): void {
    this.#gateways.delete(gateway);
    for (const pending of gateway.unconfirmed.values()) if (!pending.stream.destroyed) this.#dispatch(pending);
    gateway.unconfirmed.clear();
  }
}

/** The forked gateway's side. */
export function takeConnections(sockets: Upgrader, sendToParent: (message: ToParent) => void): void {
  const taken = new Map<number, Socket>();
  process.on("message", (message: ToChild, handle) => {
    if (message.kind === "socket") {
      // No handle arrives if the client left before the socket could be sent.
      const stream = handle as Socket | undefined;
      const left = (): void => sendToParent({ kind: "left" });
      if (stream) taken.set(message.serial, stream.on("error", () => {}).once("close", left));
      else left();
      sendToParent({ kind: "taken", serial: message.serial });
    } else if (message.kind === "upgrade") {
      const stream = taken.get(message.serial);
      const { head, ...request } = message.upgrade;
      taken.delete(message.serial);
      if (!stream || stream.destroyed) return;
      sockets.upgrade(Object.assign(new IncomingMessage(stream), request), stream, Buffer.from(head, "base64"));
    }
  });
}
