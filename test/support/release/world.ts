// The world of the data folder and the backup beside this file, which release 0.1.0 wrote. Leave its definition as it is.
import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { gold: t.u32().private(), bag: t.map(t.list(t.record({ name: t.string(8), wear: t.f32() }))).private() },
      movement: walk({ speed: 8 }),
      actions: { play: { friend: t.ref("hero") }, go: { to: t.enum(["land", "house"]) }, build: {} },
      durable: { pay: { gold: t.u32() } },
    }),
    well: entity({ persistent: true }),
    bond: entity({ persistent: true, state: { owner: t.ref("hero") }, timers: { mature: { gold: t.u32() } } }),
    hen: entity({}),
  },
});

const setup = defineSetup(game, {
  auth: ({ token }) => ({ id: token }),
  spaces: { land: { unit: 16, terrain: () => 0 }, house: { instance: true, persistent: true } },
});

const hero = setup.entity("hero", {
  actions: {
    play: (me, { friend }) => {
      me.state.gold = 5000;
      me.state.bag.set("main", [{ name: "axe", wear: 0.5 }]);
      me.send(friend, "pay", { gold: 7 });
      me.spawn("bond", { at: { x: 5000, y: 0 }, state: { owner: me.id } });
      me.setZone({ name: "camp", shape: { kind: "circle", x: 0, y: 0, radius: 200 } });
      me.setHeight({ x: 4, y: 4 }, 3);
    },
    go: (me, { to }) => me.travel(to),
    build: (me) => [me.spawn("well"), me.spawn("hen")].length,
  },
  messages: {
    pay: (me, { gold }) => {
      me.state.gold += gold;
    },
  },
});

const bond = setup.entity("bond", {
  start: (me) => me.after(1, "mature", { gold: 100 }),
  timers: { mature: (me, payload) => me.send(me.state.owner, "pay", payload) },
});

export default setup.world({
  entities: [hero, bond],
  join: (_, enter) => enter("hero", { at: { x: 8, y: 8 } }),
  populate: {
    land: (land) => {
      for (const x of (process.env.WELLS ?? "10,30").split(",")) land.spawn("well", { at: { x: Number(x), y: 12 } });
    },
  },
});
