import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { speed, viewRadius, Walker } from "../walk/plaza.js";
import { bossHealth, fullHealth, partyOf, side } from "./rules.js";

/** What a hero has done and suffered, for the check after a run. */
const tally = t.record({ healsCast: t.u32(), healsGiven: t.u32(), healsTaken: t.u32(), blows: t.u32() });

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: {
        name: t.string(24),
        party: t.u16(),
        health: t.u16(fullHealth),
        stealthy: t.bool(),
        tally: tally.server(),
      },
      movement: walk({ speed, radius: 0.4 }),
      actions: { hit: {}, heal: {}, chat: { text: t.string(80) }, sneak: {}, report: {} },
      messages: { healed: { amount: t.u16() }, struck: { damage: t.u16() } },
      events: {
        said: { name: t.string(24), text: t.string(80) },
        reported: { name: t.string(24), health: t.u16(), stealthy: t.bool(), tally },
      },
    }),
    boss: entity({
      state: { health: t.u32(bossHealth), provoked: t.bool().server(), blows: t.u32() },
      messages: { struck: { damage: t.u16() } },
      timers: { blow: {} },
    }),
  },
});

export const setup = defineSetup(game, {
  spaces: { lair: { bounds: { minX: 0, minY: 0, maxX: side, maxY: side }, viewRadius } },
});

export const join: Parameters<typeof setup.world>[0]["join"] = ({ name }, enter) => {
  const { x, y } = new Walker(name);
  return enter("hero", { at: { space: "lair", x, y }, state: { name, party: partyOf(name) } });
};
