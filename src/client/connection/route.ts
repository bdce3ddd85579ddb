import { CLIENT_LIMITS } from "../../base/limits.ts";
import { isWorldUrl, socketUrl } from "../../base/urls.ts";

/** Which gateway a connection tries next: the one that it was sent to, or else each of its own in turn. */
export class Route {
  /** Whether to ask not to be redirected, since that has gone wrong. */
  stays = false;
  readonly #urls: readonly string[];
  #turn = 0;
  #current = "";
  #sentTo: string | null = null;
  /** Those that have redirected it since it last played. */
  #senders: string[] = [];

  constructor(urls: readonly string[]) {
    this.#urls = urls.map((url) => socketUrl(url));
  }

  /** A gateway that redirected it deserves a second try, with `stays`. */
  get hasUntried(): boolean {
    return this.#turn < this.#urls.length + Math.min(1, this.#senders.length);
  }

  next(): string {
    this.stays ||= this.#sentTo === null && this.#senders.length > 0;
    this.#current = this.#sentTo ?? this.#urls[this.#turn++ % this.#urls.length]!;
    this.#sentTo = null;
    return this.#current;
  }

  /** Returns false if there is no end to it. A redirect that is no good is answered by asking the same gateway again. */
  redirect(to: string): boolean {
    const url = isWorldUrl(to) && URL.canParse(to) ? socketUrl(to) : null;
    const count = this.#senders.push(this.#current);
    const weaker = this.#current.startsWith("wss:") && !url?.startsWith("wss:");
    const follows = url !== null && !weaker && !this.#senders.includes(url) && count <= CLIENT_LIMITS.redirects;
    if (!follows && this.stays) return false;
    this.stays ||= !follows;
    this.#sentTo = follows ? url : this.#current;
    return true;
  }

  settle(): void {
    this.#senders.length = 0;
    this.stays = false;
  }
}
