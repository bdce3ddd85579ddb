import type { Client } from "marchland/client";
import type { Voice } from "marchland/voice";
import type { game } from "../game.ts";

/** What each part of the page is given, every time that somebody signs in. */
export interface Session {
  readonly client: Client<typeof game>;
  readonly voice: Voice;
  /** Aborted when the player is signed out. Give it to `addEventListener`, and release anything else then. */
  readonly signal: AbortSignal;
}

export function nameOf({ client }: Session, id: string): string {
  const it = client.entities.get(id);
  return it?.type === "person" ? it.state.name : "Somebody";
}
