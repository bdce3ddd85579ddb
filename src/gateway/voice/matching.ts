// Each gateway chooses for its own players, and a call needs the choices of both. A player is willing to talk with
// everybody who ranks above its last place, and chooses the best of those who are willing too. Both ends give a pair
// the same cost, so the choices settle on a stable matching: no two players would rather talk with each other.

import type { Id } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { CHOICE } from "../../protocol/cluster/voice.ts";
import type { PeerEntry } from "../../protocol/wire/voice.ts";
import { withHysteresis } from "../../space/voice/settings.ts";
import type { InterestSet } from "../interest/interest-set.ts";
import { SEEN_BY } from "../interest/visibility.ts";
import type { Neighbours } from "./neighbours.ts";
import { type Choice, KEEP, type VoiceParticipant, type VoicePosition } from "./participant.ts";

/** A call is replaced only by one with a player who is less than about half as far away. */
const PRESENT_CALL_COST = 0.5;
/** Added to every distance, so that the hysteresis also works for players who stand on one spot. */
const NEAREST_METRES = 1;
/** A call by distance does not begin if it would end within this time, since it would hardly have connected by then. */
const SHORTEST_CALL_SECONDS = 2;
/** A gateway that has crashed seems to vouch for its calls for this long. */
const UNNOTICED_LOSS_MS = (TIMES.silentHeartbeats + 2) * TIMES.heartbeatMs;
/** Times a 32-bit number, it stays below a millimetre. */
const TIE_BREAK = 2 ** -42;

export interface Match {
  readonly entry: PeerEntry;
  /** When both gateways last vouched for the call. */
  readonly confirmedMs: number;
}

/** A participant of this gateway. */
export interface Chooser {
  readonly participant: VoiceParticipant;
  readonly interestSet: InterestSet;
  /** When a field last changed that the participant's own `visible` rule has read. */
  readonly visibilityChangedMs: number;
  /** Its calls, and the pending calls that its client named when it joined. */
  readonly matches: ReadonlyMap<Id, Match>;
  readonly joinedMs: number;
}

interface Candidate {
  readonly id: Id;
  readonly position: VoicePosition;
  /** Undefined only for a pending call. */
  readonly other: VoiceParticipant | undefined;
  readonly cost: number;
  /** Calls between a stage and its audience have places of their own, as kind 1. */
  readonly kind: number;
}

/** One participant's choices and calls, as of one round. */
export class Selection {
  readonly choices = new Map<Id, Choice>();
  readonly matches = new Map<Id, Match>();
  readonly #chooser: Chooser;
  readonly #me: VoiceParticipant;
  readonly #neighbours: Neighbours;
  readonly #candidates: Candidate[] = [];

  /** `around` is what `neighbours` has around the chooser. */
  constructor(chooser: Chooser, neighbours: Neighbours, around: readonly VoiceParticipant[]) {
    const { participant: me } = chooser;
    this.#chooser = chooser;
    this.#me = me;
    this.#neighbours = neighbours;
    for (const [id, match] of chooser.matches) if (match.entry.pending) this.#considerPending(id, match);
    const { space, place } = me.position;
    if (!place || place.mode === "mediaServer") return;
    const { maxPeers, maxListeners } = space!.voice!;
    const places = [maxPeers, place.onStage ? maxListeners : maxPeers];
    for (const [id, { kind }] of me.choices) {
      const other = kind === CHOICE.chosen && !this.#isPending(id) && neighbours.participants.get(id);
      if (other) this.#consider(id, other.position, other, true, NO_LIMITS);
    }
    const costLimits = this.#costLimits(places);
    for (const other of around) {
      if (other !== me) this.#consider(other.id, other.position, other, false, costLimits);
    }
    for (const candidate of this.#candidates.sort(byCost)) {
      if (places[candidate.kind]! > 0 && this.#choose(candidate)) places[candidate.kind]!--;
    }
  }

  #isPending(id: Id): boolean {
    return this.#chooser.matches.get(id)?.entry.pending === true;
  }

