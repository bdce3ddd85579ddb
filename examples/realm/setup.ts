import type { Id } from "marchland";
import { defineSetup, type Me, type ServiceMe } from "marchland/server";
import { game } from "./game.ts";
import { AUCTION } from "./tables.ts";

export const setup = defineSetup(game, {
  tasks: {
    ranking: async (_: null, _context, admin) => {
      const best = await admin.list("score", { by: "xp", descending: true, limit: 10 });
      return { rows: best.map(({ state }) => state) };
    },
    lots: async (after: string, _context, admin) => {
      const page = await admin.list("lot", { by: "endsAt", limit: AUCTION.pageSize, after: after || undefined });
      return {
        lots: page.map(({ key, state }) => ({ key, ...state })),
        next: page[AUCTION.pageSize - 1]?.cursor ?? "",
      };
    },
    erasedAmong: async (heroes: Id<"hero">[], _context, admin) => {
      const found = await Promise.all(heroes.map((id) => admin.read(id)));
      return heroes.filter((_, index) => !found[index]);
    },
  },
  spaces: {
    realm: {
      map: "maps/realm.tmj",
      unit: 32,
      viewRadius: 28,
      queryRadius: 16,
      spawners: [
        { zone: "meadow", type: "monster", count: 9, respawn: 12 },
        { zone: "forest", type: "monster", count: 11, respawn: 18 },
        { zone: "ruins", type: "monster", count: 9, respawn: 30 },
      ],
    },
    dungeon: {
      map: "maps/dungeon.tmj",
      unit: 32,
      viewRadius: 28,
      queryRadius: 16,
      instance: true,
      closeAfterSeconds: 60,
      spawners: [{ zone: "halls", type: "monster", count: 9, respawn: 3600 }],
    },
  },
});

export type Self<Type extends keyof typeof game.entities> = Me<typeof setup, Type>;
export type Service<Type extends keyof typeof game.services> = ServiceMe<typeof setup, Type>;
export type Hero = Self<"hero">;
export type Item = Hero["state"]["bag"][number];
export type Goods = { gold: number; items: Item[] };
export type Point = { x: number; y: number };
export type Invitation = Hero["state"]["invitations"][number];
