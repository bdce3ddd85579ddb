import { arrow } from "./archery.ts";
import { STARTING_GOLD } from "./game.ts";
import { hero } from "./hero.ts";
import { loot } from "./loot.ts";
import { DEN_GATE, HOUSES } from "./places.ts";
import { setup } from "./setup.ts";
import { hunter, noGoldFromNowhere } from "./simulation.ts";
import { wolf } from "./wolf.ts";

const PACK = [
  { x: 23, y: 26 },
  { x: 12, y: 23 },
  { x: 4, y: 15 },
];

export default setup.world({
  entities: [hero, wolf, arrow, loot],
  join: ({ name }, enter) =>
    enter("hero", { at: "frontier#square", state: { name, bag: { gold: STARTING_GOLD, pelt: 0, potion: 2 } } }),
  bots: { hunter },
  invariants: { "no gold comes from nowhere": noGoldFromNowhere },
  populate: {
    frontier: (land) => {
      for (const { name, x, y, heading } of HOUSES) land.spawn("landmark", { at: { x, y }, heading, state: { name } });
      land.spawn("landmark", { at: DEN_GATE, heading: -2.2, state: { name: "The den", look: "gate" } });
    },
    den: (den) => {
      den.spawn("landmark", { at: "den#way out", heading: 0.8, state: { name: "Way out", look: "gate" } });
      for (const at of PACK) den.spawn("wolf", { at });
      den.spawn("wolf", { at: { x: 14, y: 6 }, state: { name: "Old Greymane", size: 2, health: 160 } });
    },
  },
});
