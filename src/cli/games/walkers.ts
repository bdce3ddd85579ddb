import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type World } from "../../game/setup.ts";
import { t } from "../../schema/t.ts";
import { walk } from "../../space/movement/walk.ts";
import { takeChosenName } from "./guests.ts";

const game = defineGame({
  entities: {
    avatar: entity({
      player: true,
      state: { name: t.string(24), canUse: t.bool().private(), canReturnToStart: t.bool().private() },
      movement: walk({ speed: 5 }),
      actions: { use: {}, returnToStart: {} },
    }),
  },
});

/** Guests who walk about and use the map's doors. A door may lead to a space that has no way out, so they can return. */
export function walkers(space: string, map: string): World {
  const setup = defineSetup(game, { spaces: { [space]: { map } } });
  const avatar = setup.entity("avatar", {
    login: takeChosenName,
    tick: (me) => {
      me.state.canUse = me.door !== null;
      me.state.canReturnToStart = me.space.name !== space;
    },
    actions: { use: (me) => me.useDoor(), returnToStart: (me) => me.travel(space) },
  });
  return setup.world({
    name: "map",
    entities: [avatar],
    join: (guest, enter) => enter("avatar", { at: space, state: { name: guest.name } }),
  });
}
