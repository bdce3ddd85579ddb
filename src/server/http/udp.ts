import { lookup } from "node:dns/promises";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { loadUdpLibrary, openUdp, type UdpPort } from "../../adapters/transport/udp.ts";
import { InputError, messageOf, quote } from "../../base/errors.ts";
import type { Peer, PeerEvents } from "../../ports/peer.ts";
import { optionalText } from "../check-options.ts";
import type { Log } from "../log.ts";
import { until } from "../until.ts";

const FREED_WITHIN_MS = 1000;
const RETRY_MS = 10;

export interface UdpSettings {
  /** Whether clients may use UDP, on the same address and port number as TCP: true unless given. */
  readonly udp?: boolean;
  /** Where clients should send their datagrams, as HOST or HOST:PORT, if a forwarder or a proxy is in between. */
  readonly udpAddress?: string;
  /** A stun: URL, to learn this server's public address from. None is used unless given. */
  readonly stun?: string;
}

/** Null unless the text is HOST or HOST:PORT, where an IPv6 host is in brackets. */
function splitAddress(text: string): { host: string; port: number | undefined } | null {
  const [, name, bracketed, digits] = /^(?:([\w.-]+)|\[([^%]+)\])(?::(\d{1,5}))?$/.exec(text) ?? [];
  if (bracketed !== undefined && !ipaddr.IPv6.isValid(bracketed)) return null;
  const [host, port] = [name ?? bracketed, digits === undefined ? undefined : Number(digits)];
  return host && (port === undefined || (port >= 1 && port <= 65_535)) ? { host, port } : null;
}

/** The schemas of `UdpSettings`, for `checkOptions`. */
export const UDP_OPTIONS: Record<keyof UdpSettings, z.ZodType> = {
  udp: z.boolean().optional().describe("udp must be true or false"),
  udpAddress: optionalText(
    'the UDP address must be like "host", "host:4000" or "[::1]:4000"',
    (address) => splitAddress(address) !== null,
  ),
  stun: optionalText(
    'the STUN server must be like "stun:host:3478"',
    (url) => url.startsWith("stun:") && splitAddress(url.slice("stun:".length)) !== null,
  ),
};

/**
 * The HTTP server of the parent process. Forked gateways cannot share a UDP port, so each takes the port that is
 * `offset` above the server's.
 */
export interface ParentPort {
  bound(): AddressInfo | null;
  readonly offset: number;
}

/**
 * Serves UDP beside an HTTP server, once that server listens. If the UDP port cannot be opened, the world runs without
 * UDP.
 */
export class UdpService {
  readonly #server: Server | ParentPort;
  readonly #settings: UdpSettings;
  readonly #log: Log;
  #advertised: { address: string; port: number | undefined } | undefined;
  #port: UdpPort | undefined;
  #opening: Promise<void> | undefined;

  constructor(server: Server | ParentPort, settings: UdpSettings, log: Log) {
    this.#server = server;
    this.#settings = settings;
    this.#log = log;
  }

  get descriptors(): readonly number[] {
    return this.#port?.descriptors ?? [];
  }

  /** Does the slow part of the start, which needs no port. */
  async prepare(): Promise<void> {
    const { udp = true, udpAddress } = this.#settings;
    if (!udp) return;
    // `start` reports a failure.
    await loadUdpLibrary().catch(() => {});
    if (udpAddress !== undefined) {
      // The name is resolved here, because not every browser accepts a host name in an ICE candidate.
      const { host, port } = splitAddress(udpAddress)!;
      const { address } = await lookup(host, { family: host.includes(":") ? 6 : 4 }).catch((error: unknown) => {
        throw new InputError(`the UDP address ${quote(udpAddress)} cannot be resolved: ${messageOf(error)}`);
      });
      this.#advertised = { address, port };
    }
  }

  /** It may be called again after `close`. */
  async start(): Promise<void> {
    if (this.#settings.udp === false) return;
    if ("bound" in this.#server || this.#server.listening) this.#listening();
    else this.#server.once("listening", this.#listening);
    await this.#opening;
  }

  answer(offer: string, localAddress: string, events: PeerEvents): Peer | null {
    return this.#port?.answer(offer, localAddress, events) ?? null;
  }

  async close(): Promise<void> {
    if (!("bound" in this.#server)) this.#server.off("listening", this.#listening);
    await this.#opening;
    const port = this.#port;
    this.#port = undefined;
    port?.close();
    await until(() => port?.freed ?? true, FREED_WITHIN_MS);
  }

  readonly #listening = (): void => {
    this.#opening = this.#open().catch((error: unknown) =>
      this.#log("warn", "UDP is not available, so every client will use TCP", { cause: messageOf(error) }),
    );
  };

  async #open(): Promise<void> {
    const server = this.#server;
    const [bound, offset] = "bound" in server ? [server.bound(), server.offset] : [server.address(), 0];
    if (bound === null || typeof bound === "string") throw new Error("the server does not listen on a port");
    const advertised = this.#advertised && {
      ...this.#advertised,
      port: (this.#advertised.port ?? bound.port) + offset,
    };
    const port = bound.port + offset;
    if (Math.max(port, advertised?.port ?? 0) > 65_535) throw new Error("this gateway's port would be above 65535");
    // In a deploy, the old process is freeing the port at this moment.
    for (const endMs = performance.now() + FREED_WITHIN_MS; !this.#port; ) {
      try {
        this.#port = await openUdp({ bound: { ...bound, port }, advertised, stun: this.#settings.stun });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE" || performance.now() > endMs) throw error;
        await sleep(RETRY_MS);
      }
    }
  }
}
