import { compareStamps, type Stamp } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { type Row, removeRow } from "../ports/store.ts";
import { type EntityRecord, entityTag, isStored } from "../protocol/entity-rows.ts";
import type { Landed, Offer } from "../protocol/messages.ts";
import { keyOf, type RegionRecord } from "../protocol/rows.ts";
import { Entity } from "./entity.ts";
import { type Hold, Ledger } from "./ledger.ts";
import { suspend } from "./publish.ts";
import type { Region } from "./region.ts";

/** Takes an entity that a neighbour has handed off. */
export function takeOffer(region: Region, source: string, { record, epoch, serial, jumped }: Offer): void {
  if (!makeRoom(region, record)) return;
  const { rules, host } = region.site;
  const { id, generation, hop } = record;
  const stored = isStored(rules.catalog, record);
  const entity = new Entity(rules, record, stored ? entityTag(record) : null);
  entity.jumped = jumped;
  if (stored) {
    const times = { checkAtMs: host.now() + TIMES.pollMs, hurriedMs: 0, heardMs: host.now() };
    entity.hold = { id, generation, hop, source, epoch, serial, ledger: new Ledger(), members: [entity], ...times };
    region.holds.set(id, entity.hold);
  }
  region.add(entity, "arrive");
}

/**
 * The source's word ends a hold with no need to read the shelf, if the row is sure to be there still. Only this region
 * takes rows off it. Had it done so in this epoch, and so lately, a trail would have turned the offer away.
 */
export function takeFetch(region: Region, landed: Landed | undefined): void {
  const hold = landed?.epoch === region.record.epoch && region.holds.get(landed.id);
  const fresh = hold && Math.abs(region.tick - landed.tick) * region.site.rules.catalog.tickMs < TIMES.staleMs;
  if (fresh && compareStamps(hold, landed) === 0) confirm(region, hold);
  else region.fetching = true;
}

/** Takes the rows on the region's shelf of arrivals, listed at a moment when the region was certainly this worker's. */
export function takeShelved(region: Region, rows: readonly Row[]): void {
  for (const { key, tag, value } of rows) {
    const record = value as EntityRecord;
    const hold = region.holds.get(record.id);
    if (hold && entityTag(hold) === tag) confirm(region, hold);
    else if (region.phase !== "open" || !makeRoom(region, record)) continue;
    else if (isStored(region.site.rules.catalog, record)) adopt(region, record, tag);
    else {
      // A transient entity's row goes first, or a crash would bring it back after it had walked on.
      region.leaveTrail(record, region.id);
      region.ledger.changes.push(removeRow({ key, tag }));
      region.adopting++;
      region.ledger.afterwards.push(() => {
        region.adopting--;
        if (region.phase !== "closed") adopt(region, record, null);
      });
    }
  }
}

/** Asks the store about each hold that has lasted too long. */
export function checkHolds(region: Region, nowMs: number): void {
  const { site } = region;
  for (const hold of region.holds.values()) {
    if (nowMs < hold.checkAtMs) continue;
    hold.checkAtMs = nowMs + TIMES.pollMs;
    site.reach(hold.source);
    site.host.read([keyOf.entity(hold.id), keyOf.region(hold.source)], (rows) => {
      if (!rows || region.holds.get(hold.id) !== hold || region.phase === "closed") return;
      const source = rows[1]?.value as RegionRecord | undefined;
      if (rows[0]?.tag === entityTag(hold)) region.fetching = true;
      else if (source?.epoch !== hold.epoch || source.serial >= hold.serial) discard(region, hold);
    });
  }
}

/**
 * Whether the entity is held for a source that may have died. If it played on until the takeover, the rollback would
 * cost it those seconds too. A source that only waits for the store still beats, so play goes on then.
 */
export function isStalled({ site, nowMs }: Region, { hold }: Entity): boolean {
  if (!hold) return false;
  hold.heardMs = Math.max(hold.heardMs, site.heardMs(hold.source, hold.epoch) ?? -Infinity);
  return nowMs - hold.heardMs > TIMES.silentSourceMs;
}

/** Asks a hold's source to commit now. */
export function hurry(region: Region, hold: Hold): void {
  if (Math.abs(region.nowMs - hold.hurriedMs) < TIMES.retryMs) return;
  hold.hurriedMs = region.nowMs;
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

function confirm(region: Region, hold: Hold): void {
  region.holds.delete(hold.id);
  region.ledger.absorb(hold.ledger);
  for (const entity of hold.members) {
    entity.hold = null;
    entity.stale = true;
    if (!entity.present) region.leaveTrail(entity, null);
  }
  region.trace("confirm", hold);
}

/** The new generation outranks any copy that an offer gave to an earlier life of this region. */
function adopt(region: Region, record: EntityRecord, rowTag: string | null): void {
  const entity = new Entity(region.site.rules, { ...record, generation: record.generation + 1 }, rowTag);
  region.add(entity, "adopt");
  region.touch(entity);
}

/** Whether this is news to the region. If so, an earlier copy that is still held makes way for it. */
function makeRoom(region: Region, record: EntityRecord): boolean {
  const isLater = (known: Stamp | undefined): boolean => !known || compareStamps(record, known) > 0;
  const hold = region.holds.get(record.id);
  if (!hold) return !region.entities.has(record.id) && isLater(region.trails.get(record.id));
  if (isLater(hold)) discard(region, hold);
  return isLater(hold);
}
