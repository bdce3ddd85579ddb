import { Allowance } from "../base/allowance.ts";
import { messageOf } from "../base/errors.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { pageUrl } from "../base/urls.ts";
import type { Welcome } from "../protocol/welcome.ts";
import {
  type Aside,
  CLOSE_CODES,
  type CloseName,
  type Hello,
  PROTOCOL_VERSION,
  type Question,
} from "../protocol/wire.ts";
import { Route } from "./route.ts";
import type { ClientSocket, Platform } from "./socket.ts";
import type { CloseReason, ConnectOptions } from "./types.ts";

/** After these, the same client may well be let in again. */
const PASSING: readonly CloseReason["code"][] = [
  "unreachable",
  "restarting",
  "too_slow",
  "busy",
  "full",
  "login_timeout",
];
const LOOP: CloseReason = { code: "redirect_loop", message: "the gateways keep sending you to each other" };
/** Any code but 1000 and 1001 tells the gateway to keep the session. */
const GIVING_UP_ON_SOCKET = 4999;

export interface ConnectionEvents {
  welcome(welcome: Welcome): void;
  aside(aside: Aside): void;
  frame(bytes: Uint8Array): void;
  broken(reason: CloseReason): void;
  closed(reason: CloseReason): void;
}

/** One socket after another, to whichever gateway answers, for one session. */
export class Connection {
  events: ConnectionEvents;
  ended = false;
  /** When the last hello was sent. */
  helloMs = 0;
  /** That of the gateway that was last dialled. */
  url = "";
  readonly #route: Route;
  readonly #options: ConnectOptions;
  readonly #platform: Platform;
  readonly #storageKey: string;
  readonly #allowance = new Allowance(LIMITS.libraryBytesPerSecond, LIMITS.libraryBytesPerSecond);
  #socket: ClientSocket | null = null;
  #welcomed = false;
  #attempt = 0;
  #failures = 0;
  #entrance: string | undefined;
  #guest: string | undefined;
  #resume: string | undefined;
  #retryAtMs = Infinity;
  #brokenAtMs: number | null = null;
  /** Since when an answer has been owed, if one is. */
  #waitingSinceMs = Infinity;

  constructor(
    urls: readonly string[],
    entrance: string | undefined,
    options: ConnectOptions,
    platform: Platform,
    events: ConnectionEvents,
  ) {
    this.#route = new Route(urls);
    this.#entrance = entrance;
    this.#options = options;
    this.#platform = platform;
    this.events = events;
    this.#storageKey = `marchland guest ${pageUrl(urls[0]!)}`;
    this.#guest = options.storage?.getItem(this.#storageKey) ?? undefined;
    this.#open();
  }

  /** While it is false, what can wait should, or the gateway would take this client for a flood. */
  get hasRoom(): boolean {
    return this.#allowance.left(this.#platform.now()) > 0;
  }

  ask(question: Question): void {
    this.#send(JSON.stringify(question));
  }

  send(bytes: Uint8Array): void {
    this.#waitingSinceMs = Math.min(this.#waitingSinceMs, this.#platform.now());
    this.#send(bytes);
  }

  poll(): void {
    const now = this.#platform.now();
    if (now >= this.#retryAtMs) this.#open();
    else if (now - this.#waitingSinceMs > TIMES.loginMs + 2000) {
      this.#lost({ code: "unreachable", message: "the server does not answer" });
    }
  }

  end(reason: CloseReason): void {
    if (this.ended) return;
    this.ended = true;
    this.#drop(CLOSE_CODES.left);
    this.events.closed(reason);
  }

  #send(data: string | Uint8Array): void {
    this.#allowance.spend(data.length, this.#platform.now());
    this.#socket?.send(data);
  }

  /** A token that comes from a function is asked for anew each time, since the last may have expired. */
  #open(): void {
    const { token } = this.#options;
    const [url, attempt] = [this.#route.next(), ++this.#attempt];
    const current = (): boolean => attempt === this.#attempt;
    this.#welcomed = false;
    this.#retryAtMs = Infinity;
    this.#waitingSinceMs = this.#platform.now();
    if (typeof token !== "function") this.#dial(url, token);
    else {
      (async () => token())().then(
        (fresh) => current() && this.#dial(url, fresh),
        (error) => current() && this.#lost({ code: "unreachable", message: `there is no token: ${messageOf(error)}` }),
      );
    }
  }

  #dial(url: string, token: string | undefined): void {
    this.url = url;
    const socket = this.#platform.open(url, {
      open: () => {
        const { name, avatar, transport } = this.#options;
        const keys = { token, guest: this.#guest, resume: this.#resume };
        const wishes = { name, avatar, entrance: this.#entrance, stay: this.#route.stays || undefined };
        const hello: Hello = { protocol: PROTOCOL_VERSION, ...keys, ...wishes, reckoned: transport !== "udp" };
        if (socket !== this.#socket) return;
        this.helloMs = this.#platform.now();
        socket.send(JSON.stringify(hello));
      },
      message: (data) => {
        if (socket === this.#socket) this.#receive(data);
      },
      close: (number, message) => {
        if (socket !== this.#socket) return;
        const names = Object.keys(CLOSE_CODES) as CloseName[];
        const code = names.find((name) => name !== "left" && CLOSE_CODES[name] === number);
        this.#lost(
          code ? { code, message: message || code } : { code: "unreachable", message: `no connection to ${url}` },
        );
      },
    });
    this.#socket = socket;
  }

  #receive(data: string | Uint8Array): void {
    this.#waitingSinceMs = Infinity;
    try {
      if (typeof data !== "string") {
        [this.#brokenAtMs, this.#failures] = [null, 0];
        this.#route.settle();
        this.events.frame(data);
      } else if (this.#welcomed) this.events.aside(JSON.parse(data));
      else this.#welcome(JSON.parse(data));
    } catch (error) {
      this.end({ code: "bad_frame", message: `the server's frame cannot be read: ${messageOf(error)}` });
    }
  }

  #welcome(welcome: Welcome): void {
    this.#welcomed = true;
    this.#entrance = undefined;
    this.#resume = welcome.resume;
    this.#guest = welcome.guest ?? this.#guest;
    if (welcome.guest) this.#options.storage?.setItem(this.#storageKey, welcome.guest);
    this.events.welcome(welcome);
  }

  #lost(given: CloseReason): void {
    const redirected = given.code === "redirected" && this.#route.redirect(given.message);
    const reason: CloseReason = redirected || given.code !== "redirected" ? given : LOOP;
    const now = this.#platform.now();
    this.#drop(GIVING_UP_ON_SOCKET);
    this.#brokenAtMs ??= now;
    // A first connection tries each address once, so that a wrong one is an error and not a long silence.
    const patient = this.#resume
      ? now - this.#brokenAtMs < (this.#options.reconnectSeconds ?? 60) * 1000
      : this.#route.hasUntried;
    if (!(redirected || (patient && PASSING.includes(reason.code)))) {
      this.end(reason);
      return;
    }
    if (redirected) this.#open();
    else this.#retryAtMs = now + Math.min(2000, 100 * 2 ** this.#failures++) * (0.5 + this.#platform.random());
    this.events.broken(reason);
  }

  #drop(code: number): void {
    const socket = this.#socket;
    this.#socket = null;
    this.#attempt++;
    this.#retryAtMs = Infinity;
    this.#waitingSinceMs = Infinity;
    socket?.close(code);
  }
}
