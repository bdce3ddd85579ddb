import { entity } from "../../game/game.ts";
import { t } from "../../schema/t.ts";
import { walk } from "../../space/movement/walk.ts";

/** A pen of four fences around a corner where four regions meet, so each fence blocks rams of other regions too. */
export const PEN = { x: 16, y: 16, side: 7 } as const;

/** Rams block each other, heroes shove them, and a gate in the middle of the pen keeps shutting on them. */
export const penEntities = {
  ram: entity({
    persistent: true,
    movement: walk({ speed: 14, blockedBy: ["ram", "hero", "fence", "gate"] }),
    timers: { charge: {} },
  }),
  fence: entity({ persistent: true, solid: { size: [0.1, PEN.side] } }),
  gate: entity({
    persistent: true,
    state: { shut: t.bool() },
    solid: { size: [1, 4], when: "shut" },
    timers: { swing: {} },
  }),
};
