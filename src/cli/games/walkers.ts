import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type World } from "../../game/setup.ts";
import { t } from "../../schema/t.ts";
import { walk } from "../../space/movement/walk.ts";

const game = defineGame({
  entities: {
    avatar: entity({ player: true, state: { name: t.string(24) }, movement: walk({ speed: 5 }), actions: { use: {} } }),
  },
});

/** Guests who walk about and use the map's doors. */
export function walkers(space: string, map: string): World {
  const setup = defineSetup(game, { spaces: { [space]: { map } } });
  return setup.world({
    name: "map",
    entities: [setup.entity("avatar", { actions: { use: (me) => me.useDoor() } })],
    join: (guest, enter) => enter("avatar", { at: space, state: { name: guest.name } }),
  });
}
