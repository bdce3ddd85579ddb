import { messageOf } from "../../base/errors.ts";
import { entranceIn, isSameWorld, pageUrl } from "../../base/urls.ts";
import type { Schema, Welcome } from "../../protocol/wire/welcome.ts";
import type { CloseReason, ConnectOptions } from "../types.ts";
import { Connection, type ConnectionEvents } from "./connection.ts";
import { guestKeysIn, memoryStorage } from "./guest-keys.ts";
import type { Platform } from "./socket.ts";

export interface TravellerEvents extends ConnectionEvents {
  /** Why the client cannot play that game, if it cannot. */
  objection(schema: Schema): CloseReason | null;
  /** These two come before another world's welcome, and after its first frame. */
  leaving(): void;
  arrived(): void;
  stayed(url: string, reason: CloseReason): void;
}

const LEFT: CloseReason = { code: "left", message: "you left" };
const UNHEARD: ConnectionEvents = { welcome() {}, control() {}, frame() {}, broken() {}, closed() {} };

/** The connection to the world that the player is in. At a door, it lets go only once the next world has the player. */
export class Traveller {
  connection: Connection;
  url: string;
  readonly #home: readonly string[];
  readonly #options: ConnectOptions;
  readonly #platform: Platform;
  readonly #events: TravellerEvents;
  /** The connection to the world beyond a door, or true while the game is being asked about that. */
  #next: Connection | boolean = false;

  constructor(urls: readonly string[], options: ConnectOptions, platform: Platform, events: TravellerEvents) {
    const guestKeys = options.storage
      ? guestKeysIn(options.storage)
      : (platform.guestKeys ?? guestKeysIn(memoryStorage()));
    this.#home = urls;
    this.#options = options;
    this.#platform = { ...platform, guestKeys };
    this.#events = events;
    this.url = pageUrl(urls[0]!);
    this.connection = new Connection(urls, entranceIn(urls[0]!), options, this.#platform, events);
  }

  poll(): void {
    this.connection.poll();
    if (typeof this.#next !== "object") return;
    if (this.connection.ended) this.#giveUp(this.#next);
    else this.#next.poll();
  }

  /** The page is going. It may come back, from the browser's history. */
  suspend(): void {
    if (typeof this.#next === "object") this.#giveUp(this.#next);
    this.connection.suspend();
  }

  close(): void {
    if (typeof this.#next === "object") this.#giveUp(this.#next);
    this.connection.end(LEFT);
  }

  async goThrough(door: string): Promise<void> {
    if (this.#next) return;
    this.#next = true;
    try {
      const [url, entrance] = [pageUrl(door), entranceIn(door)];
      // A second login would cut off the first, which is still the one in use.
      if (isSameWorld(url, this.url)) throw new Error("the door leads to the world that the player is in");
      const passport = this.#options.atDoor ? await this.#options.atDoor(door) : {};
      // The first world is dialled at its first addresses, whatever the door calls it, since the guest's key is filed under those.
      const isHome = this.#home.some((address) => isSameWorld(address, url));
      // The token that the client began with is for its first world alone.
      const token = (passport ? passport.token : undefined) ?? (isHome ? this.#options.token : undefined);
      // Each world has characters of its own, and gives the player the one that it last played there.
      const options = { ...this.#options, token, character: undefined };
      if (passport === false || this.connection.ended) this.#next = false;
      else this.#connectBeyond(door, isHome ? this.#home : [pageUrl(passport.address ?? url)], entrance, options);
    } catch (error) {
      this.#stay(door, { code: "unreachable", message: messageOf(error) });
    }
  }

  #connectBeyond(door: string, urls: readonly string[], entrance: string | undefined, options: ConnectOptions): void {
    const events = this.#events;
    let welcomed: Welcome;
    const next: Connection = new Connection(urls, entrance, options, this.#platform, {
      ...UNHEARD,
      welcome: (welcome) => {
        const objection = events.objection(welcome.schema);
        if (objection) next.end(objection);
        welcomed = welcome;
      },
      frame: (bytes) => {
        this.#giveUp(this.connection);
        [this.connection, this.url, next.events] = [next, pageUrl(urls[0]!), events];
        events.leaving();
        events.welcome(welcomed);
        events.frame(bytes);
        events.arrived();
      },
      closed: (reason) => this.#stay(door, reason),
    });
    this.#next = next;
  }

  #giveUp(connection: Connection): void {
    this.#next = false;
    connection.events = UNHEARD;
    connection.end(LEFT);
  }

  #stay(door: string, reason: CloseReason): void {
    this.#next = false;
    this.#events.stayed(door, reason);
  }
}
