import { compareVersions, type Id, type OwnershipVersion, RAISE } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { type Row, removeRow } from "../../ports/store.ts";
import type { Offer } from "../../protocol/cluster/shard.ts";
import { type BaseRecord, entityVersion } from "../../protocol/rows/entities.ts";
import { isComplete } from "../../protocol/rows/field-logs.ts";
import { keyOf, type ShardRecord } from "../../protocol/rows/rows.ts";
import { OWNERSHIP, type ShardEntity } from "../entity.ts";
import { WriteBatch } from "../ownership/write-batch.ts";
import type { Shard } from "../shard.ts";

/** The handoff of a stored entity, and the epoch and number of the source's commit that is to store it. */
interface Handoff extends OwnershipVersion {
  readonly id: Id;
  readonly source: string;
  readonly epoch: number;
  readonly serial: number;
}

/**
 * A stored entity that has arrived before its source's commit has landed is *held*. It runs, but all that it does to the
 * store waits in the hold's write batch, and is thrown away with it if that commit never lands. It cannot be handed on.
 */
export interface Hold extends Handoff {
  readonly batch: WriteBatch;
  /** The entity, and the stored entities that it has spawned meanwhile. */
  readonly members: ShardEntity[];
  /** When the source was last asked to commit, and last known to be alive. */
  hurriedMs: number;
  heardMs: number;
}

/** The receiving end of handoffs. An entity comes by an offer over a link, or by a row under the shard's `arrivals` index key. */
export class Arrivals {
  /** Whether the worker should list those rows now, and not wait for its next poll. */
  listingDue = true;
  readonly #shard: Shard;
  readonly #holds = new Map<string, Hold>();
  #hasListed = false;
  /** How many transient entities it will take once their rows have been deleted. */
  #adopting = 0;

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  get holds(): ReadonlyMap<string, Hold> {
    return this.#holds;
  }

  /** Whether no entity is half way in. */
  get settled(): boolean {
    return this.#holds.size + this.#adopting === 0;
  }

  get hasListed(): boolean {
    return this.#hasListed;
  }

  /**
   * The entity's row may have brought it already, and it may have gone on. The forwarding addresses would say so, but
   * only for this epoch and for a minute, so the store is asked about an offer that is older than either.
   */
  takeOffer(source: string, offer: Offer): void {
    const shard = this.#shard;
    const { rules, host } = shard.context;
    const { record, epoch, serial, aim } = offer;
    const { id, generation, hop } = record;
    const handoff = shard.isStored(record) ? { id, generation, hop, source, epoch, serial } : null;
    const isFresh =
      aim.epoch === shard.ownership.record.epoch &&
      Math.abs(shard.tick - aim.tick) * rules.catalog.tickMs < TIMES.staleMs;
    if (isFresh || !handoff) {
      this.#arrive(offer, handoff);
      return;
    }
    const askedMs = host.steady();
    const isWanted = (): boolean => shard.ownership.phase === "open" && host.steady() - askedMs < TIMES.staleMs;
    this.#inquire(handoff, isWanted, (isOver) => isOver || this.#arrive(offer, handoff));
  }

  /** There is a new row for the shard. If it is that of a held entity, its hold ends with no need to list the rows. */
  notify(landed?: OwnershipVersion & { readonly id: Id }): void {
    const hold = landed && this.#holds.get(landed.id);
    if (hold && compareVersions(hold, landed) === 0) this.#confirm(hold);
    else this.listingDue = true;
  }

