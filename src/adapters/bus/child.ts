import type { ChildProcess, ForkOptions } from "node:child_process";
import { Socket } from "node:net";
import { assert } from "../../base/errors.ts";
import { type Bus, EVERYONE } from "../../ports/bus.ts";
import { BusListeners } from "./listeners.ts";
import { LISTEN, PACKET, Pipe } from "./pipe.ts";

const BUS_FD = 4;
const READ_BYTES = 256 << 10;

/** Fork each child with these. The bus has a pipe of its own, so `process.send` stays free for other uses. */
export const FORK_OPTIONS = { stdio: ["ignore", "inherit", "inherit", "ipc", "pipe"] } satisfies ForkOptions;

export interface ParentBus extends Bus {
  /** Joins a child that was forked with `FORK_OPTIONS`, until it ends. */
  attach(child: ChildProcess): void;
}

/**
 * The parent's bus, which is the hub. It passes packets from child to child as bytes, and reads only their addresses.
 */
export function parentBus(): ParentBus {
  const here = new BusListeners();
  const pipes = new Set<Pipe>();
  const routes = new Map<string, Pipe>();

  const forward = (to: string, bytes: Uint8Array): void => {
    if (to === EVERYONE) for (const pipe of pipes) pipe.send(to, bytes);
    else routes.get(to)?.send(to, bytes);
  };
  // A child's replacement may take over its address before the old pipe is seen to close.
  const unroute = (address: string, pipe: Pipe): void => {
    if (routes.get(address) === pipe) routes.delete(address);
  };

  return {
    attach(child: ChildProcess): void {
      // A fork that failed for lack of resources has no pipes, and reports that itself.
      if (child.pid === undefined) return;
      const socket = child.stdio[BUS_FD];
      assert(socket instanceof Socket, "a child on the bus must be forked with FORK_OPTIONS");
      const pipe: Pipe = new Pipe(socket, {
        frame(kind: number, address: string, body: Uint8Array): void {
          if (kind === PACKET) {
            here.unpack(address, body);
            forward(address, body);
          } else if (kind === LISTEN) routes.set(address, pipe);
          else unroute(address, pipe);
        },
        dropped(count: number): void {
          here.dropped += count;
        },
      });
      socket.on("data", (chunk: Buffer) => {
        pipe.read(chunk);
        // Forward the children's packets now, so that they do not wait while a gateway in this process builds its
        // frames.
        for (const each of pipes) each.flush();
      });
      pipes.add(pipe);
      void pipe.closed.then(() => {
        pipes.delete(pipe);
        for (const address of routes.keys()) unroute(address, pipe);
      });
    },
    send(to: string, packet: unknown): void {
      if (to === EVERYONE || here.owns(to)) here.post(to, packet);
      const bytes = (to === EVERYONE ? pipes.size > 0 : routes.has(to)) && here.pack(packet);
      if (bytes) forward(to, bytes);
    },
    listen: (address, receive) => here.add(address, receive),
    get dropped(): number {
      return here.dropped;
    },
    async close(): Promise<void> {
      await here.close();
      await Promise.all([...pipes].map((pipe) => pipe.close()));
    },
  };
}

/**
 * The bus of a process that was forked with `FORK_OPTIONS`. Its own broadcasts come back through the parent. So if the
 * parent stalls, the child hears no echoes of its heartbeats, and does not take the other children for dead.
 */
export function childBus(): Bus {
  const here = new BusListeners((address, heard) => pipe.announce(address, heard));
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const onread = { buffer, callback: (count: number) => pipe.read(buffer.subarray(0, count)) };
  const options = { fd: BUS_FD, readable: true, writable: true, onread };
  const pipe: Pipe = new Pipe(new Socket(options), {
    frame: (_kind, address, body) => here.unpack(address, body),
    dropped(count: number): void {
      here.dropped += count;
    },
  });
  return {
    send(to: string, packet: unknown): void {
      if (here.owns(to)) here.post(to, packet);
      else {
        const bytes = here.pack(packet);
        if (bytes) pipe.send(to, bytes);
      }
    },
    listen: (address, receive) => here.add(address, receive),
    get dropped(): number {
      return here.dropped;
    },
    async close(): Promise<void> {
      await here.close();
      await pipe.close();
    },
  };
}
