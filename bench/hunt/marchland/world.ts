// The hunt, as any game would write it. Only the lines with `referee` or `tally` are for the benchmark.

import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { Hunter } from "../hunter.js";
import { referee } from "../referee.js";
import * as rules from "../rules.js";

const { side, viewRadius, bodyRadius, heroHealth, scentMetres, strikeMetres, biteMetres } = rules;
const { tally } = referee;
const blockedBy = rules.blocking ? (["hero", "wolf"] as const) : [];

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { name: t.string(24), health: t.u8(heroHealth), gold: t.u32().private() },
      movement: walk({ speed: rules.heroSpeed, radius: bodyRadius, blockedBy }),
      actions: { strike: {} },
      messages: { bite: {} },
      durable: { reward: { gold: t.u32() } },
    }),
    wolf: entity({
      state: { health: t.u8(rules.wolfHealth) },
      movement: walk({ speed: rules.wolfSpeed, radius: bodyRadius, blockedBy }),
      messages: { wound: { by: t.ref("hero") } },
      timers: { prowl: {} },
    }),
    loot: entity({ state: { gold: t.u8() }, timers: { expire: {} } }),
  },
});

const setup = defineSetup(game, {
  spaces: { wilds: { bounds: { minX: 0, minY: 0, maxX: side, maxY: side }, viewRadius } },
});

function report(me: { id: string; type: string; x: number; y: number; heading: number }, state: object): void {
  referee.truth.set(me.id, { type: me.type, x: me.x, y: me.y, heading: me.heading, state });
}

const hero = setup.entity("hero", {
  actions: {
    strike: (me) => {
      if (referee.over) {
        referee.gold.set(me.id, me.state.gold);
        return report(me, { name: me.state.name, health: me.state.health });
      }
      tally.strikes++;
      const wolf = me.nearest("wolf", strikeMetres);
      if (wolf) me.send(wolf.id, "wound", { by: me.id });
    },
  },
  messages: {
    bite: (me) => {
      tally.bites++;
      me.state.health = me.state.health > 1 ? me.state.health - 1 : heroHealth;
    },
    reward: (me, { gold }) => {
      me.state.gold += gold;
    },
  },
});

const wolf = setup.entity("wolf", {
  start: (me) => me.after(me.random(), "prowl"),
  tick: (me) => {
    if (referee.over) {
      me.move({ x: 0, y: 0 });
      return report(me, { health: me.state.health });
    }
    const prey = me.nearest("hero", scentMetres);
    if (!prey) return;
    tally.chases++;
    me.move({ x: prey.x - me.x, y: prey.y - me.y });
  },
  timers: {
    prowl: (me) => {
      if (referee.over) return;
      tally.prowls++;
      const prey = me.nearest("hero", biteMetres);
      if (prey) me.send(prey.id, "bite", {});
      else {
        const angle = me.random() * 2 * Math.PI;
        me.move({ x: Math.cos(angle), y: Math.sin(angle) });
      }
      me.after(1, "prowl");
    },
  },
  messages: {
    wound: (me, { by }) => {
      if (referee.over) return;
      tally.wounds++;
      if (--me.state.health > 0) return;
      tally.kills++;
      me.send(by, "reward", { gold: rules.rewardGold });
      me.spawn("loot", { state: { gold: 1 + Math.floor(me.random() * 20) } });
      me.spawn("wolf", { at: rules.anywhere(() => me.random()) });
      me.despawn();
    },
  },
});

const loot = setup.entity("loot", {
  start: (me) => {
    tally.drops++;
    report(me, { gold: me.state.gold });
    me.after(rules.lootSeconds, "expire");
  },
  timers: {
    expire: (me) => {
      if (referee.over) return;
      tally.expiries++;
      referee.truth.delete(me.id);
      me.despawn();
    },
  },
});

export default setup.world({
  entities: [hero, wolf, loot],
  join: ({ name }, enter) => enter("hero", { at: { space: "wilds", ...new Hunter(name).start }, state: { name } }),
  populate: {
    wilds: (wilds) => {
      for (let made = 0; made < rules.wolves; made++) wilds.spawn("wolf", { at: rules.anywhere(() => wilds.random()) });
    },
  },
});
