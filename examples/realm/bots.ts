// The players of `marchland simulate` and `marchland bots`. Between them they use every feature. cheat.ts has a dishonest one.
import type { Client } from "marchland/client";
import { type BotContext, defineBot } from "marchland/server";
import { apart } from "./common.ts";
import { game } from "./game.ts";
import type { Point } from "./setup.ts";
import { BLAST, FROST, REACH, SHOT } from "./tables.ts";

export type Player = Client<typeof game>;
type Lot = { key: string; price: number; buyout: number };

/** A request may be refused, or fail in a fault. A bot just carries on. */
export const attempt = (request: Promise<unknown>): void => void request.catch(() => {});

export function toolsFor(client: Player, { random }: BotContext) {
  const { me } = client;
  const pick = <T>(list: readonly T[]): T | undefined => list[Math.floor(random() * list.length)];
  const around = () => [...client.entities.values()].sort((a, b) => apart(a, me) - apart(b, me));
  let lots: readonly Lot[] = [];
  let before: Point = { x: 0, y: 0 };
  return {
    pick,
    around,
    anItem: () => pick(me.state.bag)?.id ?? "",
    aHero: () => pick(around().flatMap((it) => (it.type === "hero" && it.id !== me.id ? [it.id] : []))) ?? null,
    browse: (after = "") => attempt(me.requests.browse({ after }).then((page) => (lots = page.lots))),
    aLot: () => pick(lots),
    npc: (role: string) => around().find((it) => it.type === "npc" && it.state.role === role),
    /** Returns whether the bot has arrived. It steps aside when it is stuck. */
    walkTo(to: Point | undefined, within = REACH): boolean {
      const isStuck = apart(before, me) < 0.05;
      before = { x: me.x, y: me.y };
      if (!to || apart(me, to) < within) me.move({ x: 0, y: 0 });
      else if (isStuck && random() < 0.5) me.move({ x: 9 * (random() - 0.5), y: 9 * (random() - 0.5) });
      else me.move({ x: to.x - me.x, y: to.y - me.y });
      return to !== undefined && apart(me, to) < within;
    },
    acceptAll(): void {
      for (const { kind, from } of me.state.invitations) {
        attempt(me.requests[random() < 0.9 ? "accept" : "decline"]({ kind, from }));
      }
    },
  };
}

/** Stays in town, and deals with the shop, the auction house, its guild and other heroes. */
export const merchant = defineBot(game, (client, context) => {
  const { me } = client;
  const { requests, actions, state } = me;
  const { random } = context;
  const { pick, anItem, aHero, aLot, browse, npc, walkTo, acceptAll } = toolsFor(client, context);
  const someGoods = () => (random() < 0.5 ? { gold: 2, item: "" } : { gold: 0, item: anItem() });
  const anywhere = [
    () => attempt(requests.invite({ kind: "trade", to: aHero() })),
    () => attempt(requests.invite({ kind: pick(["trade", "party", "guild"] as const)!, to: aHero() })),
    () =>
      attempt(state.guild ? requests.deposit(someGoods()) : requests.foundGuild({ name: pick(["Owls", "Foxes"])! })),
    () =>
      attempt(
        requests.withdraw({ gold: 1, item: pick(client.watched.get(state.guild!)?.state.items ?? [])?.id ?? "" }),
      ),
    () => actions.say({ channel: pick(["near", "party", "guild", "world"] as const)!, text: "Fine wares!" }),
    () =>
      random() < 0.3 ? attempt(requests[pick(["leaveParty", "leaveGuild"] as const)!]()) : attempt(requests.ranking()),
  ];
  let errand = pick(["shopkeeper", "auctioneer"])!;

  function doBusiness(): void {
    const lot = aLot();
    if (errand === "shopkeeper")
      attempt(random() < 0.5 ? requests.buy({ kind: "potion" }) : requests.sell({ item: anItem() }));
    else if (lot) attempt(requests.bid({ lot: lot.key, gold: random() < 0.5 ? lot.price : lot.buyout }));
    else if (random() < 0.3) attempt(requests.auction({ item: anItem(), price: 1, buyout: 3 }));
    if (errand === "auctioneer") browse();
    if (random() < 0.2) errand = pick(["shopkeeper", "auctioneer", "auctioneer"])!;
  }

  return () => {
    acceptAll();
    const trade = state.trade && client.watched.get(state.trade)?.state;
    if (trade) attempt(random() < 0.3 ? requests.offer(someGoods()) : requests.confirm({ version: trade.version }));
    if (walkTo(npc(errand)) && random() < 0.5) doBusiness();
    pick(anywhere)!();
  };
});

/** Where an adventurer goes. A client is not told the markers that are out of its sight. */
const ROUTES = {
  meadow: [{ x: 20, y: 63 }],
  forest: [{ x: 78, y: 63 }],
  ruins: [
    { x: 48, y: 36 },
    { x: 52, y: 35 },
    { x: 48, y: 33 },
    { x: 48, y: 17 },
  ],
  dungeon: [{ x: 60, y: 63 }],
};

/** Fights whatever it meets on one of the routes, picks up the loot and wears it. */
export const adventurer = defineBot(game, (client, context) => {
  const { me } = client;
  const { random } = context;
  const { pick, around, anItem, npc, walkTo, acceptAll } = toolsFor(client, context);
  let route = [...pick(Object.values(ROUTES))!];
  client.onEvent("died", () => (route = [...pick(Object.values(ROUTES))!]));

  return () => {
    acceptAll();
    const near = around().filter((it) => apart(it, me) < SHOT.range);
    const foe = near.find(({ type }) => type === "monster" || type === "boss");
    if (foe) me.actions[apart(foe, me) < FROST.range && random() < 0.2 ? "frost" : "shoot"]({ x: foe.x, y: foe.y });
    if (foe && apart(foe, me) < BLAST.radius) me.actions.blast();
    if (random() < 0.3) me.press("dash");
    if (random() < 0.1) attempt(me.requests.use({ item: anItem() }));
    if (near.some((it) => it.type === "lever" && apart(it, me) < REACH)) me.actions.pull();

    const prize = near.find(({ type }) => type === "loot");
    if (prize) walkTo(prize, 1);
    else if (client.space.name === "dungeon") walkTo({ x: 20, y: 11 });
    else if (walkTo(route[0], 2) && route.length > 1) route.shift();
    const keeper = npc("dungeonKeeper");
    if (keeper && route[0] === ROUTES.dungeon[0] && !me.state.queued) attempt(me.requests.joinQueue());
  };
});
