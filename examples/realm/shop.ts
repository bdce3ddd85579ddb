// A shop. Each deal changes only the hero, so it is one atomic handler. Prices come from the server's table alone.
import { DONE, isBeside, refuse } from "./common.ts";
import { BAG_FULL, hasRoom, NOT_YOURS, take } from "./inventory.ts";
import { ITEMS } from "./items.ts";
import { makeGold, makeItem, spendGold, useUp } from "./ledger.ts";
import { setup } from "./setup.ts";

const TOO_FAR = refuse("The shopkeeper is too far away.");

const wares = () =>
  Object.entries(ITEMS).flatMap(([kind, { sold, name, slot, icon, power, price }]) =>
    sold ? [{ kind, name, slot, icon, power, price }] : [],
  );

export const shop = setup.entity("hero", {
  requests: {
    wares: () => ({ wares: wares() }),
    buy: (me, { kind }) => {
      const ware = wares().find((each) => each.kind === kind);
      if (!isBeside(me, "shopkeeper")) return TOO_FAR;
      if (!ware) return refuse("That is not for sale.");
      if (ware.price > me.state.gold) return refuse("You cannot afford that.");
      if (!hasRoom(me)) return BAG_FULL;
      spendGold(me, ware.price);
      makeItem(me, kind);
      return DONE;
    },
    sell: (me, { item }) => {
      if (!isBeside(me, "shopkeeper")) return TOO_FAR;
      const goods = take(me, { item });
      if (!goods) return NOT_YOURS;
      makeGold(me, goods.items[0]!.price);
      useUp(me, goods.items);
      return DONE;
    },
  },
});
