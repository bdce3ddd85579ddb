// How a connection passes from the parent, which has the port, to a forked gateway. The parent lends its socket, the
// gateway says that it has it, and only then does the parent close its own copy and send the request to be answered.
// Were the upgrade answered sooner, the client's hello could be read by the parent, and lost.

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

interface Arrival {
  readonly stream: Socket;
  readonly upgrade: Upgrade;
}

interface Door {
  readonly child: ChildProcess;
  /** Those that it has been lent, and has not yet taken. */
  readonly lent: Map<number, Arrival>;
  connections: number;
  /** It has started, and is not draining. */
  open: boolean;
}

const UNAVAILABLE = "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/** Gives each WebSocket to the forked gateway that has the fewest. */
export class SocketDispatcher implements Upgrader {
  readonly #doors = new Set<Door>();
  readonly #refused: () => void;
  #serial = 0;

  constructor(refused: () => void) {
    this.#refused = refused;
  }

  attach(child: ChildProcess): void {
    const door: Door = { child, lent: new Map(), connections: 0, open: false };
    this.#doors.add(door);
    child.on("message", (message: ToParent) => {
      if (message.kind === "pulse") door.open = !message.draining;
      else if (message.kind === "taken") this.#release(door, message.serial);
      else if (message.kind === "left") door.connections -= 1;
    });
    for (const ending of ["exit", "error"]) child.on(ending, () => this.#close(door));
  }

  upgrade({ method, url, headers }: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on("error", () => {});
    this.#lend({ stream: stream as Socket, upgrade: { method, url, headers, head: head.toString("base64") } });
  }

  #lend(arrival: Arrival): void {
    const [door] = [...this.#doors]
      .filter(({ open, lent }) => open && lent.size < LIMITS.loginsWaiting)
      .sort((a, b) => a.connections - b.connections);
    if (!door) {
      this.#refused();
      arrival.stream.end(UNAVAILABLE, () => arrival.stream.destroy());
      return;
    }
    const serial = ++this.#serial;
    door.lent.set(serial, arrival);
    door.connections += 1;
    // Sending fails only if the child has ended, which its exit reports.
    door.child.send({ kind: "lend", serial } satisfies ToChild, arrival.stream, { keepOpen: true }, () => {});
  }

  #release({ child, lent }: Door, serial: number): void {
    const arrival = lent.get(serial);
    if (!arrival) return;
    lent.delete(serial);
    arrival.stream.destroy();
    child.send({ kind: "upgrade", serial, upgrade: arrival.upgrade } satisfies ToChild, () => {});
  }

  /** What a gateway never took has had no answer, so another can have it. */
  #close(door: Door): void {
    this.#doors.delete(door);
    for (const arrival of door.lent.values()) if (!arrival.stream.destroyed) this.#lend(arrival);
    door.lent.clear();
  }
}

/** The forked gateway's side. */
export function takeConnections(sockets: Upgrader, tell: (message: ToParent) => void): void {
  const taken = new Map<number, Socket>();
  process.on("message", (message: ToChild, handle) => {
    if (message.kind === "lend") {
      // None comes if its client left before it could be sent.
      const stream = handle as Socket | undefined;
      const left = (): void => tell({ kind: "left" });
      if (stream) taken.set(message.serial, stream.on("error", () => {}).once("close", left));
      else left();
      tell({ kind: "taken", serial: message.serial });
    } else if (message.kind === "upgrade") {
      const stream = taken.get(message.serial);
      const { head, ...request } = message.upgrade;
      taken.delete(message.serial);
      if (!stream || stream.destroyed) return;
      sockets.upgrade(Object.assign(new IncomingMessage(stream), request), stream, Buffer.from(head, "base64"));
    }
  });
}
