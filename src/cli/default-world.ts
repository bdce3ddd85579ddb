import { walk } from "../movement/walk.ts";
import { t } from "../schema/t.ts";
import { defineGame, entity } from "../world/game.ts";
import { defineSetup, type World } from "../world/setup.ts";

const game = defineGame({
  entities: { avatar: entity({ player: true, state: { name: t.string(24) }, movement: walk({ speed: 5 }) }) },
});

/** What a bare map is served with: guests who walk about. */
export function defaultWorld(space: string, map: string): World {
  return defineSetup(game, { spaces: { [space]: { map } } }).world({
    join: (guest, enter) => enter("avatar", { at: space, state: { name: guest.name } }),
  });
}
