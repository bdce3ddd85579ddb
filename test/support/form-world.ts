import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";

const order = {
  gift: t.union("kind", { hug: {}, coins: { amount: t.u8() } }),
  note: t.optional(t.string(16)),
};
const actions = { give: order, pack: { items: t.optional(t.list(t.u8())) } };
const game = defineGame({ entities: { hero: entity({ player: true, state: order, actions }) } });
const setup = defineSetup(game, { spaces: { land: {} } });
const hero = setup.entity("hero", { actions: { give: (me, payload) => void Object.assign(me.state, payload) } });

export default setup.world({ entities: [hero], join: (_, enter) => enter("hero") });
