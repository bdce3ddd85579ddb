import { createHmac } from "node:crypto";
import { InputError } from "../base/errors.ts";
import { checkKeys } from "../base/options.ts";
import { checkIceConfig, type IceConfig, type IceHook, type IceServer } from "../game/voice.ts";

export interface CoturnOptions extends Pick<IceConfig, "iceTransportPolicy"> {
  /** Such as "turn:turn.example.com:3478". */
  readonly urls: IceServer["urls"];
  /** The server's `static-auth-secret`. */
  readonly secret: string;
  /** How long a player's credentials last. Default: 3600. */
  readonly ttlSeconds?: number;
}

/** Makes an `ice` hook that signs short-lived credentials, for a TURN server with coturn's `use-auth-secret` scheme. */
export function coturn(options: CoturnOptions): IceHook {
  // `checkKeys` would quote a secret that was passed in place of the options.
  if (typeof options?.secret !== "string" || options.secret === "") {
    throw new InputError("coturn takes { urls, secret }, and the secret must be a text that is not empty");
  }
  checkKeys(options, ["urls", "secret", "ttlSeconds", "iceTransportPolicy"], "the options of coturn");
  const { urls, secret, ttlSeconds = 3600, iceTransportPolicy } = options;
  const configFor = (username: string): IceConfig => {
    const credential = createHmac("sha1", secret).update(username).digest("base64");
    return { iceServers: [{ urls, username, credential }], iceTransportPolicy, ttlSeconds };
  };
  checkIceConfig(configFor(""));
  return ({ player, time }) => configFor(`${Math.ceil(time + ttlSeconds)}:${player}`);
}
