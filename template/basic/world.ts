// The server's side: the spaces, and what each entity does.
import { defineBot, defineSetup } from "marchland/server";
import { game } from "./game.ts";

const setup = defineSetup(game, {
  spaces: { land: { map: "land.yaml", spawners: [{ zone: "meadow", type: "coin", count: 12, respawn: 20 }] } },
});

const hero = setup.entity("hero", {
  login: (me, guest) => {
    if (guest.hasChosenName) me.state.name = guest.name;
  },
  actions: {
    take: (me) => {
      const coin = me.nearest("coin", 2);
      if (coin) me.send(coin.id, "claim", { by: me.id });
      else me.emit("told", { text: "There is no coin within reach." });
    },
    say: (me, { text }) => me.emitTo({ radius: 20 }, "told", { text: `${me.state.name}: ${text}` }),
  },
  rates: { say: { times: 3, seconds: 5 } },
  messages: {
    pay: (me, { gold }) => {
      me.state.gold += gold;
      me.emit("told", { text: `You have ${me.state.gold} gold.` });
    },
  },
});

const coin = setup.entity("coin", {
  messages: {
    // Two heroes may claim the coin at once, from two machines. Exactly one hero is paid.
    claim: (me, { by }) => {
      me.send(by, "pay", { gold: 5 });
      me.despawn();
    },
  },
  // Runs if the payment cannot be delivered to the hero, even though the coin has despawned.
  returned: (me) => me.spawn("coin"),
});

// It plays in `marchland simulate` and `marchland bots`.
const collector = defineBot(game, (client, { random, actRandomly }) => () => {
  const { me, entities } = client;
  const coins = [...entities.values()].filter(({ type }) => type === "coin");
  const [nearest] = coins.sort((a, b) => Math.hypot(a.x - me.x, a.y - me.y) - Math.hypot(b.x - me.x, b.y - me.y));
  if (!nearest || random() < 0.2) return actRandomly();
  me.move({ x: nearest.x - me.x, y: nearest.y - me.y });
  me.actions.take();
});

export default setup.world({
  name: "my-game",
  entities: [hero, coin],
  join: (guest, enter) => enter("hero", { at: "land", state: { name: guest.name } }),
  bots: { collector },
  // A simulation checks these after every commit to the store.
  invariants: {
    "no coin pays two heroes": (saved) => {
      const payers = saved.messages("pay").map(({ from }) => from);
      return new Set(payers).size === payers.length;
    },
  },
});
