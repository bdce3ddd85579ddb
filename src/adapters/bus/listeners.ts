import { EVERYONE } from "../../ports/bus.ts";
import { decode, encode } from "../../ports/encoding.ts";

export const MAX_PACKET_BYTES = 64 << 20;
/** A link with this many bytes waiting drops further packets. Below that, it takes a packet of any size. */
export const MAX_QUEUED_BYTES = 8 << 20;
/** How long closing waits for a peer to take what is queued. */
export const CLOSE_TIMEOUT_MS = 1000;
const MAX_QUEUED_PACKETS = 100_000;

interface Listener {
  readonly address: string;
  readonly receive: (packet: unknown) => void;
}

/** The part of any bus that is within one process: the listeners here, and the count of dropped packets. */
export class BusListeners {
  dropped = 0;
  readonly #all = new Set<Listener>();
  readonly #byAddress = new Map<string, Set<Listener>>();
  readonly #onAddress: (address: string, heard: boolean) => void;
  #queued = 0;

  /** `onAddress` is told when an address gets its first listener or loses its last. */
  constructor(onAddress: (address: string, heard: boolean) => void = () => {}) {
    this.#onAddress = onAddress;
  }

  add(address: string, receive: (packet: unknown) => void): () => void {
    const listener = { address, receive };
    const others = this.#byAddress.get(address) ?? new Set<Listener>();
    this.#all.add(listener);
    this.#byAddress.set(address, others.add(listener));
    if (others.size === 1 && address !== EVERYONE) this.#onAddress(address, true);
    return () => {
      if (!this.#all.delete(listener)) return;
      others.delete(listener);
      if (others.size > 0) return;
      this.#byAddress.delete(address);
      if (address !== EVERYONE) this.#onAddress(address, false);
    };
  }

  /** Whether a packet for `to` need not leave this process. */
  owns(to: string): boolean {
    return to !== EVERYONE && this.#byAddress.has(to);
  }

  /** Delivers by reference and in order, once the caller has returned. */
  post(to: string, packet: unknown): void {
    if (this.#queued >= MAX_QUEUED_PACKETS) {
      this.dropped += 1;
      return;
    }
    this.#queued += 1;
    queueMicrotask(() => {
      this.#queued -= 1;
      for (const { receive } of this.#hearing(to) ?? []) receive(packet);
    });
  }

  /** The bytes of a packet that is leaving this process, or nothing if it had to be dropped. */
  pack(packet: unknown): Uint8Array | undefined {
    try {
      const bytes = encode(packet);
      if (bytes.length <= MAX_PACKET_BYTES) return bytes;
    } catch {
      // Counted below, since sending never throws.
    }
    this.dropped += 1;
    return undefined;
  }

  /** Takes a packet from another process. Posting it keeps a listener that throws out of the caller's parser. */
  unpack(to: string, bytes: Uint8Array): void {
    if (!this.#hearing(to)?.size) return;
    try {
      this.post(to, decode(bytes));
    } catch {
      this.dropped += 1;
    }
  }

  /** Lets what was already posted arrive, then forgets every listener. */
  async close(): Promise<void> {
    await Promise.resolve();
    this.#all.clear();
    this.#byAddress.clear();
  }

  #hearing(to: string): ReadonlySet<Listener> | undefined {
    return to === EVERYONE ? this.#all : this.#byAddress.get(to);
  }
}
