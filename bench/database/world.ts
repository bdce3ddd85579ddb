import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";

/** A hundred regions. */
const [UNIT, SIDE] = [64, 640];
/** Multiples of these two, less their whole parts, cover a square evenly. */
const STRIDES = [0.754877666, 0.569840291];

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { gold: t.u32(1000).private() },
      actions: { pay: { to: t.ref("hero") }, enter: { party: t.string(16) } },
      durable: { grant: { sentMs: t.f64() } },
      events: { paid: { ms: t.f64() }, refused: {} },
    }),
  },
});

const radii = { unit: UNIT, viewRadius: 16, queryRadius: 8 };
const setup = defineSetup(game, {
  auth: ({ token }) => ({ id: token }),
  spaces: {
    land: { ...radii, bounds: { minX: 0, minY: 0, maxX: SIDE, maxY: SIDE } },
    dungeon: {
      ...radii,
      bounds: { minX: 0, minY: 0, maxX: UNIT, maxY: UNIT },
      markers: [{ name: "entry", x: 32, y: 32 }],
      instance: (who) => who.userId,
      capacity: 4,
    },
  },
});

// All the processes share one machine, and so one clock. `me.time` would hide how late a tick is.
const hero = setup.entity("hero", {
  actions: {
    pay: (me, { to }) => {
      if (to === null) return;
      me.state.gold--;
      me.send(to, "grant", { sentMs: Date.now() });
    },
    enter: (me, { party }) => me.travel("dungeon#entry", { instance: party }),
  },
  messages: {
    grant: (me, { sentMs }) => {
      me.state.gold++;
      me.emit("paid", { ms: Date.now() - sentMs });
    },
  },
  refused: (me) => me.emit("refused", {}),
});

/** A player's token is its number. */
export default setup.world({
  entities: [hero],
  join: ({ id }, enter) => {
    const [x = 0, y = 0] = STRIDES.map((stride) => 1 + ((Number(id) * stride) % 1) * (SIDE - 2));
    return enter("hero", { at: { space: "land", x, y } });
  },
});
