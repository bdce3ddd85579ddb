import type { IncomingMessage } from "node:http";
import { isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import ipaddr from "ipaddr.js";
import QuickLRU from "quick-lru";
import { LIMITS } from "../../base/limits.ts";
import { TokenBucket } from "../../base/token-bucket.ts";

/** Longer than any allowance takes to fill, so that nothing is gained by being forgotten. */
const FORGET_MS = 60_000;
/** At least this many addresses are remembered, and at most twice as many. */
const REMEMBERED_ADDRESSES = 100_000;
/** These are for each WebSocket that an address may have. A browser loads a page over several connections. */
const STREAMS = 4;
const LOGINS = { perSecond: 1 / 16, burst: 2 };
const REQUESTS = { perSecond: 1 / 2, burst: 16 };

export interface AddressSettings {
  /** The most players' connections from one address, which also scales its other limits: 256 unless given. */
  readonly maxPerAddress?: number;
  /** The header in which a proxy of yours gives each client's address, such as "X-Forwarded-For". No other is believed. */
  readonly addressHeader?: string;
}

/** What an address is counted as: itself, or for IPv6 its /64. Null for loopback, and undefined if it is no address. */
export function networkOf(text: string): string | null | undefined {
  const [, bracketed, dotted] = /^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/.exec(text) ?? [];
  const address = (bracketed ?? dotted ?? text).split("%", 1)[0]!;
  // `ipaddr.js` would also accept forms such as "1" and "0x7f.1", which no proxy writes.
  if (!isIP(address) || !ipaddr.isValid(address)) return undefined;
  const parsed = ipaddr.process(address);
  if (parsed.range() === "loopback") return null;
  return parsed.kind() === "ipv4" ? parsed.toString() : `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`)}/64`;
}

/** What each address holds, and has lately asked for. Every method gives false, and counts that, if it is too much. */
export class Addresses {
  readonly #most: number;
  readonly #header: string | undefined;
  readonly #refused: () => void;
  readonly #streams = new Map<string, number>();
  readonly #sockets = new Map<string, number>();
  readonly #recent = new QuickLRU<string, Readonly<Record<"logins" | "requests", TokenBucket>>>({
    maxSize: REMEMBERED_ADDRESSES,
    maxAge: FORGET_MS,
  });

  constructor({ maxPerAddress = LIMITS.clientsPerAddress, addressHeader }: AddressSettings, refused: () => void) {
    this.#most = maxPerAddress;
    this.#header = addressHeader?.toLowerCase();
    this.#refused = refused;
  }

  /** A TCP connection. Behind a proxy they are all the proxy's. */
  admitsStream(stream: Socket): boolean {
    const network = !this.#header && networkOf(stream.remoteAddress ?? "");
    return !network || this.#verdict(hold(this.#streams, network, STREAMS * this.#most, stream));
  }

  admitsRequest(request: IncomingMessage): boolean {
    const network = this.#networkOf(request);
    return !network || this.#verdict(this.#affords(network, "requests"));
  }

  /** A WebSocket, which counts until its stream closes. */
  admitsSocket(request: IncomingMessage, stream: Duplex): boolean {
    const network = this.#networkOf(request);
    if (!network) return true;
    return this.#verdict(this.#affords(network, "logins") && hold(this.#sockets, network, this.#most, stream));
  }

  /** A proxy adds to the end of the header. What comes before is the client's own word. */
  #networkOf({ headers, socket }: IncomingMessage): string | null | undefined {
    const given = this.#header === undefined ? "" : String(headers[this.#header] ?? "");
    const named = networkOf(given.slice(given.lastIndexOf(",") + 1).trim());
    return named === undefined ? networkOf(socket.remoteAddress ?? "") : named;
  }

  #affords(network: string, what: "logins" | "requests"): boolean {
    const scaled = ({ perSecond, burst }: typeof LOGINS): TokenBucket =>
      new TokenBucket(perSecond * this.#most, burst * this.#most);
    const buckets = this.#recent.get(network) ?? { logins: scaled(LOGINS), requests: scaled(REQUESTS) };
    // Only `set` renews an entry's age. Without it, a busy address would get full buckets once a minute.
    this.#recent.set(network, buckets);
    return buckets[what].afford(1, performance.now());
  }

  #verdict(admitted: boolean): boolean {
    if (!admitted) this.#refused();
    return admitted;
  }
}

function hold(counts: Map<string, number>, network: string, most: number, stream: Duplex): boolean {
  const count = counts.get(network) ?? 0;
  if (count >= most) return false;
  counts.set(network, count + 1);
  stream.once("close", () => {
    const left = counts.get(network)! - 1;
    if (left > 0) counts.set(network, left);
    else counts.delete(network);
  });
  return true;
}
