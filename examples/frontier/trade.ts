import type { Id } from "marchland";
import { type Self, tell } from "./setup.ts";

// The buyer keeps the only copy of an offer that counts, so the two heroes cannot disagree about the terms. It sends the
// price with its order, and gets back either the goods or a refund. Everything that leaves a bag travels in a durable
// message, so no crash can lose or duplicate it.

type Hero = Self<"hero">;
type Who = Id<"hero"> | null;
type Terms = { item: "pelt" | "potion"; count: number; price: number };
/** The name is that of the other hero. */
type Offer = Terms & { name: string };

const TRADE_METRES = 12;
const OFFER_SECONDS = 20;

export const inWords = ({ item, count, price }: Terms): string => `${count} × ${item} for ${price} gold`;
const nearby = (me: Hero, who: Who) => me.near("hero", TRADE_METRES).find(({ id }) => id === who);

export function sell(me: Hero, { to, ...terms }: Terms & { to: Who }): void {
  const buyer = nearby(me, to);
  if (!buyer) tell(me, `Choose a buyer within ${TRADE_METRES} m.`);
  else if (terms.count === 0) tell(me, "Offer at least one.");
  else if (me.state.bag[terms.item] < terms.count) tell(me, "You do not have that many.");
  else me.ask(to, "offer", { seller: me.id, name: me.state.name, ...terms }, { name: buyer.state.name, ...terms });
}

/** The buyer takes note of an offer, or answers why it does not. */
export function offer(me: Hero, next: Offer & { seller: Who }): { problem: string } {
  const { name, offered } = me.state;
  if (offered.seller && offered.seller !== next.seller) return { problem: `${name} is weighing another offer.` };
  // An offer can only get better until it expires, or a seller could raise the price just as the buyer accepts.
  if (offered.seller && (next.item !== offered.item || next.count < offered.count || next.price > offered.price)) {
    return { problem: `Your offer of ${inWords(offered)} still stands. You can only better it.` };
  }
  me.state.offered = next;
  me.after(OFFER_SECONDS, "forget");
  tell(me, `${next.name} offers ${inWords(next)}. Buy within ${OFFER_SECONDS} s.`);
  return { problem: "" };
}

/** The seller learns that the buyer has its offer. */
export function offerMade(me: Hero, to: Who, made: Offer): void {
  me.state.selling = { to, ...made };
  me.after(OFFER_SECONDS, "withdraw");
  tell(me, `You offer ${inWords(made)}.`);
}

/** Returns the message to show to the player. */
export function buy(me: Hero): string {
  const { seller, name, ...terms } = me.state.offered;
  if (!seller) return "Nobody has made you an offer.";
  if (!nearby(me, seller)) return `${name} is not within ${TRADE_METRES} m.`;
  if (me.state.bag.gold < terms.price) return "You cannot afford it.";
  me.state.bag.gold -= terms.price;
  me.send(seller, "order", { buyer: me.id, ...terms });
  forget(me);
  return `You pay ${terms.price} gold.`;
}

export function order(me: Hero, { buyer, ...terms }: Terms & { buyer: Who }): void {
  const { bag, selling } = me.state;
  const { item, count, price } = terms;
  if (selling.to === buyer) withdraw(me);
  if (bag[item] < count) {
    me.emitTo(buyer, "told", { text: `${me.state.name} no longer has the goods.` });
    me.send(buyer, "receive", { item: "gold", count: price });
    return;
  }
  bag[item] -= count;
  bag.gold += price;
  me.send(buyer, "receive", { item, count });
  tell(me, `You sell ${inWords(terms)}.`);
}

export function withdraw(me: Hero): void {
  me.state.selling.to = null;
}

export function forget(me: Hero): void {
  me.state.offered.seller = null;
}
