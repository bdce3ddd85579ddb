import type { Client } from "marchland/client";
import type { game } from "../game.ts";

/** What each part of the page is given, every time that somebody signs in. */
export interface Session {
  readonly client: Client<typeof game>;
  /** Aborted when the player is signed out. Give it to `addEventListener`, and release anything else then. */
  readonly signal: AbortSignal;
}
