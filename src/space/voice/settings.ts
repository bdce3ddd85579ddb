import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import type { VoiceOptions } from "../../game/voice.ts";

export type VoiceSettings = Required<VoiceOptions>;

/** Fills in the defaults of a space's `voice` option. Returns null if voice is off. */
export function voiceSettingsOf(
  given: boolean | VoiceOptions | undefined,
  space: { readonly name: string; readonly viewRadius: number; readonly rooms: object | null },
): VoiceSettings | null {
  if (given === undefined || given === false) return null;
  const options = given === true ? {} : given;
  const whose = `of the space ${quote(space.name)}`;
  checkKeys(options, ["radius", "maxPeers", "maxListeners", "walls"], `the voice ${whose}`);
  const { radius = Math.min(5, space.viewRadius), maxPeers = 6, maxListeners = 16, walls = !!space.rooms } = options;
  if (typeof walls !== "boolean") throw new InputError(`voice.walls ${whose} must be a boolean, not ${quote(walls)}`);
  return {
    radius: checkRange(radius, 0, space.viewRadius, `voice.radius ${whose}, which its viewRadius limits,`),
    maxPeers: Math.floor(checkRange(maxPeers, 1, LIMITS.voicePeers, `voice.maxPeers ${whose}`)),
    maxListeners: Math.floor(checkRange(maxListeners, 1, LIMITS.voiceListeners, `voice.maxListeners ${whose}`)),
    walls,
  };
}

/** The distance at which a call ends, if it begins within `metres`. */
export function withHysteresis(metres: number): number {
  return metres + Math.min(metres / 4, LIMITS.voiceMarginMetres);
}
