import { TIMES } from "../base/limits.ts";
import { isNewPeriod } from "../base/rhythm.ts";
import type { Change } from "../ports/store.ts";
import { putAlarm } from "../protocol/rows/alarms.ts";
import { entityVersion, putEntity } from "../protocol/rows/entities.ts";
import { indexKeyOf, type Parked, putRegion, regionVersion } from "../protocol/rows/rows.ts";
import type { RegionEntity } from "./entity.ts";
import { commitFenced } from "./fence.ts";
import { Ledger } from "./ledger.ts";
import { matesOf } from "./party.ts";
import { isOnlyProgress, noteProgress, putProgress } from "./progress.ts";
import { suspend } from "./publish.ts";
import type { Region } from "./region.ts";
import { nextWakeMs } from "./timers.ts";

/** All regions keep one rhythm, so a store can group their commits. */
export function isOnBeat({ nowMs, commitMs }: Region): boolean {
  return isNewPeriod(nowMs, commitMs, TIMES.commitMs);
}

/** Hands the ledger to the store when that is due. */
export function commitIfDue(region: Region): void {
  const { nowMs, commitMs, ledger } = region;
  const due = region.hurried || isOnBeat(region);
  if (region.committing || !due || (region.phase === "leaving" && canRelease(region))) return;
  region.commitMs = nowMs;
  region.hurried = false;
  if (isNewPeriod(nowMs, commitMs, TIMES.poseCommitMs)) noteProgress(region);
  if (ledger.size === 0) return;
  commit(region, indexKeyOf.awake, null, (landed) => landed || abandon(region));
}

/** Whether everything that the region has could go into one commit now. */
export function canRelease(region: Region): boolean {
  return region.holds.size + region.adopting === 0 && !region.committing;
}

/** Whether nothing would be left undone if the region slept. */
export function isQuiet({ playerCount, links, letters, mail, ledger, listedMs, rooms }: Region): boolean {
  const waiting = playerCount + mail.courier.size + letters.queued + ledger.afterwards.length;
  return waiting === 0 && links.idle && !mail.busy && listedMs > -Infinity && (rooms?.idle ?? true);
}

/** Stores the whole region, transient entities too, for any worker to go on with. */
export function release(region: Region, worker: string | undefined, done: () => void): void {
  const cleared = region.condemned && region.entities.size === 0;
  const bed = region.space.key === null ? indexKeyOf.dozing : indexKeyOf.asleep(region.space.name);
  const indexKey = isQuiet(region) ? (cleared ? null : bed) : indexKeyOf.awake;
  const heir = worker === undefined ? null : { worker, untilMs: region.nowMs + TIMES.pollMs };
  const parked = { ...region.links.park(), letters: region.letters.park(), heir, ms: region.nowMs };
  for (const entity of region.entities.values()) {
    if (entity.stale || entity.ahead || !entity.stored) region.ledger.entities.add(entity);
  }
  putProgress(region, []);
  const wakeMs = nextWakeMs(region);
  if (wakeMs < Infinity) region.ledger.changes.push(putAlarm(region.id, wakeMs, { region: region.id, keys: null }));
  region.trace("release", null);
  close(region);
  commit(region, indexKey, parked, done);
}

/** Drops a region that is no longer this worker's, with all that it has not committed. */
export function abandon(region: Region): void {
  if (region.phase === "closed") return;
  region.trace("abandon", null);
  region.site.host.count("regions_abandoned");
  region.site.host.log("warn", "another worker has taken a region over", { region: region.id });
  close(region);
}

function close(region: Region): void {
  region.phase = "closed";
  region.site.replica.unwatch(region.watched);
  for (const plot of region.plots) plot.holders--;
  for (const entity of region.entities.values()) suspend(region, entity);
}

/** A commit with what is `parked` releases the region. */
function commit(region: Region, indexKey: string | null, parked: Parked | null, done: (landed: boolean) => void): void {
  const { ledger, steadyMs, record: before } = region;
  // A vehicle and its riders are stored as of one moment.
  for (const entity of ledger.entities) for (const mate of matesOf(region, entity)) region.touch(mate);
  const { changes } = ledger;
  for (const entity of ledger.entities) changes.push(save(region, entity));
  if (!isOnlyProgress(region, changes)) {
    const { epoch, serial, life } = before;
    region.record = { worker: parked ? null : before.worker, epoch, serial: serial + 1, life, parked };
    changes.unshift(putRegion(region.id, region.record, indexKey, regionVersion(before)));
  }
  region.ledger = new Ledger();
  region.committing = true;
  region.sentMs = steadyMs;
  commitFenced(region.site, changes, (conflicts) => {
    region.committing = false;
    if (conflicts.length === 0) {
      region.landedMs = steadyMs;
      for (const step of ledger.afterwards) step();
    }
    done(conflicts.length === 0);
  });
}

function save(region: Region, entity: RegionEntity): Change {
  entity.saved = Object.assign(entity.record(), { serial: region.record.serial + 1 });
  const change = putEntity(entity.saved, indexKeyOf.residents(region.id), entity.rowVersion);
  entity.rowVersion = entityVersion(entity);
  entity.stale = entity.ahead = false;
  return change;
}
