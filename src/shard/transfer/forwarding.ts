import type { Id, OwnershipVersion } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import type { Shard } from "../shard.ts";

/** Where an entity went when it left a shard. */
export interface ForwardingAddress extends OwnershipVersion {
  /** Null if it despawned or went offline. */
  readonly region: string | null;
  /** The number of the commit that stores its leaving, and the shard's age when it left. */
  readonly serial: number;
  readonly age: number;
}

/**
 * What became of the entities that have lately left a shard. Messages follow these addresses. They also keep an old row
 * or a late offer from bringing an entity back.
 */
export class ForwardingAddresses {
  readonly #shard: Shard;
  /** The oldest first. */
  readonly #addresses = new Map<string, ForwardingAddress>();

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  get(id: string): ForwardingAddress | undefined {
    return this.#addresses.get(id);
  }

  set({ id, generation, hop }: OwnershipVersion & { id: Id }, region: string | null): void {
    const { ownership, age } = this.#shard;
    this.#addresses.set(id, { generation, hop, region, serial: ownership.record.serial + 1, age });
  }

  delete(id: string): void {
    this.#addresses.delete(id);
  }

  /** The ids of the entities whose leaving the store does not have yet. */
  unsaved(): string[] {
    const { landedSerial } = this.#shard.ownership;
    return [...this.#addresses].flatMap(([id, { serial }]) => (serial > landedSerial ? id : []));
  }

  /** An address stays for a minute, and in any case until its commit has landed. */
  expire(): void {
    const { ownership, age, context } = this.#shard;
    const oldestAge = age - TIMES.forwardingMs / context.rules.catalog.tickMs;
    for (const [id, address] of this.#addresses) {
      if (address.age > oldestAge) return;
      const allSaved = ownership.inFlightSinceMs === null && ownership.batch.empty;
      if (address.serial > ownership.landedSerial && !allSaved) return;
      this.#addresses.delete(id);
    }
  }
}
