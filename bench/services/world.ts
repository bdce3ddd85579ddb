import { defineGame, entity, service, t } from "marchland";
import { defineSetup } from "marchland/server";

const answer = { ms: t.f64(), bank: t.u32() };

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      actions: { deposit: { guild: t.string(16) } },
      messages: { deposited: answer },
      events: { deposited: answer },
    }),
  },
  services: {
    guild: service({
      state: { bank: t.u32(), motto: t.string(64, "All for one, and one for all") },
      durable: { deposit: { from: t.ref("hero"), sentMs: t.f64() } },
      indexes: ["bank"],
    }),
  },
});

const setup = defineSetup(game, { spaces: { land: {} } });

// `me.time` would hide how late a tick is.
const hero = setup.entity("hero", {
  actions: {
    deposit: (me, { guild }) => me.send(me.service("guild", guild), "deposit", { from: me.id, sentMs: Date.now() }),
  },
  messages: { deposited: (me, payload) => me.emit("deposited", payload) },
});

const guild = setup.service("guild", {
  messages: {
    deposit: (me, { from, sentMs }) => me.send(from, "deposited", { ms: Date.now() - sentMs, bank: ++me.state.bank }),
  },
});

export default setup.world({ entities: [hero, guild], join: (_user, enter) => enter("hero") });
