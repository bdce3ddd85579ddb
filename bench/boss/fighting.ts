import { join, setup } from "./game.ts";
import { blowDamage, blowSeconds, fullHealth, healing, healMetres, side } from "./rules.js";

const hero = setup.entity("hero", {
  visible: ({ state }, viewer) => !state.stealthy || viewer?.state.party === state.party,
  actions: {
    hit: (me) => {
      const boss = me.nearest("boss", 32);
      if (boss) me.send(boss.id, "struck", { damage: 1 });
    },
    heal: (me) => {
      const friends = me.near("hero", healMetres);
      for (const { id } of friends) me.send(id, "healed", { amount: healing });
      me.state.tally.healsCast++;
      me.state.tally.healsGiven += friends.length;
    },
    chat: (me, { text }) => me.emitTo({ radius: 64 }, "said", { name: me.state.name, text }),
    sneak: (me) => {
      me.state.stealthy = !me.state.stealthy;
    },
    report: (me) => {
      const { name, health, stealthy, tally } = me.state;
      me.emitTo("space", "reported", { name, health, stealthy, tally });
    },
  },
  messages: {
    healed: (me, { amount }) => {
      me.state.health = Math.min(fullHealth, me.state.health + amount);
      me.state.tally.healsTaken++;
    },
    struck: (me, { damage }) => {
      me.state.health = Math.max(0, me.state.health - damage);
      me.state.tally.blows++;
    },
  },
});

const boss = setup.entity("boss", {
  start: (me) => me.after(blowSeconds, "blow"),
  messages: {
    struck: (me, { damage }) => {
      me.state.health -= damage;
      me.state.provoked = true;
    },
  },
  timers: {
    blow: (me) => {
      me.after(blowSeconds, "blow");
      if (!me.state.provoked) return;
      for (const { id } of me.near("hero", 32)) me.send(id, "struck", { damage: blowDamage });
      me.state.provoked = false;
      me.state.blows++;
    },
  },
});

export default setup.world({
  entities: [hero, boss],
  join,
  populate: { lair: (lair) => lair.spawn("boss", { at: { x: side / 2, y: side / 2 } }) },
});
