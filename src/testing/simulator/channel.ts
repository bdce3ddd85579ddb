import type { Random } from "../../base/random.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Caller, Peer, PeerEvents } from "../../ports/peer.ts";
import type { Process } from "./process.ts";
import type { Timeline } from "./timeline.ts";

const [LOSS, DUPLICATION, STRAGGLERS] = [0.1, 0.02, 0.02];
const STRAGGLE_MS = 3000;
/** The chance, for each datagram, that the whole channel fails. */
const FAILURE = 0.0005;

/**
 * The client's end of a datagram channel. The channel loses, duplicates and reorders datagrams, and now and then fails.
 */
export class SimulatedChannel implements Caller {
  readonly #timeline: Timeline;
  readonly #random: Random;
  readonly #delayMs: number;
  readonly #tap: (bytes: Uint8Array) => void;
  /** Each is null once that end has closed. */
  #client: PeerEvents | null;
  #far: { readonly gateway: Process<Gateway>; readonly events: PeerEvents } | null = null;
  #accepted = false;

  /**
   * A datagram takes from 0 to 3 times `delayMs`, so some datagrams overtake the WebSocket's frames and some do not.
   */
  constructor(
    { timeline, random }: { readonly timeline: Timeline; readonly random: Random },
    delayMs: number,
    offer: string,
    events: PeerEvents,
    tap: (bytes: Uint8Array) => void,
  ) {
    this.#timeline = timeline;
    this.#random = random;
    this.#delayMs = delayMs;
    this.#client = events;
    this.#tap = tap;
    timeline.after(0, () => this.#client?.described(offer));
  }

  /** Gives the gateway's end. */
  answer(gateway: Process<Gateway>, events: PeerEvents): Peer {
    this.#far = { gateway, events };
    this.#timeline.after(0, () => this.#atGateway((far) => far.described("an answer")));
    return {
      send: (bytes) =>
        this.#carry(bytes, (copy) => {
          this.#tap(copy);
          this.#client?.message(copy);
        }),
      close: () => {
        this.#far = null;
      },
    };
  }

  accept(): void {
    this.#accepted = true;
  }

  send(bytes: Uint8Array): void {
    this.#carry(bytes, (copy) => this.#atGateway((far) => far.message(copy)));
  }

  close(): void {
    this.#client = null;
    this.#timeline.after(this.#delayMs, () => this.#atGateway((far) => far.closed()));
  }

  #atGateway(tell: (events: PeerEvents) => void): void {
    this.#far?.gateway.enter(() => this.#far && tell(this.#far.events));
  }

  #carry(bytes: Uint8Array, arrive: (copy: Uint8Array) => void): void {
    const random = this.#random;
    if (!this.#accepted || random() < LOSS) return;
    if (random() < FAILURE) this.#timeline.after(0, () => this.#client?.closed());
    const copy = new Uint8Array(bytes);
    for (let count = random() < DUPLICATION ? 2 : 1; count > 0; count--) {
      this.#timeline.after(random() * (random() < STRAGGLERS ? STRAGGLE_MS : 3 * this.#delayMs), () => arrive(copy));
    }
  }
}
