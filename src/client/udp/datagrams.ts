import { Reader, Writer } from "../../base/bytes.ts";
import { CLIENT_LIMITS, CLIENT_TIMES } from "../../base/limits.ts";
import type { Caller } from "../../ports/peer.ts";
import type { Platform } from "../connection/socket.ts";
import { EarlyPoses, type EarlyPoseView } from "./early-poses.ts";

/** At most this often, so that datagrams take only a tenth of what the gateway allows a client. */
const SPACING_MS = 20;
const SILENCE_MS = 3000;
const FIRST_RETRY_MS = 2 * CLIENT_TIMES.offerMs;
const LONGEST_RETRY_MS = 300_000;

export interface DatagramEvents {
  readonly url: string;
  readonly view: EarlyPoseView;
  offer(description: string): void;
  /** A datagram has brought this tick before its frame did. */
  heard(tick: number): void;
}

/** The channel of datagrams beside one WebSocket. Whatever befalls it, the WebSocket carries everything too. */
export class Datagrams {
  readonly #platform: Platform;
  readonly #events: DatagramEvents;
  readonly #earlyPoses: EarlyPoses;
  readonly #out = new Writer();
  #peer: Caller | null = null;
  /** The command frames that the gateway is not known to have, each with the number of its last command. */
  #unconfirmed: { readonly bytes: Uint8Array; readonly last: number }[] = [];
  #heardMs = -Infinity;
  #sentMs = -Infinity;
  #callAtMs = -Infinity;
  #failures = 0;

  constructor(platform: Platform, events: DatagramEvents) {
    this.#platform = platform;
    this.#events = events;
    this.#earlyPoses = new EarlyPoses(events.view);
  }

  get working(): boolean {
    return this.#platform.now() - this.#heardMs < SILENCE_MS;
  }

  /** Null says that the gateway has refused the channel, or closed it. */
  answer(description: string | null): void {
    if (description === null) this.#fail();
    else {
      this.#earlyPoses.restart();
      this.#peer?.accept(description);
    }
  }

  /** For before each state frame is applied. */
  frame(): void {
    this.#earlyPoses.frame();
  }

  repeat(bytes: Uint8Array, last: number): void {
    this.#unconfirmed.push({ bytes, last });
  }

  confirm(number: number): void {
    this.#unconfirmed = this.#unconfirmed.filter(({ last }) => last > number);
  }

  /** Sends what is due. */
  flush(): void {
    const now = this.#platform.now();
    if (now >= this.#callAtMs) this.#call();
    // Until the gateway has had a datagram it sends none.
    if (!this.#peer || now - this.#sentMs < SPACING_MS || (this.working && this.#unconfirmed.length === 0)) return;
    const out = this.#out;
    out.u8(0);
    for (const { bytes } of this.#unconfirmed) {
      if (out.length + bytes.length + 2 > CLIENT_LIMITS.datagramBytes) break;
      out.blob(bytes);
    }
    this.#sentMs = now;
    this.#peer.send(out.take());
  }

  close(): void {
    this.#peer?.close();
    this.#peer = null;
    this.#heardMs = -Infinity;
    this.#callAtMs = Infinity;
  }

  #call(): void {
    this.#callAtMs = Infinity;
    this.#peer =
      this.#platform.call?.(this.#events.url, {
        described: (offer) => this.#events.offer(offer),
        message: (bytes) => this.#receive(bytes),
        closed: () => this.#fail(),
      }) ?? null;
  }

  #receive(bytes: Uint8Array): void {
    this.#heardMs = this.#platform.now();
    this.#failures = 0;
    try {
      const from = new Reader(bytes);
      this.confirm(from.uint());
      const tick = this.#earlyPoses.read(from);
      if (tick !== null) this.#events.heard(tick);
    } catch {
      this.#fail();
    }
  }

  #fail(): void {
    if (!this.#peer) return;
    this.close();
    this.#callAtMs = this.#platform.now() + Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
  }
}
