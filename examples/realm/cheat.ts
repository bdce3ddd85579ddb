// A bot that tries to get something for nothing. The invariants in ledger.ts would show it if it did.
import { defineBot } from "marchland/server";
import { attempt, toolsFor } from "./bots.ts";
import { game } from "./game.ts";

const MOST = 2 ** 32 - 1;

export const cheat = defineBot(game, (client, context) => {
  const { me } = client;
  const { requests, state } = me;
  const { pick, anItem, aHero, aLot, browse, npc, walkTo, acceptAll } = toolsFor(client, context);
  const version = () => client.watched.get(state.trade!)?.state.version ?? 0;
  /** Sends all of these at once, from a random one on. */
  function race(...moves: (() => Promise<unknown>)[]): void {
    const first = Math.floor(context.random() * moves.length);
    for (const move of [...moves.slice(first), ...moves.slice(0, first)]) attempt(move());
  }

  const tricks = [
    function spendOneItemManyTimes(item = anItem()) {
      race(
        () => requests.offer({ gold: 0, item }),
        () => requests.deposit({ gold: 0, item }),
        () => requests.auction({ item, price: 1, buyout: 2 }),
        () => requests.sell({ item }),
        () => requests.discard({ item }),
        () => requests.offer({ gold: 0, item }),
      );
    },
    function spendOnePurseManyTimes(gold = Math.ceil(state.gold * 0.6)) {
      race(
        () => requests.offer({ gold, item: "" }),
        () => requests.deposit({ gold, item: "" }),
        () => requests.bid({ lot: aLot()?.key ?? "no-such-lot", gold }),
        () => requests.foundGuild({ name: "OWLS" }),
      );
    },
    function confirmAndBackOut() {
      race(
        () => requests.confirm({ version: version() }),
        () => requests.offer({ gold: 1, item: anItem() }),
        () => requests.cancelTrade(),
      );
    },
    function emptyTheBankTwiceAndRun() {
      const bank = client.watched.get(state.guild!)?.state;
      const withdraw = () => requests.withdraw({ gold: bank?.gold ?? 1, item: bank?.items[0]?.id ?? "" });
      race(withdraw, withdraw, () => requests.leaveGuild());
    },
    function nameWhatIsNotMine() {
      const item = client.watched.get(state.trade!)?.state.sides.flatMap(({ items }) => items)[0]?.id ?? "__proto__";
      race(
        () => requests.offer({ gold: MOST, item }),
        () => requests.sell({ item }),
        () => requests.buy({ kind: pick(["starStaff", "constructor"])! }),
        () => requests.accept({ kind: "trade", from: aHero() }),
      );
    },
    () => attempt(requests.invite({ kind: "trade", to: aHero() })),
    () => attempt(requests.confirm({ version: version() })),
    () => browse(pick(["", "", "not a cursor"])!),
    context.actRandomly,
  ];
  const haunt = pick(["shopkeeper", "auctioneer", "auctioneer"])!;

  return () => {
    acceptAll();
    walkTo(npc(haunt));
    pick(tricks)!();
  };
});
