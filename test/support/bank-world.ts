// Heroes who pay each other. As a module it is the world with the flaw that BANK_FLAW names.
import assert from "node:assert/strict";
import { defineGame, entity, t, walk } from "marchland";
import { defineBot, defineSetup, type World } from "marchland/server";

export const game = defineGame({
  tickRate: 5,
  entities: {
    hero: entity({
      player: true,
      movement: walk({ speed: 6 }),
      state: { gold: t.u32(100).private(), payments: t.list(t.f64(), 1000).server() },
      actions: { pay: { to: t.ref("hero"), gold: t.u8() }, swear: {} },
      durable: { paid: { gold: t.u32() } },
    }),
    moth: entity({}),
  },
});

const setup = defineSetup(game, { spaces: { land: { unit: 16, bounds: { minX: 0, minY: 0, maxX: 32, maxY: 32 } } } });

export type BankOptions = Partial<Parameters<typeof setup.world>[0]>;

export function bank(flaw?: string, options: BankOptions = {}): World<typeof game> {
  const hero = setup.entity("hero", {
    actions: {
      pay: (me, { to, gold }) => {
        if (gold > me.state.gold) return;
        me.state.gold -= gold;
        me.state.payments.push(me.time);
        me.send(to, "paid", { gold });
      },
      swear: (me) => (flaw === "kicks" ? me.kick("no swearing") : undefined),
    },
    messages: {
      paid: (me, { gold }) => {
        if (flaw === "refuses" && gold % 2 === 1) throw new Error("the purse takes no odd sums");
        me.state.gold += flaw === "doubles" ? 2 * gold : gold;
      },
    },
    returned: (me, { payload }) => {
      me.state.gold += payload.gold;
    },
    visible: () => (flaw === "blind" ? assert.fail("no eyes") : true),
  });

  const payer = defineBot(game, (client, { random }) => () => {
    if (flaw === "clumsy bot") throw new Error("it tripped");
    const other = [...client.entities.values()].find((it) => it.id !== client.me.id && random() < 0.5);
    client.me.move({ x: random() - 0.5, y: random() - 0.5 });
    client.me.actions.pay({ to: other?.type === "hero" ? other.id : null, gold: Math.ceil(random() * 9) });
  });

  return setup.world({
    entities: [hero],
    join: (_, enter) => enter("hero", { at: { x: 16, y: 16 } }),
    bots: { payer },
    invariants: {
      "gold is conserved": (saved) => {
        const held = saved.entities("hero").reduce((sum, { state }) => sum + state.gold - 100, 0);
        const inFlight = saved.messages("paid").reduce((sum, { payload }) => sum + payload.gold, 0);
        assert(held + inFlight === 0, `${held + inFlight} gold came from nowhere`);
      },
    },
    ...options,
  });
}

export default bank(process.env.BANK_FLAW);
