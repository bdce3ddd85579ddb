import type { Host } from "../../ports/host.ts";
import type { Message, Packet } from "./packet.ts";

/** Gathers messages, so that a pair of members exchanges one packet a tick. */
export class PacketWriter {
  readonly #host: Host;
  readonly #from: string;
  readonly #digest: string;
  readonly #loop: (packet: Packet) => void;
  #waiting = new Map<string, Message[]>();
  #flushing = false;

  /** `loop` takes what a member addresses to itself. */
  constructor(host: Host, from: string, digest: string, loop: (packet: Packet) => void) {
    this.#host = host;
    this.#from = from;
    this.#digest = digest;
    this.#loop = loop;
  }

  post(to: string, message: Message): void {
    const messages = this.#waiting.get(to);
    if (messages) messages.push(message);
    else this.#waiting.set(to, [message]);
  }

  flush(): void {
    // What `loop` posts in answer goes out after all that was posted before it.
    if (this.#flushing) return;
    this.#flushing = true;
    while (this.#waiting.size > 0) {
      const waiting = this.#waiting;
      this.#waiting = new Map();
      for (const [to, messages] of waiting) {
        const packet: Packet = { from: this.#from, digest: this.#digest, messages };
        if (to === this.#from) this.#loop(packet);
        else this.#host.send(to, packet);
      }
    }
    this.#flushing = false;
  }
}
