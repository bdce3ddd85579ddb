// The guild's bank. The guild runs one handler at a time, so of two members who reach for one item, one gets it.
import { DONE, refuse } from "./common.ts";
import { memberOf, NO_GUILD } from "./guild.ts";
import { BAG_FULL, hasRoom, NOT_YOURS, take, takeFrom } from "./inventory.ts";
import { setup } from "./setup.ts";
import { BANK_SLOTS } from "./tables.ts";

const NOT_IN_TOWN = refuse("The bank is in town.");

export const banking = setup.entity("hero", {
  rates: { deposit: { times: 10, seconds: 5 }, withdraw: { times: 10, seconds: 5 } },
  requests: {
    deposit: (me, choice) => {
      if (!me.state.guild) return NO_GUILD;
      if (!me.environment.safe) return NOT_IN_TOWN;
      const goods = take(me, choice);
      if (goods) me.send(me.state.guild, "store", { by: me.id, ...goods });
      return goods ? DONE : NOT_YOURS;
    },
    withdraw: (me, choice) => {
      if (!me.state.guild) return NO_GUILD;
      if (!me.environment.safe) return NOT_IN_TOWN;
      if (choice.item && !hasRoom(me)) return BAG_FULL;
      return me.forward(me.state.guild, "withdraw", { by: me.id, ...choice });
    },
  },
});

export const bank = setup.service("guild", {
  messages: {
    store: (me, { by, gold, items }) => {
      if (memberOf(me, by) && me.state.items.length + items.length <= BANK_SLOTS) {
        me.state.gold += gold;
        me.state.items.push(...items);
        return;
      }
      me.send(by, "receive", { gold, items, note: "The bank cannot take that." });
      // The guild has broken up while the deposit was on its way.
      if (me.state.members.length === 0) me.despawn();
    },
  },
  requests: {
    withdraw: (me, { by, gold, item }) => {
      if (!memberOf(me, by)) return NO_GUILD;
      const goods = takeFrom(me.state, me.state.items, gold, item);
      if (goods) me.send(by, "receive", { ...goods, note: "" });
      return goods ? DONE : refuse("The bank does not have that.");
    },
  },
});