  /**
   * A client may name any id, so what it is told must depend only on what it may see. A player who is hidden or
   * out of view is therefore treated like one whose mirror has yet to arrive.
   */
  #considerPending(id: Id, { confirmedMs }: Match): void {
    const { position: own, muted } = this.#me;
    const ageMs = this.#neighbours.steadyMs - this.#chooser.joinedMs;
    const isAlone = own.row >= 0 && (own.place?.mode ?? "mediaServer") === "mediaServer";
    if (isAlone || ageMs > TIMES.voiceGraceMs || this.#me.blocks(id)) return;
    const position = this.#neighbours.positionOf(id);
    const hasMirrors = own.row >= 0 && position.row >= 0;
    if (hasMirrors && isWithinReach(own, position) && !this.#isHidden(position)) {
      this.#consider(id, position, this.#neighbours.participants.get(id), true, NO_LIMITS);
    } else if (ageMs < TIMES.voiceWarmUpMs) {
      this.matches.set(id, { entry: { id, send: !muted, hear: true, fades: true, pending: true }, confirmedMs });
      if (!hasMirrors) this.choices.set(id, KEEP);
    }
  }

  /** Adds a candidate if this end allows the call. `isPresent` gives it the hysteresis. */
  #consider(
    id: Id,
    position: VoicePosition,
    other: VoiceParticipant | undefined,
    isPresent: boolean,
    costLimits: readonly number[],
  ): void {
    const me = this.#me;
    const own = me.position;
    if (position.group === null || position.group !== own.group) return;
    const metres = Math.sqrt(squaredDistance(own, position));
    const kind = Number(own.place!.onStage !== position.place!.onStage);
    const tieBreak = ((me.hash ^ (other?.hash ?? 0)) >>> 0) * TIE_BREAK;
    const cost = (metres + NEAREST_METRES + tieBreak) * (isPresent ? PRESENT_CALL_COST : 1);
    if (cost >= costLimits[kind]!) return;
    const { voice, viewRadius } = own.space!;
    const fades = isByDistance(own, position);
    const range = own.place!.mode === "room" ? LIMITS.voiceRoomMetres : fades ? voice!.radius : viewRadius;
    if (metres > (isPresent ? withHysteresis(range) : range) || me.blocks(id)) return;
    if (!isPresent && fades && distanceAfter(SHORTEST_CALL_SECONDS, own, position) > withHysteresis(range)) return;
    const isPending = this.#isPending(id);
    if (!isPresent && (isPending || me.choices.get(id)?.kind === CHOICE.chosen)) return;
    // Any client can name a pending call, so such a call must not reveal the other's private fields.
    if (!isPending && other!.blocks(me.id)) return;
    const isOtherMuted = !isPending && other!.muted;
    if (!reaches(own, position, me.muted) && !reaches(position, own, isOtherMuted)) return;
    if (this.#isHidden(position) || (!isPresent && fades && voice!.walls && this.#hasWall(id, position))) return;
    this.#candidates.push({ id, position, other, cost, kind });
  }

  /** In a crowd most players have no free place, and need not rank those who cost more than all their present calls. */
  #costLimits(places: readonly number[]): readonly number[] {
    if (this.#candidates.length < Math.min(places[0]!, places[1]!)) return NO_LIMITS;
    return places.map((count, kind) => {
      const firm = this.#candidates.filter((each) => each.kind === kind && this.#isMutual(each));
      return firm.length < count ? Infinity : Math.max(...firm.map(({ cost }) => cost));
    });
  }

  #isMutual({ other }: Candidate): boolean {
    return (other?.choiceOf(this.#me) ?? 0) >= CHOICE.willing;
  }

  /** Returns whether the candidate takes up a place. */
  #choose(candidate: Candidate): boolean {
    const { id, position, other } = candidate;
    const me = this.#me;
    const { steadyMs } = this.#neighbours;
    const before = this.#chooser.matches.get(id);
    const theirs = other?.choiceOf(me);
    const isMutual = this.#isMutual(candidate);
    const hasMirrors = position.row >= 0 && me.position.row >= 0;
    const confirmedMs = (isMutual && hasMirrors) || !before ? steadyMs : before.confirmedMs;
    const isUnderWay = before !== undefined && !before.entry.pending;
    const isCall = isUnderWay
      ? theirs !== undefined &&
        steadyMs - confirmedMs <= TIMES.voiceGraceMs &&
        (isMutual || !this.#mayHaveHidden(confirmedMs))
      : theirs === CHOICE.chosen && hasMirrors;
    // Without both mirrors, `visible` has not been asked, so nothing may begin.
    if (!isCall && !hasMirrors) return false;
    const kind = isCall || isMutual ? CHOICE.chosen : CHOICE.willing;
    this.choices.set(id, other ? { kind, login: other.login, gateway: other.gateway } : KEEP);
    const isPending = !isCall && before?.entry.pending;
    if (!isCall && !isPending) return isMutual;
    const send = reaches(me.position, position, me.muted);
    const hear = reaches(position, me.position, isCall && other!.muted);
    const entry = { id, send, hear, fades: isByDistance(me.position, position) };
    this.matches.set(id, { entry: isPending ? { ...entry, pending: true } : entry, confirmedMs });
    return true;
  }

  /** The other's gateway asks whether this player is hidden from the other, but it cannot while the other is lost. */
  #isHidden(position: VoicePosition): boolean {
    const { round } = this.#neighbours;
    const own = this.#me.position;
    if (!round.visibility.any || own.row < 0) return false;
    if (round.visibility.seenBy[own.row] === SEEN_BY.nobody) return true;
    return position.row >= 0 && this.#chooser.interestSet.isHidden(round, position.row, squaredDistance(own, position));
  }

  /** Only the other's gateway could tell whether a rule that reads the viewer still lets the other see this player. */
  #mayHaveHidden(confirmedMs: number): boolean {
    const { seenBy } = this.#neighbours.round.visibility;
    const isUnchecked = this.#chooser.visibilityChangedMs > confirmedMs - UNNOTICED_LOSS_MS;
    return isUnchecked && seenBy[this.#me.position.row] === SEEN_BY.some;
  }

  /** Both ends cast the same ray, so that they agree about one that grazes a corner. */
  #hasWall(id: Id, position: VoicePosition): boolean {
    const own = this.#me.position;
    const [from, to] = id < this.#me.id ? [position, own] : [own, position];
    return own.space!.obstacles.cast(from, to, from.z, 0) < 1;
  }
}

