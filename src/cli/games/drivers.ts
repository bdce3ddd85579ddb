import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type World } from "../../game/setup.ts";
import { t } from "../../schema/t.ts";
import { walk } from "../../space/movement/walk.ts";
import { takeChosenName } from "./guests.ts";

const REACH_METRES = 4;
const PARKED_SECONDS = 5;

const game = defineGame({
  entities: {
    avatar: entity({
      player: true,
      state: { name: t.string(24) },
      movement: walk({ speed: 5 }),
      actions: { drive: {} },
    }),
    buggy: entity({
      state: { riders: t.u8(), hasDriver: t.bool() },
      movement: walk({ speed: 25, radius: 1 }),
      timers: { check: {} },
    }),
  },
});

/** Guests who walk, or drive a buggy of their own, or get on the back of another's. */
export function drivers(space: string, map: string): World {
  const setup = defineSetup(game, { spaces: { [space]: { map, viewRadius: 96 } } });
  const avatar = setup.entity("avatar", {
    login: takeChosenName,
    actions: {
      drive: (me) => {
        if (me.vehicle) return me.dismount();
        const near = me.near("buggy", REACH_METRES).find(({ state }) => state.riders < 2);
        const steer = !near?.state.hasDriver;
        me.ride(near?.id ?? me.spawn("buggy"), { steer, offset: { x: steer ? 0 : -0.9, z: 0.5 } });
      },
    },
  });
  const buggy = setup.entity("buggy", {
    start: (me) => me.after(PARKED_SECONDS, "check"),
    tick: (me) => {
      me.state.riders = me.riders.length;
      me.state.hasDriver = me.driver !== null;
    },
    timers: { check: (me) => (me.riders.length > 0 ? me.after(PARKED_SECONDS, "check") : me.despawn()) },
  });
  return setup.world({
    name: "map",
    entities: [avatar, buggy],
    join: (guest, enter) => enter("avatar", { at: space, state: { name: guest.name } }),
  });
}
