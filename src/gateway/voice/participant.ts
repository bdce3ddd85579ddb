import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { hashText } from "../../base/random.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { UNRESTRICTED } from "../../feed/ops.ts";
import type { Position } from "../../geometry/spheres.ts";
import { CHOICE, type ChoiceKind } from "../../protocol/cluster/voice.ts";
import type { Space } from "../../space/space.ts";
import { type VoicePlace, voicePlaceAt } from "../../space/voice/places.ts";
import type { ZoneSnapshot } from "../../space/zones/zone-set.ts";

export interface Choice {
  readonly kind: ChoiceKind;
  /** The other player's login and gateway when the choice was made. */
  readonly login: number;
  readonly gateway: string;
}

export const KEEP: Choice = { kind: CHOICE.keep, login: 0, gateway: "" };
const NO_CHOICES: ReadonlyMap<Id, Choice> = new Map();

/** A space with voice, and its zones. */
export interface VoiceSpace {
  readonly space: Space;
  /** Null until the stored zone edits have been read, since one of them may be a room or a silent zone. */
  readonly zones: ZoneSnapshot | null;
}

/** Where a player is, by this gateway's mirror. The last position counts for a while after the mirror has gone. */
export class VoicePosition implements Position {
  x = 0;
  y = 0;
  z = 0;
  /** In metres per second, since the last update. */
  vx = 0;
  vy = 0;
  vz = 0;
  space: Space | null = null;
  /** The mirror's row, or -1 if the position is only remembered. */
  row = -1;
  place: VoicePlace | null = null;
  /** Names the group among those of all spaces. Null where the player cannot talk. */
  group: string | null = null;
  restrictions = UNRESTRICTED;
  #zones: ZoneSnapshot | null = null;
  #seenMs = -Infinity;

  update(mirror: Mirror | undefined, spaceOf: (name: string) => VoiceSpace, steadyMs: number): void {
    if (mirror) this.restrictions = mirror.voice;
    const where = mirror && spaceOf(mirror.space);
    if (!mirror || !where || (where.space.voice && !where.zones)) {
      this.row = -1;
      const hasTravelled = mirror !== undefined && mirror.space !== this.space?.name;
      if (hasTravelled || steadyMs - this.#seenMs > TIMES.voiceGraceMs) this.place = this.group = this.#zones = null;
      return;
    }
    const { space, zones } = where;
    const { x, y, z } = mirror;
    const isSameSpace = space.name === this.space?.name;
    const perSecond = isSameSpace && steadyMs > this.#seenMs ? 1000 / (steadyMs - this.#seenMs) : 0;
    this.vx = (x - this.x) * perSecond;
    this.vy = (y - this.y) * perSecond;
    this.vz = (z - this.z) * perSecond;
    this.row = mirror.row;
    this.#seenMs = steadyMs;
    if (isSameSpace && zones === this.#zones && x === this.x && y === this.y && z === this.z) return;
    this.x = x;
    this.y = y;
    this.z = z;
    const place = zones && voicePlaceAt(space, zones, this);
    if (!isSameSpace || place?.key !== this.place?.key) this.group = place && `${space.name}\n${place.key}`;
    this.space = space;
    this.#zones = zones;
    this.place = place;
  }
}

/** A player who has agreed to voice, at this gateway or at another. Each of its logins is a new participant. */
export class VoiceParticipant {
  readonly id: Id;
  readonly login: number;
  readonly gateway: string;
  readonly position: VoicePosition;
  /** For breaking ties in the same way at every gateway. */
  readonly hash: number;
  /** By the other player. Of a participant at another gateway, only those that concern this gateway. */
  choices = NO_CHOICES;
  /** When its connection or its gateway was lost, or Infinity. */
  lostMs = Infinity;

  constructor(id: Id, login: number, gateway: string, position = new VoicePosition()) {
    this.id = id;
    this.login = login;
    this.gateway = gateway;
    this.position = position;
    this.hash = hashText(id);
  }

  get muted(): boolean {
    return this.position.restrictions.muted;
  }

  blocks(id: Id): boolean {
    return this.position.restrictions.blocked.includes(id);
  }

  choiceOf({ id, login }: VoiceParticipant): ChoiceKind | undefined {
    const choice = this.choices.get(id);
    return choice?.kind === CHOICE.keep || choice?.login === login ? choice.kind : undefined;
  }

  /** Its calls go on while it may resume, since media does not pass through the gateway. */
  markLost(steadyMs: number): void {
    if (this.lostMs < Infinity) return;
    this.lostMs = steadyMs;
    this.choices = new Map(Array.from(this.choices.keys(), (id) => [id, KEEP]));
  }
}
