import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

export const STARTING_GOLD = 100;
export const TICK_RATE = 20;
/** Sixteen regions. */
export const SIDE = 128;

export const game = defineGame({
  tickRate: TICK_RATE,
  entities: {
    trader: entity({
      player: true,
      state: {
        gold: t.u32(STARTING_GOLD).private(),
        /** The number of its last turn, which tells its client that the move before it has been applied. */
        turn: t.u32().private(),
        /** The ticks that it has lived through. Only a rollback lowers it. */
        age: t.u32().private(),
      },
      movement: walk({ speed: 8 }),
      actions: { pay: { turn: t.u32(), to: t.ref("trader"), gold: t.u8() } },
      durable: { grant: { gold: t.u32() } },
      timers: { tick: {} },
    }),
  },
});

const setup = defineSetup(game, {
  auth: ({ token }) => ({ id: token ?? "" }),
  spaces: { land: { unit: 32, viewRadius: 12, queryRadius: 4, bounds: { minX: 0, minY: 0, maxX: SIDE, maxY: SIDE } } },
});

const trader = setup.entity("trader", {
  start: (me) => me.after(0, "tick"),
  timers: {
    tick: (me) => {
      me.state.age += 1;
      me.after(0, "tick");
    },
  },
  actions: {
    pay: (me, { turn, to, gold }) => {
      me.state.turn = turn;
      if (to === null || gold > me.state.gold) return;
      me.state.gold -= gold;
      me.send(to, "grant", { gold });
    },
  },
  messages: {
    grant: (me, { gold }) => {
      me.state.gold += gold;
    },
  },
});

/** Traders start spread over the land, by the number that is their token. */
export default setup.world({
  entities: [trader],
  join: ({ id }, enter) => {
    const [x, y] = [Number(id) % 15, Math.floor(Number(id) / 15) % 15];
    return enter("trader", { at: { space: "land", x: 8 + 8 * x, y: 8 + 8 * y } });
  },
});
