import type { Id } from "../base/ids.ts";
import type { VoiceGroup } from "../game/voice.ts";

export interface CreateVoiceOptions {
  /** With false, the page plays each peer's `stream` itself, such as through Web Audio. Default: true. */
  readonly playAudio?: boolean;
  /** Constraints for the microphone. Default: the browser's, which cancel echo and suppress noise. */
  readonly audio?: MediaTrackConstraints;
  /** Constraints for the camera. Default: 320 × 240 at 15 frames a second, since it is encoded once for each peer. */
  readonly video?: MediaTrackConstraints;
}

export type DeviceKind = "microphone" | "camera" | "speaker";

/** Something that is wrong at present. */
export interface VoiceError {
  readonly source: DeviceKind | "server" | "peer";
  readonly code: "denied" | "not_found" | "in_use" | "unsupported" | "autoplay" | "failed";
  /** An English sentence for the user. */
  readonly message: string;
  /** Set if the source is "peer". */
  readonly peer?: Id;
}

/** A player that this player has a call with. The object stays the same for as long as the call lasts. */
export interface VoicePeer {
  readonly id: Id;
  /** It has only the tracks that this player may receive. Mute the element that shows it, unless `playAudio` is false. */
  readonly stream: MediaStream;
  /** A call that has failed is tried again for as long as the two are peers. */
  readonly state: "connecting" | "connected" | "reconnecting" | "failed";
  /** Whether the server lets this player send to the peer, and hear the peer. */
  readonly send: boolean;
  readonly hear: boolean;
  /** Whether `volume` depends on distance. */
  readonly fades: boolean;
  /** From 0 to 1. It changes without a call of `onChange`. */
  readonly volume: number;
  readonly speaking: boolean;
  /** Whether the peer's audio and video are in `stream`. */
  readonly microphone: boolean;
  readonly camera: boolean;
  /** The browser's statistics, or null while there is no connection. */
  getStats(): Promise<RTCStatsReport | null>;
}

/** No promise here rejects. What goes wrong is listed in `errors`. */
export interface Voice {
  readonly joined: boolean;
  /** Null before `join`, in a silent zone, and in a space without voice. */
  readonly group: VoiceGroup | null;
  readonly peers: ReadonlyMap<string, VoicePeer>;
  /** This player's own tracks, for a preview or for a media server. */
  readonly stream: MediaStream;
  /** Whether each device is capturing. */
  readonly microphone: boolean;
  readonly camera: boolean;
  /** Whether the user has muted the microphone. `group.muted` says whether the game has muted the player. */
  readonly muted: boolean;
  readonly speaking: boolean;
  readonly errors: readonly VoiceError[];
  /**
   * Call it when the user agrees. It asks for the microphone, unless told not to, and for the camera if told to. A user
   * who refuses them still hears and sees others.
   */
  join(devices?: { readonly microphone?: boolean; readonly camera?: boolean }): Promise<void>;
  /** Ends every call, and releases the devices. */
  leave(): void;
  /** After `join`, unmuting asks for the microphone if it is not capturing. */
  setMuted(muted: boolean): Promise<void>;
  /** Turning the camera off releases it. It does nothing before `join`. */
  setCamera(on: boolean): Promise<void>;
  /** Browsers name devices only after the user has allowed one. */
  devices(kind: DeviceKind): Promise<MediaDeviceInfo[]>;
  /** The id of the device in use, or else of the one that was chosen. It is "" for the browser's default. */
  deviceId(kind: DeviceKind): string;
  setDevice(kind: DeviceKind, deviceId: string): Promise<void>;
  /** Calls `appear` for each peer, now and later, and what it returns when that call ends. */
  eachPeer(appear: (peer: VoicePeer) => unknown): () => void;
  /** Now, and after any property of this object or of a peer has changed. */
  onChange(listener: () => void): () => void;
}
