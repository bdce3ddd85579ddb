import { TIMES } from "../base/limits.ts";
import { clearanceOf } from "../game/catalog.ts";
import type { Refusal } from "../game/triggers.ts";
import type { Point } from "../geometry/shapes.ts";
import type { Journey } from "../protocol/rows/entities.ts";
import { Guards } from "../space/zones/access.ts";
import type { Admitted, Applicant, Denied } from "../space/zones/admission.ts";
import { admit, admitToArea } from "../space/zones/admission.ts";
import type { Area } from "../space/zones/area.ts";
import { BARRIER_METRES, barrierNear } from "../space/zones/barriers.ts";
import type { ZoneSnapshot } from "../space/zones/zone-set.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";
import { startJourney } from "./relocation.ts";
import { reserve } from "./reservations.ts";

/** Whether a player may step into a zone or a door now. If it may not, its `refused` handler will hear of that. */
export function mayEnter(region: Region, entity: RegionEntity, area: Area): boolean {
  const answer = admitToArea(applicantOf(region, entity), entity.space, area);
  if (typeof answer === "object") {
    deny(region, entity, answer);
    if (!area.door) sendBarrier(region, entity, area);
  }
  return answer === true;
}

/** By player and the key of a zone, where and when its client was last told of that zone's edge. */
const barriersSent = new WeakMap<RegionEntity, Map<string, Point & { readonly ms: number }>>();

/** Tells a client where the edge of the zone is, so that its prediction stops there as the server does. */
function sendBarrier({ steadyMs }: Region, entity: RegionEntity, { key, shape }: Area): void {
  const { x, y } = entity.body;
  const sent = barriersSent.get(entity) ?? new Map();
  const last = sent.get(key);
  if (last && steadyMs - last.ms < TIMES.pollMs && Math.hypot(x - last.x, y - last.y) < BARRIER_METRES / 2) return;
  barriersSent.set(entity, sent.set(key, { x, y, ms: steadyMs }));
  entity.player!.tell({ barrier: barrierNear(shape, entity.body) });
}

/** False if the entity is kept out. */
export function admitJourney(
  region: Region,
  entity: RegionEntity,
  { to, instance, door }: Journey,
): Admitted | false | "waiting" {
  if (!entity.player) return { to, capacities: [] };
  const from = {
    space: entity.space,
    zones: entity.where.zones,
    door: door === null ? undefined : region.zoneSet.snapshot.area(door),
  };
  const answer = admit(region.context.rules.atlas, applicantOf(region, entity), { to, instance, from });
  if (answer === "waiting" || "to" in answer) return answer;
  if (answer.reason !== "gone") {
    deny(region, entity, answer);
    return false;
  }
  if (entity.where.journey) skipClosedInstance(region, entity, entity.where.journey.to.space);
  return "waiting";
}

/** Queues the player's `refused` handler. */
export function refuse(
  region: Region,
  entity: RegionEntity,
  { reason, space, area }: Omit<Denied, "reason"> & Pick<Refusal, "reason">,
): void {
  const barrier = area?.isRegion ? { zone: null, region: area.zone.name } : { zone: area?.zone.name ?? null };
  const refusal = { reason, space: region.context.rules.atlas.space(space).template, ...barrier };
  entity.player!.refusedMs = region.steadyMs;
  region.events.push({ kind: "refused", entity, refusal });
}

/** A player who keeps pushing against a zone hears of it once a second. One that is on a journey always does. */
function deny(region: Region, entity: RegionEntity, denied: Denied): void {
  if (denied.area && !entity.where.journey && region.steadyMs - entity.player!.refusedMs < TIMES.pollMs) return;
  refuse(region, entity, { ...denied, reason: denied.reason === "guard" ? "guard" : "full" });
}

/** The instance that the player was going back to has closed, so it goes to the return point before that. */
function skipClosedInstance(region: Region, entity: RegionEntity, closed: string): void {
  const returns = entity.where.returns.filter(({ space }) => space !== closed);
  entity.update({ returns });
  startJourney(region, entity, returns.at(-1) ?? region.context.rules.atlas.start(clearanceOf(entity.type)), {
    remember: false,
  });
}

function applicantOf(region: Region, entity: RegionEntity): Applicant {
  const { context } = region;
  const { id, type, player, state } = entity;
  return {
    type,
    guards: () =>
      new Guards(
        context.rules,
        id,
        player!.stored.user,
        state,
        (where, error) => context.reportError(where, id, error),
        (where, code) => context.monitor.run(type, where, id, code),
      ),
    reserve: (capacity) => reserve(region, entity, capacity),
    zonesOf(space): ZoneSnapshot | null {
      const zoneSet = context.zoneSets.get(space);
      return zoneSet.loaded ? zoneSet.snapshot : null;
    },
  };
}
