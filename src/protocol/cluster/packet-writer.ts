import type { Host } from "../../ports/host.ts";
import { BUS_VERSION, type Message, type Packet } from "./packet.ts";

/** Gathers messages, so that a pair of members exchanges one packet a tick. */
export class PacketWriter {
  readonly #host: Host;
  readonly #from: string;
  readonly #digest: string;
  readonly #loopback: (packet: Packet) => void;
  #waiting = new Map<string, Message[]>();
  #flushing = false;

  /** `loopback` receives the packets that a member addresses to itself. */
  constructor(host: Host, from: string, digest: string, loopback: (packet: Packet) => void) {
    this.#host = host;
    this.#from = from;
    this.#digest = digest;
    this.#loopback = loopback;
  }

  post(to: string, message: Message): void {
    const messages = this.#waiting.get(to);
    if (messages) messages.push(message);
    else this.#waiting.set(to, [message]);
  }

  flush(): void {
    // `loopback` may post and flush in turn. Its messages must go out after those that were posted earlier.
    if (this.#flushing) return;
    this.#flushing = true;
    while (this.#waiting.size > 0) {
      const waiting = this.#waiting;
      this.#waiting = new Map();
      for (const [to, messages] of waiting) {
        const packet: Packet = { version: BUS_VERSION, from: this.#from, digest: this.#digest, messages };
        if (to === this.#from) this.#loopback(packet);
        else this.#host.send(to, packet);
      }
    }
    this.#flushing = false;
  }
}
