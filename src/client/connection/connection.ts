import { messageOf } from "../../base/errors.ts";
import { CLIENT_LIMITS, CLIENT_TIMES } from "../../base/limits.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import type { Character } from "../../game/characters.ts";
import {
  type CharacterChoices,
  CLOSE_CODES,
  type CloseName,
  type ControlMessage,
  type Cursor,
  type Hello,
  type LoginProgress,
  PROTOCOL_VERSION,
  type Question,
} from "../../protocol/wire/constants.ts";
import type { Welcome } from "../../protocol/wire/welcome.ts";
import type { CloseReason, ConnectOptions } from "../types.ts";
import { Route } from "./route.ts";
import type { ClientSocket, Platform } from "./socket.ts";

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
/** Any code but 1000 tells the gateway to keep the session. */
const GIVING_UP_ON_SOCKET = 4999;
/** For this long after a gateway has said that it is restarting, retries do not back off: a deploy is over sooner. */
const RESTART_MS = 2000;

export interface ConnectionEvents {
  welcome(welcome: Welcome): void;
  control(control: ControlMessage): void;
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
  characters: readonly Character[] = [];
  readonly #route: Route;
  readonly #options: ConnectOptions;
  readonly #platform: Platform;
  readonly #urls: readonly string[];
  /** By source, the most recently heard last. */
  readonly #cursors = new Map<number, number>();
  readonly #allowance = new TokenBucket(CLIENT_LIMITS.libraryBytesPerSecond, CLIENT_LIMITS.libraryBytesPerSecond);
  #socket: ClientSocket | null = null;
  #welcomed = false;
  /** Whether a gateway has said that it has other logins to see to first, or is restarting. */
  #isWaitingItsTurn = false;
  #attempt = 0;
  #failures = 0;
  #entrance: string | undefined;
  #character: ConnectOptions["character"];
  #guest: string | undefined | Promise<string | undefined>;
  #resume: string | undefined;
  #retryAtMs = Infinity;
  #brokenAtMs: number | null = null;
  #restartedAtMs = -Infinity;
  /** Since when an answer has been owed, if one is. */
  #waitingSinceMs = Infinity;
  #pingAtMs = Infinity;
  /** When the first command since the last frame was sent. A gateway answers pings even if its worker is frozen. */
  #commandSentMs = Infinity;

  constructor(
    urls: readonly string[],
    entrance: string | undefined,
    options: ConnectOptions,
    platform: Platform,
    events: ConnectionEvents,
  ) {
    this.#route = new Route(urls);
    this.#entrance = entrance;
    this.#character = options.character;
    this.#options = options;
    this.#platform = platform;
    this.events = events;
    this.#urls = urls;
    this.#guest = platform.guestKeys?.find(urls);
    this.#open();
  }

  /** While it is false, what can wait should, or the gateway would take this client for a flood. */
  get hasRoom(): boolean {
    return this.#allowance.left(this.#platform.now()) > 0;
  }

