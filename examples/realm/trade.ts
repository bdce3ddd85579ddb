// A two-sided trade. What a hero offers leaves its bag at once, and a service holds it in escrow. One handler of that service
// then sends everything on, or everything back. So it does not matter who disconnects or what crashes, or when.
import { DONE, newKey, refuse, tell } from "./common.ts";
import { BAG_FULL, NOT_YOURS, take } from "./inventory.ts";
import { type Hero, type Invitation, type Service, setup } from "./setup.ts";
import { BAG_SLOTS, TRADE_SLOTS } from "./tables.ts";

const NO_TRADE = refuse("You are not trading.");
export const TRADE_SECONDS = 180;

export function beginTrade(me: Hero, { from, name }: Invitation) {
  if (me.state.trade) return refuse("You are trading already.");
  const heroes = [
    { id: from, name },
    { id: me.id, name: me.state.name },
  ];
  me.send(me.service("trade", newKey(me)), "begin", { heroes });
  return DONE;
}

function leave(me: Hero): void {
  me.unwatch(me.state.trade);
  me.state.trade = null;
}

function cancel(me: Hero) {
  if (!me.state.trade) return NO_TRADE;
  me.send(me.state.trade, "cancel", { by: me.id });
  leave(me);
  return DONE;
}

export const trading = setup.entity("hero", {
  logout: (me) => void cancel(me),
  rates: { offer: { times: 10, seconds: 5 } },
  requests: {
    offer: (me, choice) => {
      if (!me.state.trade) return NO_TRADE;
      const goods = take(me, choice);
      if (goods) me.send(me.state.trade, "put", { by: me.id, ...goods });
      return goods ? DONE : NOT_YOURS;
    },
    confirm: (me, { version }) => {
      if (me.state.bag.length > BAG_SLOTS) return BAG_FULL;
      return me.state.trade ? me.forward(me.state.trade, "confirm", { by: me.id, version }) : NO_TRADE;
    },
    cancelTrade: cancel,
  },
  messages: {
    tradeBegan: (me, { trade }) => {
      if (me.state.trade) return me.send(trade, "cancel", { by: me.id });
      me.state.trade = trade;
      me.watch(trade);
    },
    tradeEnded: (me, { trade, note }) => {
      if (trade === me.state.trade) leave(me);
      tell(me, note);
    },
  },
});

function end(me: Service<"trade">, how: "swap" | "refund", note: string): void {
  const { sides } = me.state;
  sides.forEach(({ id }, index) => {
    const { gold, items } = sides[how === "swap" ? 1 - index : index]!;
    me.send(id, "receive", { gold, items, note: "" });
    me.send(id, "tradeEnded", { trade: me.id, note });
  });
  me.despawn();
}

// A message that comes after the end finds a new service with no sides.
export const trade = setup.service("trade", {
  messages: {
    begin: (me, { heroes }) => {
      me.state.sides = heroes.map((hero) => ({ ...hero, gold: 0, items: [], confirmed: false }));
      for (const { id } of heroes) me.send(id, "tradeBegan", { trade: me.id });
      me.after(TRADE_SECONDS, "expire");
    },
    put: (me, { by, gold, items }) => {
      const side = me.state.sides.find(({ id }) => id === by);
      if (!side || side.items.length + items.length > TRADE_SLOTS) {
        me.send(by, "receive", { gold, items, note: side ? "The trade has no room for more." : "" });
        if (me.state.sides.length === 0) me.despawn();
        return;
      }
      side.gold += gold;
      side.items.push(...items);
      me.state.version++;
      for (const each of me.state.sides) each.confirmed = false;
    },
    cancel: (me) => end(me, "refund", "The trade is off."),
  },
  requests: {
    confirm: (me, { by, version }) => {
      const side = me.state.sides.find(({ id }) => id === by);
      if (!side) return NO_TRADE;
      // A hero agrees to what it has seen, and not to what the trade has become meanwhile.
      if (version !== me.state.version) return refuse("The offer has changed. Look again.");
      side.confirmed = true;
      if (me.state.sides.every(({ confirmed }) => confirmed)) end(me, "swap", "The trade is done.");
      return DONE;
    },
  },
  timers: { expire: (me) => end(me, "refund", "The trade took too long.") },
});
