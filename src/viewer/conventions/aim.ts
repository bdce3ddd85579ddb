import type { Client, Entity } from "../../client/index.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { Stage } from "../scene/stage.ts";

/** A click within this many pixels of a target's centre aims at the target. */
const SNAP_PIXELS = 40;
const MIDDLE_METRES = 0.7;
/** Aiming with a key picks a target within this distance. */
const REACH_METRES = 30;

/** Returns the non-player entity with `health` whose `distance` is smallest and below `most`. */
function nearestTarget({ entities }: Client, most: number, distance: (entity: Entity) => number): Entity | undefined {
  return [...entities.values()]
    .filter(({ player, portal, state }) => !player && portal === null && typeof state.health === "number")
    .filter((entity) => distance(entity) < most)
    .sort((a, b) => distance(a) - distance(b))[0];
}

const headingTo = ({ me }: Client, { x, y }: Point): number => Math.atan2(y - me.y, x - me.x);

/** The heading towards whatever is under a point on the screen. */
export function headingOfClick(client: Client, stage: Stage, at: Point): number {
  const target = nearestTarget(client, SNAP_PIXELS, ({ x, y, z }) => {
    const shown = stage.project(x, y, z + MIDDLE_METRES);
    return shown ? Math.hypot(shown.x - at.x, shown.y - at.y) : Infinity;
  });
  return headingTo(client, target ?? stage.unproject(at, client.me.z));
}

/** The heading towards the nearest target or, without a target, the player's own heading. */
export function headingOfKey(client: Client): number {
  const { me } = client;
  const target = nearestTarget(client, REACH_METRES, ({ x, y }) => Math.hypot(x - me.x, y - me.y));
  return target ? headingTo(client, target) : me.heading;
}
