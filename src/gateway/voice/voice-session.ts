import type { Id } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { WatchedCell } from "../../feed/mirror.ts";
import type { Replica } from "../../feed/replica.ts";
import { type Box, boxContains, grow, overlap } from "../../geometry/shapes.ts";
import type { MemberContext } from "../../member/member.ts";
import type { ControlMessage } from "../../protocol/wire/constants.ts";
import type { PeerEntry } from "../../protocol/wire/voice.ts";
import { voiceGroupOf } from "../../space/voice/places.ts";
import { withHysteresis } from "../../space/voice/settings.ts";
import type { InterestSet } from "../interest/interest-set.ts";
import type { Session } from "../session/session.ts";
import { type Chooser, type Match, Selection } from "./matching.ts";
import type { Neighbours } from "./neighbours.ts";
import { KEEP, type VoiceParticipant } from "./participant.ts";
import type { Participants } from "./participants.ts";

/** What voice needs of a connection. */
export interface VoiceClient {
  readonly session: Session | null;
  /** The bytes that wait in its send buffer. */
  readonly buffered: number;
  tell(message: ControlMessage): void;
}

/** In a room too large to watch at once, the watched cells move when the player has come this far. */
const SLACK_METRES = 64;

/** One client's part in voice, from when it joins until it leaves or its connection ends. */
export class VoiceSession implements Chooser {
  readonly client: VoiceClient;
  readonly participant: VoiceParticipant;
  readonly interestSet: InterestSet;
  readonly joinedMs: number;
  visibilityChangedMs = -Infinity;
  matches: ReadonlyMap<Id, Match>;
  readonly #member: MemberContext;
  readonly #replica: Replica;
  #visibilityVersion: number | undefined;
  /** The group that the client was last told. */
  #told: { readonly group: string | null; readonly onStage: boolean; readonly muted: boolean } | null = null;
  #watched: { readonly group: string; readonly box: Box; readonly cells: readonly WatchedCell[] } | null = null;

  /** `present` names the calls that the client has from an earlier connection. */
  constructor(
    member: MemberContext,
    replica: Replica,
    client: VoiceClient,
    participant: VoiceParticipant,
    present: readonly Id[],
  ) {
    const { frames } = client.session!;
    this.client = client;
    this.participant = participant;
    this.interestSet = frames.interestSet;
    this.joinedMs = member.host.steady();
    this.#member = member;
    this.#replica = replica;
    const pending = { send: false, hear: false, fades: true, pending: true } as const;
    this.matches = new Map(present.map((id) => [id, { entry: { id, ...pending }, confirmedMs: this.joinedMs }]));
    participant.choices = new Map(present.map((id) => [id, KEEP]));
  }

  hasPeer(id: string): boolean {
    const match = this.matches.get(id as Id);
    return match !== undefined && !match.entry.pending;
  }

  update(participants: Participants, neighbours: Neighbours): void {
    const { participant } = this;
    this.#followVisibility(neighbours);
    this.#watchRoom();
    const around = neighbours.around(participant);
    const isAlone = around.length === 0 && participant.choices.size === 0 && this.matches.size === 0;
    this.#tell(!isAlone && this.#select(participants, new Selection(this, neighbours, around)), neighbours.steadyMs);
  }

  #followVisibility({ round: { visibility }, steadyMs }: Neighbours): void {
    const { row } = this.participant.position;
    if (!visibility.any || row < 0) return;
    const version = visibility.versions[row];
    if (version !== (this.#visibilityVersion ?? version)) this.visibilityChangedMs = steadyMs;
    this.#visibilityVersion = version;
  }

  /** Returns whether the peers have changed. */
  #select(participants: Participants, { choices, matches }: Selection): boolean {
    const hasChanged = !isSame(this.matches, matches);
    participants.setChoices(this.participant, choices);
    this.matches = matches;
    return hasChanged;
  }

  /** The room stays watched for a while, or a client that kept joining would have all of it sent again each time. */
  dispose(): void {
    const cells = this.#watched?.cells;
    if (cells) this.#member.timers.after(TIMES.voiceWarmUpMs, () => this.#replica.unwatch(cells));
    this.#watched = null;
  }

  #tell(hasNewPeers: boolean, steadyMs: number): void {
    const { position, muted } = this.participant;
    const { group, place, space, row } = position;
    const onStage = place?.onStage ?? false;
    const told = this.#told;
    // A client that has resumed would otherwise leave its media server's room for a moment.
    if (!told && row < 0 && steadyMs - this.joinedMs < TIMES.voiceWarmUpMs) return;
    if (!hasNewPeers && told?.group === group && told.onStage === onStage && told.muted === muted) return;
    this.#told = { group, onStage, muted };
    const voice = {
      group: place && voiceGroupOf(space!, place, muted, this.#member.host),
      range: withHysteresis(space?.voice?.radius ?? 0),
      peers: Array.from(this.matches.values(), ({ entry }) => entry),
    };
    this.client.tell({ voice });
  }

  /** A room may be larger than the view, and its members' mirrors are needed for their distance and for `visible`. */
  #watchRoom(): void {
    const { x, y, space, place, group } = this.participant.position;
    const old = this.#watched;
    if (place?.mode !== "room") {
      this.dispose();
      return;
    }
    const within = (metres: number): Box => {
      const box = overlap(grow({ minX: x, minY: y, maxX: x, maxY: y }, metres), space!.grid.extent);
      return place.box ? overlap(box, place.box) : box;
    };
    const reach = withHysteresis(LIMITS.voiceRoomMetres);
    const { minX, minY, maxX, maxY } = within(reach);
    if (old?.group === group && boxContains(old.box, minX, minY) && boxContains(old.box, maxX, maxY)) return;
    const box = grow(within(reach + SLACK_METRES), space!.strayMetres);
    const cells = this.#replica.watch(space!.name, box);
    this.dispose();
    this.#watched = { group: group!, box, cells };
  }
}

function isSame(before: ReadonlyMap<Id, Match>, after: ReadonlyMap<Id, Match>): boolean {
  if (before.size !== after.size) return false;
  for (const [id, { entry }] of after) if (!hasSameTerms(entry, before.get(id)?.entry)) return false;
  return true;
}

function hasSameTerms(a: PeerEntry, b: PeerEntry | undefined): boolean {
  return a.send === b?.send && a.hear === b.hear && a.fades === b.fades && a.pending === b.pending;
}
