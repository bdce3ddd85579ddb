import type { Client } from "../client/types.ts";
import type { Game } from "../game/game.ts";
import type { CreateVoiceOptions, Voice } from "./types.ts";
import { LiveVoice } from "./voice.ts";

export type { VoiceGroup } from "../game/voice.ts";
export type { CreateVoiceOptions, Voice, VoiceError, VoicePeer } from "./types.ts";

/** Gives a client voice and video. Nothing is captured or connected until `join` is called. */
export function createVoice<G extends Game>(client: Client<G>, options: CreateVoiceOptions = {}): Voice {
  return new LiveVoice(client as never, options);
}