const NO_LIMITS = [Infinity, Infinity];

function byCost(a: Candidate, b: Candidate): number {
  return a.cost - b.cost;
}

function squaredDistance(a: VoicePosition, b: VoicePosition): number {
  return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 + a.space!.depth * (a.z - b.z) ** 2;
}

/** Whether `other` is in view of `own`, or in the same room. */
function isWithinReach(own: VoicePosition, other: VoicePosition): boolean {
  if (other.space!.name !== own.space!.name) return false;
  const isSameRoom = own.place?.mode === "room" && other.group === own.group;
  return isSameRoom || squaredDistance(own, other) <= withHysteresis(own.space!.viewRadius) ** 2;
}

/** If both keep their velocity. */
function distanceAfter(seconds: number, a: VoicePosition, b: VoicePosition): number {
  const dx = a.x - b.x + (a.vx - b.vx) * seconds;
  const dy = a.y - b.y + (a.vy - b.vy) * seconds;
  const dz = a.z - b.z + (a.vz - b.vz) * seconds;
  return Math.sqrt(dx * dx + dy * dy + a.space!.depth * dz * dz);
}

function isByDistance(a: VoicePosition, b: VoicePosition): boolean {
  return a.place!.mode === "open" && !a.place!.onStage && !b.place!.onStage;
}

/** A stage does not hear its audience. */
function reaches(from: VoicePosition, to: VoicePosition, isMuted: boolean): boolean {
  return !isMuted && (from.place!.onStage || !to.place!.onStage);
}
