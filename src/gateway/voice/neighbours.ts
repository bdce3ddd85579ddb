import type { Id } from "../../base/ids.ts";
import type { Replica } from "../../feed/replica.ts";
import type { MemberContext } from "../../member/member.ts";
import { InterestQuery } from "../interest/interest-query.ts";
import type { Round } from "../snapshot/round.ts";
import { type VoiceParticipant, VoicePosition, type VoiceSpace } from "./participant.ts";

interface Group {
  readonly members: VoiceParticipant[];
  readonly onStage: VoiceParticipant[];
}

const query = new InterestQuery();
const NOBODY: readonly VoiceParticipant[] = [];

/** An index of the participants that this gateway has mirrors of. It is valid only during the round that it is made in. */
export class Neighbours {
  readonly round: Round;
  readonly steadyMs: number;
  readonly participants: ReadonlyMap<string, VoiceParticipant>;
  readonly #member: MemberContext;
  readonly #replica: Replica;
  readonly #spaces = new Map<string, VoiceSpace>();
  readonly #groups = new Map<string, Group>();
  /** Those who are not on a stage. */
  readonly #byRow: (VoiceParticipant | undefined)[];

  constructor(
    member: MemberContext,
    replica: Replica,
    participants: ReadonlyMap<string, VoiceParticipant>,
    round: Round,
  ) {
    this.round = round;
    this.steadyMs = member.host.steady();
    this.participants = participants;
    this.#member = member;
    this.#replica = replica;
    this.#byRow = new Array(round.table.mirrors.length);
    for (const participant of participants.values()) {
      const { row, group: key, place } = this.#locate(participant.id, participant.position);
      if (row < 0 || key === null || participant.lostMs < Infinity) continue;
      let group = this.#groups.get(key);
      if (!group) {
        group = { members: [], onStage: [] };
        this.#groups.set(key, group);
      }
      group.members.push(participant);
      if (place!.onStage) group.onStage.push(participant);
      else this.#byRow[row] = participant;
    }
  }

  /** For any player, whether or not it is a participant. */
  positionOf(id: Id): VoicePosition {
    return this.participants.get(id)?.position ?? this.#locate(id, new VoicePosition());
  }

  /** Returns at least all those with whom a call could begin. */
  around({ position }: VoiceParticipant): readonly VoiceParticipant[] {
    const { x, y, z, row, space, place } = position;
    if (row < 0 || !place) return NOBODY;
    const { members, onStage } = this.#groups.get(position.group!)!;
    if (place!.mode !== "open" || place!.onStage) return members;
    const { spatialIndex, table } = this.round;
    const sphere = { x, y, z, radius: space!.voice!.radius, depth: space!.depth };
    query.scan(spatialIndex, sphere, table.spaces[row]!, table.sides[row]!, row);
    if (query.count === 0) return onStage;
    const found = onStage.slice();
    for (let index = 0; index < query.count; index++) {
      const other = this.#byRow[query.rows[index]!];
      if (other) found.push(other);
    }
    return found;
  }

  #locate(id: Id, position: VoicePosition): VoicePosition {
    position.update(this.#replica.mirrors.get(id), this.#spaceOf, this.steadyMs);
    return position;
  }

  readonly #spaceOf = (name: string): VoiceSpace => {
    let found = this.#spaces.get(name);
    if (!found) {
      const space = this.#member.rules.atlas.space(name);
      const zoneSet = space.voice && this.#member.zoneSets.get(name);
      found = { space, zones: zoneSet?.loaded ? zoneSet.snapshot : null };
      this.#spaces.set(name, found);
    }
    return found;
  };
}
