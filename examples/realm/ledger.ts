// Gold and items are conserved. They enter and leave the world only through the four functions below, which keep count.
// Everywhere else they only move: out of one state and into a durable message, in the same handler.
import assert from "node:assert/strict";
import type { Invariant, SavedWorld } from "marchland/server";
import { newKey } from "./common.ts";
import type { game } from "./game.ts";
import { ITEMS, RARITIES } from "./items.ts";
import type { Hero, Item } from "./setup.ts";

export function makeGold({ state }: Hero, gold: number): void {
  state.gold += gold;
  state.ledger.goldMade += gold;
}

export function spendGold({ state }: Hero, gold: number): void {
  state.gold -= gold;
  state.ledger.goldSpent += gold;
}

export function makeItem(me: Hero, kind: string, rarity: Item["rarity"] = "common"): Item {
  const { name, slot, icon, power, price } = ITEMS[kind]!;
  const quality = 1 + 0.2 * RARITIES.indexOf(rarity);
  const worth = { power: Math.round(power * quality), price: Math.floor((price * quality ** 2) / 3) };
  const item = { id: newKey(me), kind, name, slot, icon, rarity, ...worth };
  me.state.bag.push(item);
  me.state.ledger.itemsMade++;
  return item;
}

/** Counts items that have been taken out of the bag, and go nowhere. */
export function useUp({ state }: Hero, items: Item[]): void {
  state.ledger.itemsUsed += items.length;
}

type Saved = SavedWorld<typeof game>;
type Holding = { gold: number; items: readonly Item[] };

/** Every place where gold or an item can be. */
function holdings(saved: Saved): Holding[] {
  const carriers = ["receive", "put", "store", "lotEnded", "bidEnded"] as const;
  return [
    ...saved.entities("hero").map(({ state }) => ({ gold: state.gold, items: state.bag })),
    ...saved.services("trade").flatMap(({ state }) => state.sides),
    ...saved.services("guild").map(({ state }) => state),
    ...saved.services("lot").map(({ state }) => ({ gold: state.bid, items: state.item ? [state.item] : [] })),
    ...carriers.flatMap((name) => saved.messages(name).map(({ payload }) => payload)),
    ...saved.messages("list").map(({ payload }) => ({ gold: 0, items: [payload.item] })),
    ...saved.messages("raise").map(({ payload }) => ({ gold: payload.gold, items: [] })),
  ];
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
const ledgers = (saved: Saved) => saved.entities("hero").map(({ state }) => state.ledger);

export const invariants: Record<string, Invariant<typeof game>> = {
  "gold is conserved": (saved) => {
    const expected = sum(ledgers(saved).map(({ goldMade, goldSpent }) => goldMade - goldSpent));
    assert.equal(sum(holdings(saved).map(({ gold }) => gold)), expected);
  },
  "items are conserved": (saved) => {
    const ids = holdings(saved).flatMap(({ items }) => items.map(({ id }) => id));
    assert.equal(new Set(ids).size, ids.length, "an item is in two places");
    assert.equal(ids.length, sum(ledgers(saved).map(({ itemsMade, itemsUsed }) => itemsMade - itemsUsed)));
  },
};
