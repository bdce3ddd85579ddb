import type { Character, CharacterRequest } from "../../game/characters.ts";
import type { Profile } from "../../game/profiles.ts";
import type { IceConfig } from "../../game/voice.ts";
import type { StepReport } from "./step-report.ts";
import type { Signal, VoiceState } from "./voice.ts";

/** The numbers of the wire between a client and a gateway. `docs/protocol.md` is its specification. */
export const PROTOCOL_VERSION = 2;

/** The units of a listed entity's position and angles. */
export const STEPS_PER_METRE = 1024;
export const STEPS_PER_TURN = 1024;
/** The gateway corrects a listed entity when extrapolation would put it farther off than this. */
export const POSITION_TOLERANCE_METRES = 1 / 64;
/** A key tick is a multiple of this. While anything in view moves, even a client that extrapolates gets a frame then. */
export const KEY_TICKS = 4;

/** The first byte of a state frame says which sections follow. */
export const SECTION = {
  reset: 1,
  terrain: 2,
  ack: 4,
  pose: 8,
  fields: 16,
  appear: 32,
  events: 64,
  news: 128,
} as const;

/** What a reset says besides the space's name and sizes. */
export const TRAIT = { terrain: 1, threeDimensions: 2 } as const;

/** The parts of a change to an entity. */
export const PART = { x: 1, y: 2, z: 4, heading: 8, fields: 16, jump: 32, tilt: 64 } as const;

/** Parts that only the own pose has. */
export const OWN_PART = { velocity: 16, age: 128 } as const;

/** The age of the own pose is a number of ticks, or else one of these. After `motion` come the motion state and the age. */
export const POSE_AGE = { motion: 253, riding: 254, guess: 255 } as const;

/** The first byte of a list entry. A byte below `remove` is an update, and holds its `PART` bits. */
export const ENTRY = { unchanged: 0, remove: 128, skip: 129, resync: 130, gap: 131 } as const;

/** The bits of the byte that follows `ENTRY.remove`. */
export const REMOVAL = { despawned: 1, fields: 2 } as const;

/** An appearance begins with these, plus `type` times the index of its type. */
export const APPEARANCE = { tilted: 1, portal: 2, type: 4 } as const;

/** The first byte of an entry in a frame's watched section. */
export const WATCHED = { whole: 0, patch: 1, remove: 2, loading: 3, loaded: 4 } as const;

/** A command's kind. An action's is `action` plus its index. Requests follow the actions, and presses the requests. */
export const COMMAND = { move: 0, action: 1 } as const;

export const CLOSE_CODES = {
  left: 1000,
  bad_frame: 4000,
  wrong_protocol: 4001,
  refused: 4002,
  login_failed: 4003,
  login_timeout: 4004,
  replaced: 4005,
  despawned: 4006,
  flooding: 4007,
  too_slow: 4008,
  busy: 4009,
  restarting: 4010,
  full: 4011,
  redirected: 4012,
  kicked: 4013,
  frame_too_large: 1009,
} as const;

export type CloseName = keyof typeof CLOSE_CODES;

/** How far a client has come in the events of one worker. */
export type Cursor = readonly [source: number, serial: number];

/** The client's first frame, as JSON text. */
export interface Hello {
  readonly protocol: number;
  readonly token?: string;
  readonly name?: string;
  readonly avatar?: string;
  /** The key that an earlier welcome gave this guest. */
  readonly guest?: string;
  /** The key that the welcome of a broken connection gave. */
  readonly resume?: string;
  /** With `resume`, the last cursor that a frame has given for each source of events. */
  readonly cursors?: readonly Cursor[];
  /** The character to play. Without it, the one that was last played. */
  readonly character?: Pick<CharacterRequest, "name"> & Partial<CharacterRequest>;
  /** Asks for `CharacterChoices` instead of a login. */
  readonly listCharacters?: boolean;
  /** The marker to come in at, as `marker` or `space#marker`. */
  readonly entrance?: string;
  /** The client will follow no redirect that it can do without. */
  readonly stay?: boolean;
  /** It is another world's portal, and will only watch. */
  readonly portalKey?: string;
}

/** What a gateway sends as JSON text before the welcome, while a login takes long. */
export interface LoginProgress {
  /** Whether the login is waiting for other logins. */
  readonly queued: boolean;
}

/** The answer to a hello with `listCharacters`, as JSON text. The gateway then closes the connection. */
export interface CharacterChoices {
  readonly choices: readonly Character[];
}

/** As many as surely fit a frame. */
export const IDS_PER_QUESTION = 200;

/** What a client sends as JSON text after its hello. */
export interface Question {
  /** Ids. */
  readonly profiles?: readonly string[];
  /** An offer of a channel of datagrams. */
  readonly udp?: string;
  /** It predicts, so it wants the walls near it from now on. */
  readonly walls?: true;
  /** Whether the client wants only the frames that it cannot predict. */
  readonly extrapolates?: boolean;
  /** Asks for a `pong`, since a page cannot see the WebSocket's own pings. */
  readonly ping?: true;
  /** Asks for reports of the next steps of a custom movement, to compare with its own code. */
  readonly reportSteps?: true;
  /** Joins voice, with the ids of the peers that the client has a call with already. False leaves voice. */
  readonly voice?: readonly string[] | false;
  readonly signal?: Signal;
}

/** What a gateway sends as JSON text after its welcome. */
export interface ControlMessage {
  readonly profiles?: readonly (readonly [id: string, profile: Profile | null])[];
  /** The player has gone through a door to this URL. */
  readonly door?: string;
  /** The answer to an offer, or null if the channel has been refused or has closed. */
  readonly udp?: string | null;
  /** An action came too often, and was not applied. `number` is that of its command. */
  readonly refused?: { readonly action: string; readonly retrySeconds: number; readonly number: number };
  /** A zone has refused the player. These are the nearby segments of its edge, each as x, y, x, y. */
  readonly barrier?: readonly (readonly number[])[];
  readonly pong?: true;
  readonly step?: StepReport;
  readonly voice?: VoiceState;
  /** Null if the game's `ice` hook has failed. */
  readonly ice?: IceConfig | null;
  readonly signal?: Signal;
}

/** One input, action or press. Commands are numbered from 1 in each session. */
export interface Command {
  readonly tick: number;
  /** For an action or a request: the tick at which its client was showing other entities. */
  readonly seenTick?: number;
  /** Null for an input or a press. */
  readonly action: string | null;
  /** The button, for a press. */
  readonly press?: string;
  readonly payload: Record<string, unknown>;
}
