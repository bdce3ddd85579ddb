import { compareVersions, type Id, type OwnershipVersion, RAISE } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { type Row, removeRow } from "../ports/store.ts";
import type { Offer } from "../protocol/cluster/shard.ts";
import { type EntityRecord, entityVersion, HANDED_OFF, isStored } from "../protocol/rows/entities.ts";
import { keyOf, nameIn, type RegionRecord } from "../protocol/rows/rows.ts";
import { RegionEntity } from "./entity.ts";
import { type Hold, Ledger } from "./ledger.ts";
import { suspend } from "./publish.ts";
import type { Region } from "./region.ts";

/** A handoff of a stored entity, and the source's commit that is to store it. */
type Handoff = Pick<Hold, "id" | "generation" | "hop" | "source" | "epoch" | "serial">;

/**
 * Takes an entity that a neighbour has handed off. Its row may have brought it already, and it may have gone on. The
 * trails would say so, but only of this epoch and not for ever, so the store is asked about any offer from before that.
 */
export function takeOffer(region: Region, source: string, offer: Offer): void {
  const { rules, host } = region.site;
  const { record, epoch, serial, aim } = offer;
  const { id, generation, hop } = record;
  const handoff = isStored(rules.catalog, record) ? { id, generation, hop, source, epoch, serial } : null;
  const fresh =
    aim?.epoch === region.record.epoch && Math.abs(region.tick - aim.tick) * rules.catalog.tickMs < TIMES.staleMs;
  if (fresh || !handoff) arrive(region, offer, handoff);
  else {
    const askedMs = host.steady();
    inquire(region, handoff, (isOver) => {
      if (!isOver && region.phase === "open" && host.steady() - askedMs < TIMES.staleMs) arrive(region, offer, handoff);
    });
  }
}

/** The source's word that its commit has landed ends a hold, with no need to read the shelf. */
export function takeFetch(region: Region, landed: (OwnershipVersion & { readonly id: Id }) | undefined): void {
  const hold = landed && region.holds.get(landed.id);
  if (hold && compareVersions(hold, landed) === 0) confirm(region, hold);
  else region.fetching = true;
}

/** The row of an entity that it has taken stays on its shelf of arrivals until it next stores that entity. */
export function hasTaken(region: Region | undefined, key: string): boolean {
  const id = nameIn(key, "entity");
  return id !== null && region?.entities.get(id)?.hold === null;
}

/** Takes the rows on the region's shelf of arrivals, listed at a moment when the region was certainly this worker's. */
export function takeShelved(region: Region, rows: readonly Row[], listedMs: number): void {
  const raise = region.listedMs === -Infinity ? RAISE.listedFirst : RAISE.adopted;
  region.listedMs = listedMs;
  for (const { key, version, value } of rows) {
    const record = value as EntityRecord;
    const hold = region.holds.get(record.id);
    if (hold && entityVersion(hold) === version) confirm(region, hold);
    else if (region.phase !== "open" || !makeRoom(region, record)) continue;
    else if (isStored(region.site.rules.catalog, record)) adopt(region, record, version, raise);
    else {
      // A transient entity's row goes first, or a crash would bring it back after it had walked on.
      region.leaveTrail(record, region.id);
      region.ledger.changes.push(removeRow({ key, version }));
      region.adopting++;
      region.ledger.afterwards.push(() => {
        region.adopting--;
        if (region.phase !== "closed") adopt(region, record, null, raise);
      });
    }
  }
}

/** Asks the store about each hold that has lasted too long. */
export function checkHolds(region: Region, steadyMs: number): void {
  const { site } = region;
  for (const hold of region.holds.values()) {
    if (steadyMs < hold.checkAtMs) continue;
    hold.checkAtMs = steadyMs + TIMES.pollMs;
    site.reach(hold.source);
    inquire(region, hold, (isOver) => {
      if (isOver && region.holds.get(hold.id) === hold) discard(region, hold);
    });
  }
}

