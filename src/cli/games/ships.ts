import { pick } from "../../base/random.ts";
import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type World } from "../../game/setup.ts";
import { t } from "../../schema/t.ts";
import { fly } from "../../space/movement/fly.ts";
import { takeChosenName } from "./guests.ts";

const FULL_HEALTH = 100;
const WRECKED_SECONDS = 1.5;

const game = defineGame({
  entities: {
    ship: entity({
      player: true,
      state: { name: t.string(24), health: t.f32(FULL_HEALTH) },
      movement: fly({ thrust: 120, drag: 0.8, radius: 4 }),
      timers: { respawn: {}, repair: {} },
    }),
  },
});

/** Guests who fly, and who begin again at a spawn point when a boundary has worn their health away. */
export function ships(space: string, map: string): World {
  const setup = defineSetup(game, { spaces: { [space]: { map } } });
  const ship = setup.entity("ship", {
    login: takeChosenName,
    hurt: (me, { amount }) => {
      if (me.state.health === 0) return;
      me.state.health = Math.max(0, Math.fround(me.state.health - amount));
      if (me.state.health === 0) me.after(WRECKED_SECONDS, "respawn");
    },
    timers: {
      respawn: (me) => {
        const points = me.space.markers.filter(
          (marker) => marker.class === "spawn" && marker.properties.active !== false,
        );
        const point = pick(() => me.random(), points);
        me.travel(point ? `${space}#${point.name}` : space);
        // The journey takes a few ticks, during which it is still outside.
        me.after(0.5, "repair");
      },
      repair: (me) => {
        me.state.health = FULL_HEALTH;
      },
    },
  });
  return setup.world({
    name: "map",
    entities: [ship],
    join: (guest, enter) => enter("ship", { at: space, state: { name: guest.name } }),
  });
}
