import type { Me } from "../../game/handlers/me.ts";
import type { Scope } from "../../game/handlers/scope.ts";
import type { game } from "./game.ts";
import type { HuntLog } from "./hunt.ts";

const RANGE_METRES = 7;
const AS_SEEN = { asSeen: true } as const;

/** A hero shoots at what its client saw. The rewound ray must agree with the rewound queries, whatever the faults. */
export function snipe<Space extends string, T extends Scope["tasks"]>(
  me: Me<{ game: typeof game; space: Space; tasks: T }, "hero">,
  log: HuntLog,
): void {
  for (const type of ["wolf", "hound", "mule", "drone"] as const) {
    const mark = me.nearest(type, RANGE_METRES, AS_SEEN);
    if (mark?.id !== me.near(type, RANGE_METRES, AS_SEEN)[0]?.id) me.state.complaint = `G4 saw two nearest of ${type}`;
    // In the mine, a mark on the stairs may be near and yet on another level.
    if (!mark || me.room) continue;
    if (!me.ray(mark, { types: [type] })) me.state.complaint = `G4 missed a ${type} at the very place where it saw it`;
    if (type !== "hound" || me.vehicle) continue;
    const bolt = me.spawn("bolt", { heading: Math.atan2(mark.y - me.y, mark.x - me.x), pitch: 0, ...AS_SEEN });
    log.shots.set(bolt, { by: me.id, space: me.space.name });
  }
}
