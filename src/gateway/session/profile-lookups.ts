import { isId, typeOfId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import { allowedAvatar, type Profile } from "../../game/profiles.ts";
import type { MemberContext } from "../../member/member.ts";
import type { ControlMessage } from "../../protocol/wire/constants.ts";

export interface ProfileClient {
  tell(message: ControlMessage): void;
  /** The ids of the entities that it is shown, its own included. */
  inView(): string[];
}

/** An answer that was withheld is given this soon after its player has come into view. */
const REVIEW_MS = 500;

/**
 * Answers clients' questions to the directory, and again whenever an answer changes. If a player's type has a `visible`
 * rule, only those who have the player in view are answered. To the others it seems offline, and never to change.
 */
export class ProfileLookups {
  readonly #member: MemberContext;
  readonly #asked = new Map<ProfileClient, Set<string>>();
  readonly #askers = new Map<string, Set<ProfileClient>>();
  readonly #owed = new Map<ProfileClient, Set<string>>();
  readonly #changed = new Map<ProfileClient, Set<string>>();
  readonly #withheld = new Map<ProfileClient, Set<string>>();
  #answerTimer: ScheduledTimer | null = null;
  /** An answer may be a hundred times the size of its question. */
  readonly #allowances = new WeakMap<ProfileClient, TokenBucket>();

  constructor(member: MemberContext) {
    this.#member = member;
    member.presence.onChange = (id) => {
      for (const asker of this.#askers.get(id) ?? []) addTo(this.#changed, asker, id);
      this.#answerSoon();
    };
    member.timers.every(REVIEW_MS, () => this.#reviewWithheld());
  }

  ask(asker: ProfileClient, ids: readonly unknown[]): void {
    for (const id of ids) {
      if (!isId(id)) throw new RangeError("only an id has a profile");
      this.#unask(asker, id);
      const asked = addTo(this.#asked, asker, id);
      addTo(this.#askers, id, asker);
      addTo(this.#owed, asker, id);
      if (asked.size > LIMITS.profilesPerClient) this.#unask(asker, asked.values().next().value!);
    }
    this.#answerSoon();
  }

  forget(asker: ProfileClient): void {
    for (const id of this.#asked.get(asker) ?? []) this.#unask(asker, id);
  }

  #answerSoon(): void {
    if (this.#owed.size + this.#changed.size > 0)
      this.#answerTimer ??= this.#member.timers.after(0, () => this.#answer());
  }

  #answer(): void {
    const { host } = this.#member;
    this.#answerTimer = null;
    this.#queueChanges();
    for (const [asker, owed] of this.#owed) {
      const allowance =
        this.#allowances.get(asker) ?? new TokenBucket(LIMITS.profilesPerSecond, LIMITS.profilesPerClient);
      this.#allowances.set(asker, allowance);
      const steadyMs = host.steady();
      const ids: string[] = [];
      for (const id of owed) {
        if (!allowance.afford(1, steadyMs)) break;
        ids.push(id);
        removeFrom(this.#owed, asker, id);
      }
      if (owed.size > 0) host.count("profiles_delayed");
      const hidden = this.#withhold(asker, ids);
      if (ids.length > 0) asker.tell({ profiles: ids.map((id) => [id, hidden.has(id) ? null : this.#profileOf(id)]) });
    }
    this.#answerSoon();
  }

  /** Queues an answer for each changed profile that its asker may know of. */
  #queueChanges(): void {
    for (const [asker, ids] of this.#changed) {
      const hidden = this.#withhold(asker, [...ids]);
      for (const id of ids) if (!hidden.has(id)) addTo(this.#owed, asker, id);
    }
    this.#changed.clear();
  }

  #reviewWithheld(): void {
    for (const [asker, ids] of this.#withheld) {
      for (const id of asker.inView().filter((seen) => ids.has(seen))) {
        removeFrom(this.#withheld, asker, id);
        addTo(this.#owed, asker, id);
      }
    }
    this.#answerSoon();
  }

  /** Returns the ids that the client may not be told about, and remembers them until it may. */
  #withhold(asker: ProfileClient, ids: readonly string[]): Set<string> {
    const { behaviours } = this.#member.rules.world;
    const hidden = new Set(ids.filter((id) => behaviours.get(typeOfId(id))?.visible));
    for (const id of hidden.size > 0 ? asker.inView() : []) hidden.delete(id);
    for (const id of hidden) addTo(this.#withheld, asker, id);
    return hidden;
  }

  #profileOf(id: string): Profile | null {
    const { presence, rules } = this.#member;
    const listing = presence.directory.get(id);
    return listing
      ? { name: listing.name, avatar: allowedAvatar(listing.avatar, rules.world.setup.avatarHosts) }
      : null;
  }

  #unask(asker: ProfileClient, id: string): void {
    removeFrom(this.#asked, asker, id);
    removeFrom(this.#owed, asker, id);
    removeFrom(this.#changed, asker, id);
    removeFrom(this.#withheld, asker, id);
    removeFrom(this.#askers, id, asker);
  }
}

function addTo<Key, Item>(sets: Map<Key, Set<Item>>, key: Key, item: Item): Set<Item> {
  const set = (sets.get(key) ?? new Set<Item>()).add(item);
  sets.set(key, set);
  return set;
}

function removeFrom<Key, Item>(sets: Map<Key, Set<Item>>, key: Key, item: Item): void {
  const set = sets.get(key);
  if (set?.delete(item) && set.size === 0) sets.delete(key);
}