  /** Whether a command or a ping has gone unanswered for long enough to tell the player. */
  get isStalled(): boolean {
    const askedMs = Math.min(this.#commandSentMs, this.#waitingSinceMs + CLIENT_TIMES.pingMs);
    return this.#platform.now() - askedMs > CLIENT_TIMES.stallMs;
  }

  ask(question: Question): void {
    this.#send(JSON.stringify(question));
  }

  send(bytes: Uint8Array): void {
    this.#waitingSinceMs = Math.min(this.#waitingSinceMs, this.#platform.now());
    this.#commandSentMs = Math.min(this.#commandSentMs, this.#platform.now());
    this.#send(bytes);
  }

  poll(): void {
    const now = this.#platform.now();
    if (now >= this.#retryAtMs) this.#open();
    else if (now - this.#waitingSinceMs > CLIENT_TIMES.loginMs + 2000) {
      this.#lost({ code: "unreachable", message: "the server does not answer" });
    } else if (now >= this.#pingAtMs) {
      // The silence before the ping counts, but not the time by which this poll is late.
      this.#waitingSinceMs = Math.min(this.#waitingSinceMs, now - CLIENT_TIMES.pingMs);
      this.#pingAtMs = Infinity;
      this.ask({ ping: true });
    }
  }

  /** Notes how far the events have come, so that a resumed connection is sent the rest. */
  advance(cursors: readonly Cursor[]): void {
    for (const [source, serial] of cursors) {
      this.#cursors.delete(source);
      this.#cursors.set(source, serial);
      if (this.#cursors.size > CLIENT_LIMITS.eventCursors) this.#cursors.delete(this.#cursors.keys().next().value!);
    }
  }

  /** Logs out, and logs in again if it is ever polled again. */
  suspend(): void {
    if (this.ended) return;
    this.#drop(CLOSE_CODES.left);
    this.#retryAtMs = this.#platform.now() + CLIENT_TIMES.retryMs;
    this.events.broken({ code: "left", message: "you left the page" });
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

  /** A token that comes from a function is asked for again each time, since the last may have expired. */
  #open(): void {
    const { token } = this.#options;
    const [url, attempt] = [this.#route.next(), ++this.#attempt];
    const current = (): boolean => attempt === this.#attempt;
    this.#welcomed = false;
    this.#retryAtMs = Infinity;
    this.#waitingSinceMs = this.#platform.now();
    if (typeof token !== "function" && typeof this.#guest !== "object") this.#dial(url, token, this.#guest);
    else {
      (async () => [typeof token === "function" ? await token() : token, await this.#guest])().then(
        ([fresh, guest]) => current() && this.#dial(url, fresh, guest),
        (error) => current() && this.#lost({ code: "unreachable", message: `there is no token: ${messageOf(error)}` }),
      );
    }
  }

  #dial(url: string, token: string | undefined, guest: string | undefined): void {
    this.url = url;
    const socket = this.#platform.open(url, {
      open: () => {
        const { name, avatar } = this.#options;
        const keys = { token, guest, resume: this.#resume, cursors: this.#resume ? [...this.#cursors] : undefined };
        const wishes = { name, avatar, entrance: this.#entrance, stay: this.#route.stays || undefined };
        const character = typeof this.#character === "string" ? { name: this.#character } : this.#character;
        const choice = typeof character === "function" ? { listCharacters: true } : { character };
        const hello: Hello = { protocol: PROTOCOL_VERSION, ...keys, ...wishes, ...choice };
        if (socket !== this.#socket) return;
        // A gateway in a rush may be slow to accept a socket, and then still has the whole time to answer.
        this.helloMs = this.#waitingSinceMs = this.#platform.now();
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
    this.#pingAtMs = this.#platform.now() + CLIENT_TIMES.pingMs;
    try {
      if (typeof data !== "string") {
        [this.#brokenAtMs, this.#failures, this.#commandSentMs] = [null, 0, Infinity];
        this.#route.settle();
        this.events.frame(data);
      } else if (this.#welcomed) this.events.control(JSON.parse(data));
      else {
        const message: Welcome | LoginProgress | CharacterChoices = JSON.parse(data);
        if ("queued" in message) this.#keepWaiting(message);
        else if ("choices" in message) void this.#choose(message);
        else this.#welcome(message);
      }
    } catch (error) {
      this.end({ code: "bad_frame", message: `the server's frame cannot be read: ${messageOf(error)}` });
    }
  }

  /** Nothing may be sent before the welcome, not even a ping. The time in a queue does not count as time spent retrying. */
  #keepWaiting({ queued }: LoginProgress): void {
    this.#waitingSinceMs = this.#platform.now();
    this.#pingAtMs = Infinity;
    if (queued) [this.#isWaitingItsTurn, this.#brokenAtMs] = [true, null];
  }

  /** A person may take minutes to choose, so no socket is open meanwhile. */
  async #choose({ choices }: CharacterChoices): Promise<void> {
    this.#drop(CLOSE_CODES.left);
    try {
      if (typeof this.#character === "function") this.#character = await this.#character(choices);
      this.#retryAtMs = this.ended ? Infinity : 0;
      this.#brokenAtMs = null;
    } catch (error) {
      this.end({ code: "left", message: messageOf(error) });
    }
  }

  #welcome(welcome: Welcome): void {
    this.characters = welcome.characters ?? [];
    // A reconnection must ask for the same character, whichever the user has played last.
    this.#character ??= this.characters.find(({ id }) => id === welcome.id)?.name;
    this.#welcomed = true;
    this.#entrance = undefined;
    this.#resume = welcome.resume;
    this.#guest = welcome.guest ?? this.#guest;
    if (welcome.guest) this.#platform.guestKeys?.keep(this.#urls, welcome.guest);
    if (!welcome.resumed) this.#cursors.clear();
    this.events.welcome(welcome);
  }

  #lost(given: CloseReason): void {
    const redirected = given.code === "redirected" && this.#route.redirect(given.message);
    const reason: CloseReason = redirected || given.code !== "redirected" ? given : LOOP;
    const now = this.#platform.now();
    this.#drop(GIVING_UP_ON_SOCKET);
    this.#brokenAtMs ??= now;
    this.#isWaitingItsTurn ||= reason.code === "busy" || reason.code === "restarting";
    const seconds = this.#options.reconnectSeconds ?? (this.#resume && this.#platform.isPage ? Infinity : 60);
    const hasTime = now - this.#brokenAtMs < seconds * 1000;
    // A first connection tries each address once, so that a wrong one is an error and not a long silence. An address
    // that has said to wait is no wrong one.
    const patient = this.#resume
      ? hasTime
      : this.#route.hasUntried || (hasTime && this.#isWaitingItsTurn && reason.code !== "full");
    // A hook that has let this client in before and now throws has a passing fault, such as a provider that is down.
    const passing = PASSING.includes(reason.code) || (reason.code === "login_failed" && this.#resume !== undefined);
    if (!(redirected || (patient && passing))) {
      this.end(reason);
      return;
    }
    const failures = redirected ? 0 : this.#failures++;
    const isRestart = reason.code === "restarting" && this.#welcomed && now - this.#restartedAtMs >= RESTART_MS;
    if (isRestart) this.#restartedAtMs = now;
    const waitMs = now - this.#restartedAtMs < RESTART_MS ? 100 : Math.min(2000, 100 * 2 ** failures);
    // Where a timer may be late, each address is first tried without one.
    if (redirected || isRestart || (failures < this.#urls.length && this.#platform.isThrottled?.())) this.#open();
    else this.#retryAtMs = now + waitMs * (0.5 + this.#platform.random());
    this.events.broken(reason);
  }

  #drop(code: number): void {
    const socket = this.#socket;
    this.#socket = null;
    this.#attempt++;
    this.#retryAtMs = Infinity;
    this.#waitingSinceMs = this.#pingAtMs = Infinity;
    socket?.close(code);
  }
}
