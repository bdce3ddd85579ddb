import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

const text = { text: t.string(40) };
const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: {
        name: t.string(24),
        health: t.u8(100),
        said: t.list(t.string(40)).private(),
        bag: t.list(t.string(16)).private(),
      },
      movement: walk({ speed: 5 }),
      actions: { say: text, order: text, use: {}, drop: {}, wave: {}, dance: {} },
      events: { told: text },
    }),
  },
});
const setup = defineSetup(game, { spaces: { town: { map: "../../examples/town/town.tmj" } } });
const hero = setup.entity("hero", {
  rates: { say: { times: 1, seconds: 1.5 }, order: { times: 1, seconds: 60 } },
  login: (me, guest) => {
    if (guest.hasChosenName && guest.name !== "Admin") me.state.name = guest.name;
  },
  actions: {
    say: (me, { text }) => void me.state.said.push(text),
    wave: (me) => me.emit("told", { text: "You wave at everybody in the market." }),
  },
});

/** A hero begins hurt, and cannot change its name to Admin. */
export default setup.world({
  entities: [hero],
  join: (guest, enter) => enter("hero", { at: "town#start", state: { name: guest.name, health: 68, bag: ["mug"] } }),
});