/**
 * Whether the entity is held for a source that may have died. If it played on until the takeover, the rollback would
 * cost it those seconds too. A source that only waits for the store still beats, so play goes on then.
 */
export function isStalled({ site, steadyMs }: Region, { hold }: RegionEntity): boolean {
  if (!hold) return false;
  hold.heardMs = Math.max(hold.heardMs, site.heardMs(hold.source, hold.epoch) ?? -Infinity);
  return steadyMs - hold.heardMs > TIMES.silentSourceMs;
}

/** Asks a hold's source to commit now. */
export function hurry(region: Region, hold: Hold): void {
  if (region.steadyMs - hold.hurriedMs < TIMES.retryMs) return;
  hold.hurriedMs = region.steadyMs;
  region.site.tell({ kind: "hurry", region: hold.source });
}

/** Forgets that the entity came. Its row has it as it was before, so this is a rollback and no loss. */
export function discard(region: Region, hold: Hold): void {
  region.holds.delete(hold.id);
  for (const entity of hold.members) {
    region.trails.delete(entity.id);
    if (!entity.present) continue;
    region.trace("discard", entity);
    suspend(region, entity);
    region.remove(entity);
  }
}

function arrive(region: Region, { record, jumped }: Offer, handoff: Handoff | null): void {
  if (!makeRoom(region, record)) return;
  const { rules, host } = region.site;
  const entity = new RegionEntity(rules, record, handoff && entityVersion(record));
  entity.jumped = jumped;
  if (handoff) {
    const { id, generation, hop, source, epoch, serial } = handoff;
    const heardMs = host.steady();
    const checkAtMs = heardMs + TIMES.pollMs;
    const ledger = new Ledger();
    entity.hold = {
      id,
      generation,
      hop,
      source,
      epoch,
      serial,
      ledger,
      members: [entity],
      checkAtMs,
      hurriedMs: 0,
      heardMs,
    };
    // The row that an earlier release hands off takes no progress.
    if (record.serial === HANDED_OFF) entity.saved = { ...record, whereabouts: entity.where };
    region.holds.set(id, entity.hold);
    region.corresponding = true;
  }
  region.add(entity, "arrive");
}

/** Finds out whether the handoff's row has been taken since, or will never come. It says nothing if the store does not. */
function inquire(region: Region, handoff: Handoff, done: (isOver: boolean) => void): void {
  region.site.host.read([keyOf.entity(handoff.id), keyOf.region(handoff.source)], (rows) => {
    if (!rows || region.phase === "closed") return;
    const source = rows[1]?.value as RegionRecord | undefined;
    const shelved = rows[0]?.version === entityVersion(handoff);
    region.fetching ||= shelved;
    done(!shelved && (source?.epoch !== handoff.epoch || source.serial >= handoff.serial));
  });
}

function confirm(region: Region, hold: Hold): void {
  region.holds.delete(hold.id);
  region.ledger.absorb(hold.ledger);
  for (const entity of hold.members) {
    entity.hold = null;
    entity.stale = true;
    if (!entity.present) region.leaveTrail(entity, null);
    // Its alarm stays until its row has left the shelf of arrivals.
    else if (entity.dueMs !== null && !entity.player) region.touch(entity);
  }
  region.trace("confirm", hold);
}

/** The new generation outranks any copy that an offer gave to an earlier life of this region. */
function adopt(region: Region, record: EntityRecord, rowVersion: string | null, raise: number): void {
  const entity = new RegionEntity(region.site.rules, { ...record, generation: record.generation + raise }, rowVersion);
  region.add(entity, "adopt");
  region.touch(entity);
}

/** Whether this is news to the region. If so, an earlier copy that is still held makes way for it. */
function makeRoom(region: Region, record: EntityRecord): boolean {
  const isLater = (known: OwnershipVersion | undefined): boolean => !known || compareVersions(record, known) > 0;
  const hold = region.holds.get(record.id);
  if (!hold) return !region.entities.has(record.id) && isLater(region.trails.get(record.id));
  if (isLater(hold)) discard(region, hold);
  return isLater(hold);
}
