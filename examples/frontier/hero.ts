import { forge, shoot } from "./archery.ts";
import { FULL_HEALTH } from "./game.ts";
import { drop } from "./loot.ts";
import { type Self, setup, tell } from "./setup.ts";
import { buy, forget, inWords, offer, offerMade, order, sell, withdraw } from "./trade.ts";

const REACH_METRES = 3;

function heal({ state }: Self<"hero">, amount: number): void {
  state.health = Math.min(FULL_HEALTH, state.health + amount);
}

function fall(me: Self<"hero">): void {
  const lost = Math.floor(me.state.bag.gold / 2);
  me.state.bag.gold -= lost;
  // A den is deleted soon after its last hero has left, with all that lies in it.
  const inDen = me.space.name === "den";
  drop(me, "gold", lost, inDen ? "frontier#gate" : undefined);
  me.state.health = FULL_HEALTH;
  me.travel("frontier#square");
  const where = inDen ? "outside the gate of the den" : "where you fell";
  tell(me, lost > 0 ? `You wake in town. ${lost} of your gold lies ${where}, for ten minutes.` : "You wake in town.");
}

/** Only a line that has changed is sent and stored. */
function updateStats({ state }: Self<"hero">): void {
  const { bow, party, offered, selling } = state;
  state.stats = {
    bow: `level ${bow + 1}`,
    party: party || "none",
    offer: offered.seller ? `${inWords(offered)}, from ${offered.name}` : "",
    selling: selling.to ? `${inWords(selling)}, to ${selling.name}` : "",
  };
}

export const hero = setup.entity("hero", {
  login: (me, guest) => {
    if (guest.hasChosenName) me.state.name = guest.name;
  },
  spacing: 1.5,
  start: (me) => me.after(1, "rest"),
  tick: updateStats,
  refused: (me, { reason }) => tell(me, reason === "full" ? "The den is full." : "The way is shut."),
  rates: { shoot: { times: 2, seconds: 0.7 }, sell: { times: 3, seconds: 6 }, say: { times: 3, seconds: 6 } },
  actions: {
    shoot: (me, { heading }) => (me.environment.safe ? tell(me, "No shooting in town.") : shoot(me, heading)),
    forge: (me) => tell(me, forge(me)),
    sell,
    buy: (me) => tell(me, buy(me)),
    take: (me) => {
      const within = me.near("loot", REACH_METRES);
      for (const { id } of within) me.send(id, "claim", { by: me.id });
      if (within.length === 0) tell(me, "There is nothing within reach.");
    },
    drink: (me) => {
      if (me.state.bag.potion === 0) return tell(me, "You have no potion.");
      if (me.state.health === FULL_HEALTH) return tell(me, "You are not hurt.");
      me.state.bag.potion--;
      heal(me, 50);
    },
    party: (me, { name }) => {
      const party = name.trim().toLowerCase();
      me.state.party = party;
      tell(me, party ? `All in the party "${party}" share a den.` : "You have a den to yourself.");
    },
    say: (me, { text }) => me.emitTo({ radius: 40 }, "told", { text: `${me.state.name}: ${text}` }),
  },
  requests: { offer },
  answers: {
    offer: (me, { to, value, context }) => {
      if (value?.problem === "") offerMade(me, to, context);
      else tell(me, value?.problem ?? `${context.name} did not get your offer.`);
    },
  },
  messages: {
    order,
    receive: (me, { item, count }) => {
      me.state.bag[item] += count;
      if (count > 0) tell(me, `+${count} ${item}`);
    },
    slew: (me, { gold }) => {
      me.state.bounty += gold;
    },
    bite: (me, { damage }) => {
      if (me.environment.safe) return;
      if (damage < me.state.health) me.state.health -= damage;
      else fall(me);
    },
  },
  timers: {
    withdraw,
    forget,
    rest: (me) => {
      if (me.environment.safe) heal(me, 10);
      me.after(1, "rest");
    },
  },
});
