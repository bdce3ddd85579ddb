import type { Client, Entity } from "../../client/index.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { Stage } from "../scene/stage.ts";

/** A click this near to the middle of a target is a click on it. */
const SNAP_PIXELS = 40;
const MIDDLE_METRES = 0.7;
/** A key looks no further for a target. */
const REACH_METRES = 30;

/** Of what has health and is no player, the one for which `distance` is least and under `most`. */
function nearestTarget({ entities }: Client, most: number, distance: (entity: Entity) => number): Entity | undefined {
  return [...entities.values()]
    .filter(({ player, portal, state }) => !player && portal === null && typeof state.health === "number")
    .filter((entity) => distance(entity) < most)
    .sort((a, b) => distance(a) - distance(b))[0];
}

const headingTo = ({ me }: Client, { x, y }: Point): number => Math.atan2(y - me.y, x - me.x);

/** Towards what is under a point of the page. */
export function headingOfClick(client: Client, stage: Stage, at: Point): number {
  const target = nearestTarget(client, SNAP_PIXELS, ({ x, y, z }) => {
    const shown = stage.project(x, y, z + MIDDLE_METRES);
    return shown ? Math.hypot(shown.x - at.x, shown.y - at.y) : Infinity;
  });
  return headingTo(client, target ?? stage.unproject(at, client.me.z));
}

/** Towards the nearest target, or else straight ahead. */
export function headingOfKey(client: Client): number {
  const { me } = client;
  const target = nearestTarget(client, REACH_METRES, ({ x, y }) => Math.hypot(x - me.x, y - me.y));
  return target ? headingTo(client, target) : me.heading;
}
