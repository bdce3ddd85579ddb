import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { checkKeys } from "../base/options.ts";
import type { Plain } from "../schema/field.ts";
import type { EntityType } from "./catalog.ts";

/** The `voice` option of a space. */
export interface VoiceOptions {
  /** Outside rooms, a call begins within this many metres, and ends a quarter farther away. Default: 5. */
  readonly radius?: number;
  /** The most players that a player talks with at once. Default: 6. */
  readonly maxPeers?: number;
  /** The most players that hear one player on a stage. Default: 16. */
  readonly maxListeners?: number;
  /** Whether a wall keeps a call by distance from beginning. Default: true only in a space of generated rooms. */
  readonly walls?: boolean;
}

/** The players who may talk with each other: those in one room, or those outside all rooms of one space. */
export interface VoiceGroup {
  /** The same in every process, and different in each instance and on each level. It has only letters and digits. */
  readonly id: string;
  /** With "mediaServer", Marchland connects nobody. */
  readonly mode: "open" | "room" | "mediaServer";
  /** The name of the room's zone, or "". */
  readonly name: string;
  /** Whether this player stands on a stage. */
  readonly onStage: boolean;
  /** Whether the game has muted this player. */
  readonly muted: boolean;
}

type FieldOf<State, Value> = { [Name in keyof State]: State[Name] extends Value ? Name : never }[keyof State] & string;

/** Names the public or private fields of a player's state by which the game controls its voice. */
export interface VoiceFields<State = Record<string, never>> {
  /** While this boolean is true, the player sends neither audio nor video. */
  readonly muted?: FieldOf<State, boolean>;
  /** A list of refs. The player has no call with any of those players. */
  readonly blocked?: FieldOf<State, readonly (Id | null)[]>;
}

export function checkVoiceFields({ name, player, fields, ownCount }: EntityType, given: VoiceFields): void {
  if (!player) throw new InputError(`${name} has voice, so it needs player: true`);
  checkKeys(given, ["muted", "blocked"], `the voice of ${name}`);
  for (const [key, field] of Object.entries(given)) {
    const type = fields.slice(0, ownCount).find((each) => each.name === field)?.codec.descriptor;
    const fits = key === "muted" ? type?.kind === "bool" : type?.kind === "list" && type.of.kind === "ref";
    if (fits || field === undefined) continue;
    const wanted = key === "muted" ? "boolean" : "list of refs";
    throw new InputError(`voice.${key} names ${quote(field)}, which is no public or private ${wanted} of ${name}`);
  }
}

export function isMuted(fields: VoiceFields | undefined, owner: { readonly state: Readonly<Plain> }): boolean {
  return fields?.muted !== undefined && owner.state[fields.muted] === true;
}

/** A STUN or TURN server, as `RTCPeerConnection` takes it. */
export interface IceServer {
  readonly urls: string | readonly string[];
  readonly username?: string;
  readonly credential?: string;
}

/** How one player's browser reaches its peers. All of it is sent to that player. */
export interface IceConfig {
  readonly iceServers: readonly IceServer[];
  /** With "all", peers may connect directly, and learn each other's addresses. Default: "relay" if there is a TURN server. */
  readonly iceTransportPolicy?: "all" | "relay";
  /** How long the credentials last. The hook is called again after half of that. Default: they do not expire. */
  readonly ttlSeconds?: number;
}

export interface IceRequest {
  readonly player: Id;
  /** In seconds since 1970. */
  readonly time: number;
  /** Aborted when the hook times out. */
  readonly signal: AbortSignal;
}

export type IceHook = (request: IceRequest) => IceConfig | Promise<IceConfig>;

const ICE_URL = /^(stun|turn)s?:[^\s/@]+$/;
const TTL_SECONDS = [2, 7 * 86_400] as const;

/** Returns a copy with only what a browser needs. No message shows a value, since that may be a secret. */
export function checkIceConfig(given: IceConfig): IceConfig {
  if (!Array.isArray(given?.iceServers)) throw new InputError("ice must have a list of iceServers");
  const iceServers = given.iceServers.map((server: IceServer | null) => {
    const { username, credential } = server ?? {};
    const urls = [server?.urls ?? []].flat();
    if (urls.length === 0 || urls.some((url) => typeof url !== "string" || !ICE_URL.test(url))) {
      throw new InputError('each ICE server needs urls such as "turn:example.com:3478" or "stun:example.com"');
    }
    if (!urls.some((url) => url.startsWith("turn"))) return { urls };
    if (typeof username === "string" && typeof credential === "string") return { urls, username, credential };
    throw new InputError("a TURN server needs a username and a credential");
  });
  const hasTurn = iceServers.some((server) => "credential" in server);
  const { iceTransportPolicy = hasTurn ? "relay" : "all", ttlSeconds } = given;
  if (iceTransportPolicy !== "all" && !(iceTransportPolicy === "relay" && hasTurn)) {
    throw new InputError('iceTransportPolicy must be "all", or "relay" with a TURN server');
  }
  const [least, most] = TTL_SECONDS;
  if (ttlSeconds !== undefined && !(typeof ttlSeconds === "number" && ttlSeconds >= least && ttlSeconds <= most)) {
    throw new InputError(`ttlSeconds must be a number from ${least} to ${most}`);
  }
  return { iceServers, iceTransportPolicy, ttlSeconds };
}
