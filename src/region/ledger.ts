import type { Id, OwnershipVersion } from "../base/ids.ts";
import type { Change } from "../ports/store.ts";
import type { RegionEntity } from "./entity.ts";

/** What must reach the store in one piece. */
export class Ledger {
  /** Written as they are when the commit is made. */
  readonly entities = new Set<RegionEntity>();
  readonly changes: Change[] = [];
  /** Called once it has landed. */
  readonly afterwards: (() => void)[] = [];

  get size(): number {
    return this.entities.size + this.changes.length;
  }

  /** For a row that may be changed twice before one commit, which can name it only once. */
  amend(change: Change): void {
    const at = this.changes.findIndex(({ key }) => key === change.key);
    const merged = { ...change, expect: (this.changes[at] ?? change).expect };
    if (at >= 0) this.changes.splice(at, 1);
    if (merged.expect !== null || merged.put !== null) this.changes.push(merged);
  }

  absorb(other: Ledger): void {
    for (const entity of other.entities) this.entities.add(entity);
    for (const change of other.changes) this.changes.push(change);
    for (const step of other.afterwards) this.afterwards.push(step);
  }
}

/**
 * A stored entity that has arrived before its source's commit has landed. It is simulated, but all that it does to the
 * store waits here, and is thrown away with it if that commit never lands.
 */
export interface Hold extends OwnershipVersion {
  readonly id: Id;
  readonly source: string;
  /** The source's commit. */
  readonly epoch: number;
  readonly serial: number;
  readonly ledger: Ledger;
  /** The entity, and the stored entities that it has spawned meanwhile. */
  readonly members: RegionEntity[];
  checkAtMs: number;
  hurriedMs: number;
  /** When the source was last known to be alive. */
  heardMs: number;
}
