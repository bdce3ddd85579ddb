import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo, Server as Listener } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";

const RETRY_MS = 5;
/** With Node's backlog of 511, a rush of logins would have its packets dropped, and wait seconds to send them again. */
const BACKLOG = LIMITS.loginsWaiting;

export function portInUse(host: string, port: number): InputError {
  return new InputError(
    `cannot listen on ${host}:${port}: the port is in use. Stop what uses it, or choose another port, as with --port.`,
  );
}

/** A world's own HTTP server and its TCP port, which a deploy passes from one process to the next. */
export class ListeningPort {
  readonly server: Server = createServer();
  readonly host: string;
  /** Once it has listened, this is no longer 0. */
  port: number;
  #isClosed = false;

  constructor(host: string, port: number) {
    this.host = host;
    this.port = port;
  }

  /** Gives false if the port is in use. */
  async tryToListen(): Promise<boolean> {
    const { server, host, port } = this;
    try {
      await once(server.listen({ port, host, backlog: BACKLOG }), "listening");
      this.port = (server.address() as AddressInfo).port;
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return false;
      throw new InputError(`cannot listen on ${host}:${port}: ${messageOf(error)}`);
    }
  }

  /** Waits until the port is free, or until its last owner has passed on its listening socket. */
  async acquire(inherited?: Promise<Listener>): Promise<void> {
    while (!this.#isClosed && !this.server.listening && !(await this.tryToListen())) {
      const listener = await Promise.race([sleep(RETRY_MS), ...(inherited ? [inherited] : [])]);
      if (listener) await once(this.server.listen(listener, BACKLOG), "listening");
    }
  }

  /** Stops accepting connections. If `passOn` gives the socket to another process, no connection is refused. */
  async release(passOn?: (listener: Listener) => Promise<void>): Promise<void> {
    await passOn?.(this.server);
    this.server.close();
  }

  close(): void {
    this.#isClosed = true;
    this.server.close().closeAllConnections();
  }
}
