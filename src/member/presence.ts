import { compareVersions, type Id, typeOfId } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { ScheduledTimer } from "../base/timer-queue.ts";
import type { Directory, Listing } from "../game/profiles.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { PresenceMessage, PresenceUpdate } from "../protocol/cluster/membership.ts";
import { sameValue } from "../schema/field.ts";
import type { MemberBase } from "./member-base.ts";
import type { Membership } from "./membership.ts";

/** A change is announced again after each of these delays, in case the bus lost it. */
const REPEATS_MS = [1000, 4000];

interface Entry {
  readonly update: PresenceUpdate;
  /** By this member's steady clock. The time in the update is from another member's clock, and only orders updates. */
  readonly heardMs: number;
  readonly expiry: ScheduledTimer;
}

/**
 * One member's copy of the directory of online players. The member that has a player announces it on the bus, so a
 * look-up never waits for the store.
 */
export class Presence {
  /** Called when a player's profile has changed, appeared or gone. */
  onChange: (id: Id) => void = () => {};
  readonly directory: Directory = {
    get: (id) => listingOf(this.#entries.get(id ?? "")?.update),
    named: (name) => this.directory.get([...(this.#byName.get(String(name).toLowerCase()) ?? [])].sort()[0] ?? null),
    online: () =>
      [...this.#entries.values()].flatMap(({ update }) => (update.space === null ? [] : (listingOf(update) ?? []))),
  };
  readonly #member: MemberBase;
  readonly #membership: Membership;
  /** A player who has left keeps an entry until it expires, so that a late update cannot bring the player back. */
  readonly #entries = new Map<string, Entry>();
  readonly #byName = new Map<string, Set<string>>();
  readonly #unsent: PresenceUpdate[] = [];
  /** A member that is new, or has been cut off from the bus, has missed updates. */
  #needsSnapshot = true;
  #awaitingSnapshot = false;

  constructor(member: MemberBase, membership: Membership) {
    this.#member = member;
    this.#membership = membership;
  }

  /** Announces a player's presence, unless the same has been announced lately. */
  assert(presence: Omit<PresenceUpdate, "ms">): void {
    const { host, timers } = this.#member;
    const known = this.#entries.get(presence.id);
    const unchanged = known !== undefined && isSame(known.update, presence);
    if (unchanged && host.steady() - known.heardMs < TIMES.presenceRefreshMs) return;
    const update = { ms: Math.max(host.now(), (known?.update.ms ?? 0) + 1), ...presence };
    this.#apply(update, 0);
    this.#unsent.push(update);
    for (const ms of unchanged ? [] : REPEATS_MS) timers.after(ms, () => this.#unsent.push(update));
  }

  receive(from: string, message: PresenceMessage): void {
    if (message.kind === "presence") for (const update of message.updates) this.#apply(update, 0);
    else if (message.kind === "presenceSnapshot") {
      this.#needsSnapshot = false;
      for (const [update, ageMs] of message.entries) this.#apply(update, ageMs);
    } else {
      const steadyMs = this.#member.host.steady();
      const entries = Array.from(
        this.#entries.values(),
        ({ update, heardMs }) => [update, steadyMs - heardMs] as const,
      );
      this.#member.packets.post(from, { kind: "presenceSnapshot", entries });
    }
  }

  /** Posts the updates that have gathered, and asks for a snapshot if this member needs one. */
  flush(): void {
    const { packets } = this.#member;
    if (this.#unsent.length > 0) packets.post(EVERYONE, { kind: "presence", updates: this.#unsent.splice(0) });
    if (!this.#membership.hearsBus) this.#needsSnapshot = true;
    else if (this.#needsSnapshot && !this.#awaitingSnapshot) this.#requestSnapshot();
  }

  #requestSnapshot(): void {
    const { address, packets, timers } = this.#member;
    const oldest = this.#membership.workers.find((worker) => worker !== address);
    if (!oldest) return;
    packets.post(oldest, { kind: "presenceRequest" });
    this.#awaitingSnapshot = true;
    timers.after(TIMES.pollMs, () => {
      this.#awaitingSnapshot = false;
    });
  }

  #apply(update: PresenceUpdate, ageMs: number): void {
    const { host, timers } = this.#member;
    const known = this.#entries.get(update.id);
    if (known && (compareVersions(update, known.update) || update.ms - known.update.ms) <= 0) return;
    if (known) this.#remove(known);
    const expiry = timers.after(TIMES.presenceExpiryMs - ageMs, () => {
      this.#remove(entry);
      if (update.profile) this.onChange(update.id);
    });
    const entry: Entry = { update, heardMs: host.steady() - ageMs, expiry };
    this.#entries.set(update.id, entry);
    const name = nameOf(update);
    if (name !== null) this.#byName.set(name, (this.#byName.get(name) ?? new Set<string>()).add(update.id));
    if (!sameValue(update.profile, known?.update.profile ?? null)) this.onChange(update.id);
  }

  #remove({ update, expiry }: Entry): void {
    const name = nameOf(update);
    expiry.cancel();
    this.#entries.delete(update.id);
    if (name === null) return;
    const ids = this.#byName.get(name)!;
    ids.delete(update.id);
    if (ids.size === 0) this.#byName.delete(name);
  }
}

function isSame(a: PresenceUpdate, b: Omit<PresenceUpdate, "ms">): boolean {
  return a.generation === b.generation && a.space === b.space && sameValue(a.profile, b.profile);
}

/** A player of another world cannot be found by name, or it could pose as a player of this world. */
function nameOf({ profile, space }: PresenceUpdate): string | null {
  return profile && space !== null ? profile.name.toLowerCase() : null;
}

function listingOf(update: PresenceUpdate | undefined): Listing | undefined {
  if (!update?.profile) return undefined;
  return { id: update.id, type: typeOfId(update.id), ...update.profile, space: update.space };
}
