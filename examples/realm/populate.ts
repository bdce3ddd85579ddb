// What stands in each space from the start. Monsters come from the spawners in setup.ts.
import type { Populating } from "marchland/server";
import { placeGate } from "./gate.ts";
import type { setup } from "./setup.ts";

type Space = Populating<typeof setup>;

const TOWNSFOLK = [
  { role: "shopkeeper", name: "Marta" },
  { role: "auctioneer", name: "Osric" },
  { role: "dungeonKeeper", name: "Old Wen" },
] as const;

export const populate = {
  realm: (realm: Space): void => {
    for (const state of TOWNSFOLK) realm.spawn("npc", { at: `realm#${state.role}`, state });
    placeGate(realm);
  },
  dungeon: (dungeon: Space) => dungeon.spawn("boss", { at: "dungeon#warden", state: { kind: "warden" } }),
};
