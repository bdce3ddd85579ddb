import assert from "node:assert/strict";
import type { Invariant, SavedEntity, SavedWorld } from "../../game/invariants.ts";
import { type game, STARTING_GOLD } from "./game.ts";
import { everyTicketHasABuyer } from "./tickets.ts";
import { BOOTH_CAPACITY, VAULT_CAPACITY } from "./zones.ts";

type Market = typeof game;

function online(saved: SavedWorld<Market>): SavedEntity<Market, "hero">[] {
  return saved.entities("hero").filter(({ offline }) => !offline);
}

export const invariants: Readonly<Record<string, Invariant<Market>>> = {
  "gold is conserved": (saved) => {
    let gain = -STARTING_GOLD * saved.entities("hero").length;
    for (const type of ["hero", "mule", "loot", "bond"] as const) {
      for (const { state } of saved.entities(type)) gain += state.gold;
    }
    for (const { state } of saved.services("guild")) gain += state.gold;
    for (const { payload } of [...saved.messages("grant"), ...saved.messages("deposit")]) gain += payload.gold;
    assert(gain === 0, `the total of gold has changed by ${gain}`);
  },

  "every ticket has a buyer": everyTicketHasABuyer,

  "no nugget is mined twice": (saved) => {
    const names = saved.messages("nugget").map(({ payload }) => payload.name);
    for (const { state } of saved.entities("hero")) names.push(...state.nuggets);
    return new Set(names).size === names.length;
  },

  "the booth keeps to its capacity": (saved) =>
    online(saved).filter(({ state }) => state.inside.includes("booth")).length <= BOOTH_CAPACITY,

  "each key has one vault, which keeps to its capacity": (saved) => {
    const spaces = online(saved).map(({ space }) => space);
    return ["0", "1", "2"].every((key) => {
      const inside = spaces.filter((space) => space.startsWith(`vault#${key}#`));
      return inside.length <= VAULT_CAPACITY && inside.every((space) => space === inside[0]);
    });
  },
};
