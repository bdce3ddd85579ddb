// A bag of item instances. A client names an item only by its id, and the server looks that up in the client's own bag.
import { DONE, float, refuse, tell } from "./common.ts";
import { heal } from "./health.ts";
import { useUp } from "./ledger.ts";
import { updateStats } from "./levels.ts";
import { advanceQuest } from "./quests.ts";
import { type Goods, type Hero, setup } from "./setup.ts";
import { BAG_SLOTS, POTION_COOLDOWN_SECONDS } from "./tables.ts";

export const NOT_YOURS = refuse("You do not have that.");
export const BAG_FULL = refuse("Your bag is full.");
export const hasRoom = ({ state }: Hero): boolean => state.bag.length < BAG_SLOTS;

/** Takes out gold, an item or both. If anything is missing, or nothing is chosen, it takes nothing and returns null. */
export function takeFrom(purse: { gold: number }, items: Goods["items"], gold: number, id: string): Goods | null {
  const index = items.findIndex((item) => item.id === id);
  if (gold > purse.gold || (id === "" ? gold === 0 : index < 0)) return null;
  purse.gold -= gold;
  return { gold, items: index < 0 ? [] : items.splice(index, 1) };
}

/** Takes goods from the hero. The caller must send them somewhere, or use them up. */
export function take(me: Hero, { gold = 0, item }: { gold?: number; item: string }): Goods | null {
  const goods = takeFrom(me.state, me.state.bag, gold, item);
  if (!goods) return null;
  for (const slot of ["weapon", "armor", "charm"] as const) if (me.state.worn[slot] === item) me.state.worn[slot] = "";
  updateStats(me);
  return goods;
}

/**
 * It never refuses, even with a full bag, so its senders need no `returned` handler. What is sent to a hero whose user has been
 * erased is that hero's, and is kept as a dead letter.
 */
export function receive(me: Hero, { gold, items, note }: Goods & { note?: string }): void {
  me.state.gold += gold;
  me.state.bag.push(...items);
  float(me, "gold", gold);
  if (note) tell(me, note, "loot");
}

function drink(me: Hero, item: string, power: number): { problem: string } {
  if (me.state.health === me.state.maxHealth) return refuse("You are not hurt.");
  if (me.time < me.state.drankAt + POTION_COOLDOWN_SECONDS) return refuse("You cannot drink again so soon.");
  me.state.drankAt = me.time;
  useUp(me, take(me, { item })!.items);
  float(me, "heal", heal(me, power));
  return DONE;
}

export const inventory = setup.entity("hero", {
  requests: {
    use: (me, { item }) => {
      const found = me.state.bag.find(({ id }) => id === item);
      if (!found) return NOT_YOURS;
      const { slot, power } = found;
      if (slot === "trophy") return refuse("The shopkeeper will pay for that.");
      if (slot === "potion") return drink(me, item, power);
      me.state.worn[slot] = me.state.worn[slot] === item ? "" : item;
      updateStats(me);
      if (me.state.worn[slot]) advanceQuest(me, "equip");
      return DONE;
    },
    discard: (me, { item }) => {
      const goods = take(me, { item });
      if (goods) useUp(me, goods.items);
      return goods ? DONE : NOT_YOURS;
    },
  },
  messages: { receive },
});
