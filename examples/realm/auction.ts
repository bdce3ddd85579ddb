// An auction house. Each lot is a service that holds its item and the best bid, and ends on time with everybody offline.
// The task `lots` in setup.ts lists them.
import { DONE, isBeside, newKey, refuse, tell } from "./common.ts";
import { BAG_FULL, hasRoom, NOT_YOURS, receive, take } from "./inventory.ts";
import { makeGold, useUp } from "./ledger.ts";
import { type Service, setup } from "./setup.ts";
import { AUCTION } from "./tables.ts";

const TOO_FAR = refuse("The auctioneer is too far away.");
/** A late bid leaves others this long to answer it. */
const LAST_CALL_SECONDS = 10;

export const bidding = setup.entity("hero", {
  rates: { browse: { times: 3, seconds: 3 } },
  requests: {
    browse: (me, { after }) => me.forwardToTask("lots", after),
    auction: (me, { item: id, price, buyout }) => {
      if (!isBeside(me, "auctioneer")) return TOO_FAR;
      if (price < 1 || price > buyout) return refuse("The first bid must be from 1 gold up to the buyout.");
      if (me.state.lots === AUCTION.lotsPerHero) return refuse("You have too many lots.");
      const item = take(me, { item: id })?.items[0];
      if (!item) return NOT_YOURS;
      me.state.lots++;
      me.send(me.service("lot", newKey(me)), "list", { item, seller: me.id, sellerName: me.state.name, price, buyout });
      return DONE;
    },
    bid: (me, { lot, gold }) => {
      if (!isBeside(me, "auctioneer")) return TOO_FAR;
      if (!/^[!-~]+$/.test(lot)) return refuse("There is no such lot.");
      if (me.state.bids === AUCTION.bidsPerHero) return refuse("You have too many bids.");
      if (!hasRoom(me)) return BAG_FULL;
      if (!take(me, { gold, item: "" })) return refuse("You cannot afford that.");
      me.state.bids++;
      me.send(me.service("lot", lot), "raise", { by: me.id, gold });
      return DONE;
    },
  },
  messages: {
    bidEnded: (me, goods) => {
      me.state.bids--;
      receive(me, goods);
    },
    lotEnded: (me, { gold, items, price }) => {
      const [unsold] = items;
      me.state.lots--;
      if (!unsold) return receive(me, { gold, items, note: `Your lot has sold for ${gold} gold.` });
      if (price > 2 * unsold.price) return receive(me, { gold, items, note: `Nobody bid on your ${unsold.name}.` });
      // This makes the house worth a visit for a player who is alone.
      useUp(me, items);
      makeGold(me, price);
      tell(me, `A collector has bought your ${unsold.name} for ${price} gold.`, "loot");
    },
  },
});

function end(me: Service<"lot">): void {
  const { seller, bidder, bid, price } = me.state;
  const item = me.state.item!;
  if (bidder) me.send(bidder, "bidEnded", { gold: 0, items: [item], note: `You have won: ${item.name}.` });
  me.send(seller, "lotEnded", { gold: bid, items: bidder ? [] : [item], price });
  me.despawn();
}

export const lot = setup.service("lot", {
  messages: {
    list: (me, terms) => {
      Object.assign(me.state, terms, { endsAt: me.time + AUCTION.seconds });
      me.after(AUCTION.seconds, "end");
    },
    raise: (me, { by, gold }) => {
      const { state } = me;
      const refund = (to: typeof by, gold: number, note: string) => me.send(to, "bidEnded", { gold, items: [], note });
      if (!state.item) {
        refund(by, gold, "That lot is gone.");
        return me.despawn();
      }
      if (by === state.seller) return refund(by, gold, "You cannot bid on your own lot.");
      if (gold < state.price) return refund(by, gold, `The least bid is now ${state.price} gold.`);
      if (state.bidder) refund(state.bidder, state.bid, `You have been outbid on: ${state.item.name}.`);
      Object.assign(state, { bidder: by, bid: gold, price: Math.min(state.buyout, gold + Math.ceil(gold / 10)) });
      if (gold >= state.buyout) return end(me);
      if (state.endsAt > me.time + LAST_CALL_SECONDS) return;
      state.endsAt = me.time + LAST_CALL_SECONDS;
      me.after(LAST_CALL_SECONDS, "end");
    },
  },
  timers: { end },
});
