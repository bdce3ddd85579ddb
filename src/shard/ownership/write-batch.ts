import { LIMITS } from "../../base/limits.ts";
import { Quota } from "../../base/quota.ts";
import type { Change } from "../../ports/store.ts";
import type { EntityMessage } from "../../protocol/cluster/shard.ts";

/** Changes that must reach the store in one commit, together with the rows of the entities that are dirty. */
export class WriteBatch {
  readonly changes: Change[] = [];
  /** How many of the changes the handlers of each originator have asked for. */
  readonly quota = new Quota(LIMITS.durablePerRegion);
  /** Called once the commit has landed. */
  readonly landed: (() => void)[] = [];
  /** The messages that some of those calls send. A commit that releases the shard stores them instead. */
  readonly messages: EntityMessage[] = [];
  /** Whether the messages that those calls make should be sent at once, and not in the next tick. */
  isUrgent = false;

  get empty(): boolean {
    return this.changes.length + this.landed.length === 0;
  }

  /** For a row that may be changed twice before one commit, which can name it only once. */
  amend(change: Change): void {
    const at = this.changes.findIndex(({ key }) => key === change.key);
    const merged = { ...change, expect: (this.changes[at] ?? change).expect };
    if (at >= 0) this.changes.splice(at, 1);
    if (merged.expect !== null || merged.put !== null) this.changes.push(merged);
  }

  absorb(other: WriteBatch): void {
    for (const change of other.changes) this.changes.push(change);
    for (const message of other.messages) this.messages.push(message);
    this.isUrgent ||= other.isUrgent;
    this.quota.absorb(other.quota);
    for (const callback of other.landed) this.landed.push(callback);
  }
}