  /**
   * Takes the rows of arrivals, which must have been listed at a moment when the shard was certainly this worker's.
   * A record that lacks its large fields waits for the next listing.
   */
  takeRows(rows: readonly Row[]): void {
    const shard = this.#shard;
    const raise = this.#hasListed ? RAISE.adopted : RAISE.listedFirst;
    this.#hasListed = true;
    for (const { key, version, value: record } of rows as Row<BaseRecord>[]) {
      const hold = this.#holds.get(record.id);
      if (hold && entityVersion(hold) === version) this.#confirm(hold);
      else if (shard.ownership.phase !== "open" || !isComplete(record) || !this.#makeWayFor(record)) continue;
      else if (shard.isStored(record)) this.#adopt(record, version, raise);
      else {
        // A transient entity's row is deleted first, or a crash would bring the entity back after it had walked on.
        shard.forwarding.set(record, shard.id);
        shard.ownership.batch.changes.push(removeRow({ key, version }));
        this.#adopting++;
        shard.ownership.batch.landed.push(() => {
          this.#adopting--;
          if (shard.ownership.phase !== "closed") this.#adopt(record, null, raise);
        });
      }
    }
  }

  /**
   * Whether the entity is held for a source that may have died. It should stand still, since a rollback would undo all
   * that it does until the takeover. A source that only waits for the store still sends heartbeats, so play goes on then.
   */
  isStalled({ hold }: ShardEntity): boolean {
    if (!hold) return false;
    const { context, steadyMs } = this.#shard;
    hold.heardMs = Math.max(hold.heardMs, context.heardMs(hold.source, hold.epoch) ?? -Infinity);
    return steadyMs - hold.heardMs > TIMES.silentSourceMs;
  }

  /** Asks a hold's source to commit now. */
  hurry(hold: Hold): void {
    const { context, steadyMs } = this.#shard;
    if (steadyMs - hold.hurriedMs < TIMES.retryMs) return;
    hold.hurriedMs = steadyMs;
    context.tell({ kind: "hurry", region: hold.source });
  }

  /** Forgets that the entity came. Its row has it as it was before, so this is a rollback and no loss. */
  discard(hold: Hold): void {
    const shard = this.#shard;
    this.#holds.delete(hold.id);
    for (const entity of hold.members) {
      shard.forwarding.delete(entity.id);
      if (!entity.present) continue;
      shard.trace("discard", entity);
      shard.unloading(entity);
      shard.remove(entity);
    }
  }

  #arrive({ record, jumped }: Offer, handoff: Handoff | null): void {
    if (!this.#makeWayFor(record)) return;
    const shard = this.#shard;
    const entity = shard.createEntity(record, jumped);
    if (handoff) {
      const heardMs = shard.context.host.steady();
      const hold = { ...handoff, batch: new WriteBatch(), members: [entity], hurriedMs: 0, heardMs };
      Object.assign(entity[OWNERSHIP], { hold, rowVersion: entityVersion(record) });
      this.#holds.set(record.id, hold);
      this.#watch(hold);
    }
    shard.add(entity, "arrive");
  }

  /** Asks the store about a hold each second, for as long as it lasts. */
  #watch(hold: Hold): void {
    const { context, ownership } = this.#shard;
    const isHeld = (): boolean => ownership.phase !== "closed" && this.#holds.get(hold.id) === hold;
    context.timers.after(TIMES.pollMs, () => {
      if (!isHeld()) return;
      context.reach(hold.source);
      this.#inquire(hold, isHeld, (isOver) => (isOver ? this.discard(hold) : this.#watch(hold)));
    });
  }

  /** A handoff is over if its row has been taken since, or will never come. */
  #inquire(handoff: Handoff, isWanted: () => boolean, done: (isOver: boolean) => void): void {
    const answer = ([row, sourceRow]: (Row | undefined)[]): void => {
      const source = sourceRow?.value as ShardRecord | undefined;
      const hasLanded = row?.version === entityVersion(handoff);
      this.listingDue ||= hasLanded;
      if (isWanted()) done(!hasLanded && (source?.epoch !== handoff.epoch || source.serial >= handoff.serial));
    };
    this.#shard.context.store.read([keyOf.entity(handoff.id), keyOf.region(handoff.source)], answer, isWanted);
  }

  #confirm(hold: Hold): void {
    const shard = this.#shard;
    this.#holds.delete(hold.id);
    shard.ownership.batch.absorb(hold.batch);
    for (const entity of hold.members) {
      entity[OWNERSHIP].hold = null;
      // That moves its row from the shard's arrivals to its residents.
      entity.requireRow();
      if (!entity.present) shard.forwarding.set(entity, null);
    }
    shard.trace("confirm", hold);
  }

  /** The new generation outranks any copy that an offer gave to an earlier incarnation of this shard. */
  #adopt(record: BaseRecord, rowVersion: string | null, raise: number): void {
    const entity = this.#shard.createEntity({ ...record, generation: record.generation + raise });
    entity[OWNERSHIP].rowVersion = rowVersion;
    this.#shard.add(entity, "adopt");
    entity.requireRow();
  }

  /** Whether the record is news to the shard. If so, an earlier copy that is still held is discarded. */
  #makeWayFor(record: BaseRecord): boolean {
    const { entities, forwarding } = this.#shard;
    const isLater = (known: OwnershipVersion | undefined): boolean => !known || compareVersions(record, known) > 0;
    const hold = this.#holds.get(record.id);
    if (!hold) return !entities.has(record.id) && isLater(forwarding.get(record.id));
    if (isLater(hold)) this.discard(hold);
    return isLater(hold);
  }
}
