import { hasPassed } from "../../base/deadlines.ts";
import { TIMES } from "../../base/limits.ts";
import type { Journey } from "../../protocol/rows/entities.ts";
import type { Admitted } from "../../space/zones/admission.ts";
import { admitJourney, refuse } from "../admission.ts";
import type { RegionEntity } from "../entity.ts";
import { endRide, ridersOf, seatOf, vehicleOf } from "../mount-groups.ts";
import type { Region } from "../region.ts";
import { setDestination } from "../relocation.ts";

/** Takes a journey as far as it can go in this tick. When all is ready, the entity and its riders have destinations. */
export function advanceJourney(region: Region, entity: RegionEntity, journey: Journey): void {
  const { context } = region;
  const riders = ridersOf(region, entity);
  const group = [entity, ...(riders ?? [])];
  const players = group.filter(({ player }) => player);
  const admitted = riders ? admitGroup(region, group, journey) : "waiting";
  if (entity.where.journey !== journey) return;
  const next = typeof admitted === "object" ? context.rules.atlas.regionOf(admitted[0]!.to) : undefined;
  if (typeof admitted === "object" && next !== undefined) {
    const staysHere = next === region.id;
    const holds = staysHere ? [] : group.flatMap(({ hold }) => hold ?? []);
    // A player is not sent to a region that no worker holds.
    const isAwake = staysHere || players.length === 0 || context.reach(next) !== undefined;
    for (const hold of holds) region.arrivals.hurry(hold);
    if (holds.length === 0 && isAwake) {
      endRide(region, entity);
      group.forEach((member, index) => {
        // A trigger that ran for the vehicle or another rider may have made this rider get off.
        if (index === 0 || vehicleOf(region, member) === entity)
          setDestination(region, member, journey, admitted[index]!);
      });
      return;
    }
  }
  const isHopeless = admitted === false || (typeof admitted === "object" && next === undefined);
  if (!isHopeless && !(players.length > 0 && isOverdue(region, journey))) return;
  entity.update({ journey: null });
  if (admitted === false) return;
  for (const member of players) refuse(region, member, { reason: "timeout", space: journey.to.space, area: null });
}

/** While the store answers, a journey is only waiting its turn behind others, so it gets much longer. */
function isOverdue({ context, nowMs }: Region, { untilMs }: Journey): boolean {
  const extraMs = context.store.outage.on ? 0 : TIMES.busyJourneyMs - TIMES.journeyMs;
  return hasPassed(untilMs + extraMs, TIMES.journeyMs + extraMs, nowMs);
}

/** Every member must be let in. The first player chooses the instance. */
function admitGroup(region: Region, group: readonly RegionEntity[], journey: Journey): Admitted[] | false | "waiting" {
  const { atlas } = region.context.rules;
  let { space } = journey.to;
  const answers: (Admitted | "waiting")[] = [];
  for (const [index, member] of group.entries()) {
    const { ride } = member.where;
    const to = { ...(index > 0 && ride ? seatOf(journey.to, ride) : journey.to), space };
    const answer = admitJourney(region, member, { ...journey, to });
    if (answer === false || (answer === "waiting" && atlas.space(space).isTemplate)) return answer;
    if (answer !== "waiting") space = answer.to.space;
    answers.push(answer);
  }
  if (answers.includes("waiting")) return "waiting";
  return (
    !atlas.space(space).isTemplate &&
    (answers as Admitted[]).map((answer) => ({ ...answer, to: { ...answer.to, space } }))
  );
}
