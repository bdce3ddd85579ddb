import { createSocket } from "node:dgram";
import { once } from "node:events";
import { fstatSync, readdirSync } from "node:fs";
import { isIPv6 } from "node:net";
import ipaddr from "ipaddr.js";
import type { DataChannel, PeerConnection } from "node-datachannel";
import { LIMITS } from "../../base/limits.ts";
import type { Peer, PeerEvents } from "../../ports/peer.ts";
import { CHANNEL } from "../../protocol/wire/datagrams.ts";
import { cleanOffer, type Endpoint, reflexiveIn, withCandidates } from "./sdp.ts";

type Library = typeof import("node-datachannel");

/** An answer goes without the STUN server's word after this long. */
const STUN_WAIT_MS = 1000;

export interface UdpOptions {
  readonly bound: Endpoint;
  /** Without it, each client is given the address at which its WebSocket arrived. */
  readonly advertised: Endpoint | undefined;
  readonly stun: string | undefined;
}

export function loadUdpLibrary(): Promise<Library> {
  return import("node-datachannel");
}

/** Rejects if `node-datachannel` is missing, or the port cannot be had. */
export async function openUdp(options: UdpOptions): Promise<UdpPort> {
  const library = await loadUdpLibrary();
  // The library would report a port that is taken on standard output, and without the cause.
  const { address, port } = options.bound;
  const probe = createSocket(isIPv6(address) ? "udp6" : "udp4");
  try {
    await once(probe.bind({ address, port, exclusive: true }), "listening");
  } finally {
    await once(probe.close(), "close");
  }
  return new UdpPort(library, options);
}

/** One UDP socket, and the WebRTC data channels of all the clients that use it. */
export class UdpPort {
  /** Those of its socket. The library does not mark them to be closed in a child process. */
  readonly descriptors: readonly number[];
  readonly #library: Library;
  readonly #options: UdpOptions;
  /**
   * An offer that nobody is shown, which keeps the socket open while there is no peer. The library's
   * `IceUdpMuxListener` would too, but it never closes the socket again.
   */
  readonly #keeper: PeerConnection;
  readonly #peers = new Set<Peer>();
  #closed = false;

  constructor(library: Library, options: UdpOptions) {
    const before = openSockets();
    this.#library = library;
    this.#options = options;
    this.#keeper = this.#connection([]);
    try {
      // Without these listeners, or left open after a failure, it would keep the process alive.
      this.#keeper.onStateChange(() => {});
      this.#keeper.createDataChannel("", CHANNEL).onClosed(() => {});
    } catch (error) {
      this.#keeper.close();
      throw error;
    }
    this.descriptors = openSockets().filter((descriptor) => !before.includes(descriptor));
  }

  /** The library frees the port on another thread, a moment after `close`. */
  get freed(): boolean {
    return !openSockets().some((descriptor) => this.descriptors.includes(descriptor));
  }

  /** As `Socket.answer`, for a client whose WebSocket arrived at `localAddress`. */
  answer(offer: string, localAddress: string, events: PeerEvents): Peer | null {
    const clean = cleanOffer(offer);
    if (clean === null || this.#closed) return null;
    const { bound, advertised, stun } = this.#options;
    const endpoint = advertised ?? { address: ipaddr.process(localAddress).toString(), port: bound.port };
    let peer: AnsweringPeer | undefined;
    try {
      peer = new AnsweringPeer(this.#connection(stun ? [stun] : []), events, this.#peers);
      peer.answer(clean, endpoint, stun !== undefined);
      return peer;
    } catch {
      peer?.close();
      return null;
    }
  }

  close(): void {
    this.#closed = true;
    for (const peer of this.#peers) peer.close();
    this.#keeper.close();
  }

  #connection(iceServers: string[]): PeerConnection {
    const { address, port } = this.#options.bound;
    return new this.#library.PeerConnection("", {
      iceServers,
      bindAddress: address,
      enableIceUdpMux: true,
      portRangeBegin: port,
      portRangeEnd: port,
      maxMessageSize: LIMITS.datagramBytes,
    });
  }
}

class AnsweringPeer implements Peer {
  readonly #connection: PeerConnection;
  readonly #events: PeerEvents;
  /** It is live while it is among them. */
  readonly #peers: Set<Peer>;
  #channel: DataChannel | undefined;
  #answer: string | null = null;
  #stunTimer: NodeJS.Timeout | undefined;

  constructor(connection: PeerConnection, events: PeerEvents, peers: Set<Peer>) {
    this.#connection = connection;
    this.#events = events;
    this.#peers = peers.add(this);
  }

  /** The library makes the answer by itself. An error in its `setLocalDescription` would abort the process. */
  answer(offer: string, endpoint: Endpoint, asksStun: boolean): void {
    const connection = this.#connection;
    const endpoints = [endpoint];
    const fail = (): void => this.#fail();
    let waiting = asksStun;
    const describe = (): void => {
      if (waiting || this.#answer === null || !this.#peers.has(this)) return;
      const answer = withCandidates(this.#answer, endpoints);
      this.#answer = null;
      this.#events.described(answer);
    };
    const stopWaiting = (): void => {
      waiting = false;
      describe();
    };
    connection.onStateChange((state) => (state === "failed" || state === "closed") && fail());
    connection.onLocalDescription((answer) => {
      this.#answer = answer;
      describe();
    });
    connection.onLocalCandidate((candidate) => {
      const reflexive = reflexiveIn(candidate);
      if (reflexive && endpoints.push(reflexive)) stopWaiting();
    });
    // Nobody would read what piled up in a second channel.
    connection.onDataChannel((other) => {
      other.onClosed(() => other.close());
      fail();
    });
    if (asksStun) this.#stunTimer = setTimeout(stopWaiting, STUN_WAIT_MS);
    connection.setRemoteDescription(offer, "offer");
    this.#channel = connection.createDataChannel("", { ...CHANNEL, unordered: true });
    // Without this listener, a closed channel keeps the process alive.
    this.#channel.onClosed(fail);
    this.#channel.onMessage((data) => {
      if (typeof data === "string") fail();
      else if (this.#peers.has(this)) this.#events.message(new Uint8Array(data));
    });
  }

  send(bytes: Uint8Array): void {
    const channel = this.#channel!;
    try {
      if (channel.isOpen() && channel.bufferedAmount() === 0) channel.sendMessageBinary(bytes);
    } catch {
      // It has closed on another thread, and will say so.
    }
  }

  close(): void {
    clearTimeout(this.#stunTimer);
    if (this.#peers.delete(this)) this.#connection.close();
  }

  #fail(): void {
    if (!this.#peers.has(this)) return;
    this.close();
    this.#events.closed();
  }
}

/** Empty on a system that does not list them. */
function openSockets(): number[] {
  const attempt = <T>(work: () => T, otherwise: T): T => {
    try {
      return work();
    } catch {
      return otherwise;
    }
  };
  const descriptors = attempt(() => readdirSync("/dev/fd"), []).map(Number);
  return descriptors.filter((descriptor) => attempt(() => fstatSync(descriptor).isSocket(), false));
}
