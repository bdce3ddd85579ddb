import type { Caller, PeerEvents } from "../../ports/peer.ts";
import type { Scene } from "../../space/scene.ts";
import type { SceneRequest } from "../scene.ts";
import type { GuestKeys } from "./guest-keys.ts";

export interface SocketEvents {
  open(): void;
  message(data: string | Uint8Array): void;
  /** Called once, also when the socket never opened. */
  close(code: number, reason: string): void;
}

export interface ClientSocket {
  send(data: string | Uint8Array): void;
  close(code: number): void;
}

/** Everything that a client needs from outside, so that the simulator can run the same client in virtual time. */
export interface Platform {
  open(url: string, events: SocketEvents): ClientSocket;
  /** Begins a channel of datagrams to the world at that URL, if it can. */
  call?(url: string, events: PeerEvents): Caller | null;
  /** Stands in for HTTP. */
  scene?(request: SceneRequest): Promise<Scene>;
  /** Milliseconds, as `performance.now()`. */
  now(): number;
  /** Returns the function that stops it. */
  every(ms: number, run: () => void): () => void;
  random(): number;
  /** Where guests' keys are kept, unless the game gives a `storage`. */
  readonly guestKeys?: GuestKeys;
  /** A page keeps reconnecting for as long as it is open. A script gives up, so that it can end. */
  readonly isPage?: boolean;
  /** Whether timers may be held back, as in a hidden tab. */
  isThrottled?(): boolean;
  /** Calls `leave` whenever the page is closed or left. Returns the function that stops it. */
  onLeave?(leave: () => void): () => void;
}

/** The real clock and chance, with these sockets. */
export function platformWith(open: Platform["open"]): Platform {
  return {
    open,
    now: () => performance.now(),
    random: Math.random,
    every(ms, run) {
      const timer = setInterval(run, ms);
      return () => clearInterval(timer);
    },
  };
}

/** The part of the standard WebSocket that both a browser's and `ws` have. */
interface StandardSocket {
  binaryType: string;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number; reason: string }) => void): void;
  send(data: never): void;
  close(code: number): void;
}

export function adapt(socket: StandardSocket, events: SocketEvents): ClientSocket {
  socket.addEventListener("open", () => events.open());
  socket.addEventListener("message", ({ data }) =>
    events.message(data instanceof ArrayBuffer ? new Uint8Array(data) : (data as string | Uint8Array)),
  );
  // A close event follows every error, but `ws` throws an error that nobody listens for.
  socket.addEventListener("error", () => {});
  socket.addEventListener("close", ({ code, reason }) => events.close(code, reason));
  return socket as ClientSocket;
}
