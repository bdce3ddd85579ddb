import type { Id } from "marchland";
import type { Self } from "./setup.ts";

// The seller makes an offer. The buyer sends the price with its order, and gets back either the goods or a refund.
// Everything that leaves a bag travels in a durable message, so no crash can lose or duplicate it. `sell` and `buy`
// return the message to show to the player.

type Hero = Self<"hero">;
type Who = Id<"hero"> | null;
type Terms = { item: "pelt" | "potion"; count: number; price: number };

const TRADE_METRES = 12;
const OFFER_SECONDS = 20;

const inWords = ({ item, count, price }: Terms): string => `${count} × ${item} for ${price} gold`;
const isNear = (me: Hero, who: Who): boolean => me.near("hero", TRADE_METRES).some(({ id }) => id === who);

export function sell(me: Hero, { to, ...terms }: Terms & { to: Who }): string {
  if (!isNear(me, to)) return `Choose a buyer within ${TRADE_METRES} m.`;
  if (terms.count === 0) return "Offer at least one.";
  if (me.state.bag[terms.item] < terms.count) return "You do not have that many.";
  me.state.selling = { to, ...terms };
  me.after(OFFER_SECONDS, "withdraw");
  me.send(to, "offer", { name: me.state.name, seller: me.id, ...terms });
  return `You offer ${inWords(terms)}.`;
}

export function offer(me: Hero, { name, ...offered }: Terms & { name: string; seller: Who }): void {
  // An offer cannot be replaced until it expires, or a seller could raise the price just as the buyer accepts.
  if (me.state.offered.seller) {
    me.emitTo(offered.seller, "told", { text: `${me.state.name} is weighing an earlier offer.` });
    return;
  }
  me.state.offered = offered;
  me.after(OFFER_SECONDS, "forget");
  me.emit("told", { text: `${name} offers ${inWords(offered)}. Buy within ${OFFER_SECONDS} s.` });
}

export function buy(me: Hero): string {
  const { seller, ...terms } = me.state.offered;
  if (!isNear(me, seller)) return "Nobody near has made you an offer.";
  if (me.state.bag.gold < terms.price) return "You cannot afford it.";
  me.state.bag.gold -= terms.price;
  me.send(seller, "order", { buyer: me.id, ...terms });
  forget(me);
  return `You pay ${terms.price} gold.`;
}

export function order(me: Hero, { buyer, ...terms }: Terms & { buyer: Who }): void {
  const { bag, selling } = me.state;
  const { item, count, price } = terms;
  const agreed = selling.to === buyer && selling.item === item && selling.count === count && selling.price === price;
  if (!agreed || bag[item] < count) {
    me.emitTo(buyer, "told", { text: "That offer no longer stands." });
    me.send(buyer, "receive", { item: "gold", count: price });
    return;
  }
  bag[item] -= count;
  bag.gold += price;
  me.send(buyer, "receive", { item, count });
  me.emit("told", { text: `You sell ${inWords(terms)}.` });
  withdraw(me);
}

export function withdraw(me: Hero): void {
  me.state.selling.to = null;
}

export function forget(me: Hero): void {
  me.state.offered.seller = null;
}
