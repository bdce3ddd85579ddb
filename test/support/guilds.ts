import { defineGame, entity, service, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { type SimulateOptions, simulate } from "../../src/testing/index.ts";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { gold: t.u32(100).private() },
      movement: walk({ speed: 6 }),
      actions: { deposit: { guild: t.string(200), gold: t.u32() }, order: { guild: t.string(24), what: t.string(9) } },
      durable: { grant: { gold: t.u32() } },
    }),
    boss: entity({ persistent: true, state: { awake: t.bool() } }),
    spark: entity({}),
  },
  services: {
    guild: service({
      state: { bank: t.u32(), upkeeps: t.u32(), starts: t.u32() },
      messages: { order: { what: t.string(9), by: t.ref("hero") } },
      durable: { deposit: { gold: t.u32() } },
      timers: { upkeep: {} },
      indexes: ["bank"],
    }),
  },
});

/** Guilds with banks. `log` has what their handlers have done, with the time of each. */
export function guilds(options: SimulateOptions = {}, invariants = {}) {
  const log: { what: string; key: string; time: number }[] = [];
  const setup = defineSetup(game, { spaces: { land: { unit: 32 }, lair: {} } });
  const guild = setup.service("guild", {
    start: (me) => void me.state.starts++,
    messages: {
      deposit: (me, { gold }) => {
        if (gold === 13) throw new Error("unlucky");
        me.state.bank += gold;
        log.push({ what: "deposit", key: me.key, time: me.time });
      },
      order: (me, { what, by }) => {
        if (what === "upkeep") me.after(200, "upkeep");
        if (what === "summon") me.spawn("boss", { at: { space: "lair", x: 900, y: 900 } });
        if (what === "spark") me.spawn("spark", { at: { x: 3, y: 3 } });
        if (what !== "disband") return;
        me.send(by, "grant", { gold: me.state.bank });
        me.despawn();
      },
    },
    timers: {
      upkeep: (me) => {
        me.state.upkeeps++;
        log.push({ what: "upkeep", key: me.key, time: me.time });
      },
    },
  });
  const hero = setup.entity("hero", {
    actions: {
      deposit: (me, { guild, gold }) => {
        if (gold > me.state.gold) return;
        me.state.gold -= gold;
        me.send(me.service("guild", guild), "deposit", { gold });
        log.push({ what: "sent", key: guild, time: me.time });
      },
      order: (me, { guild, what }) => me.send(me.service("guild", guild), "order", { what, by: me.id }),
    },
    messages: {
      grant: (me, { gold }) => {
        me.state.gold += gold;
      },
    },
    returned: (me, { payload }) => {
      me.state.gold += payload.gold;
    },
  });
  const boss = setup.entity("boss", {
    start: (me) => {
      me.state.awake = true;
    },
  });
  const world = setup.world({
    entities: [hero, guild, boss],
    invariants,
    join: (_, enter) => enter("hero", { at: { x: 1, y: 1 } }),
  });
  return { sim: simulate(world, options), world, log };
}
