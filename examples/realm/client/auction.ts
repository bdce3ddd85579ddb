import { bagGrid, payButton } from "./bag.ts";
import { button, form, goldField, h, live, liveText } from "./dom.ts";
import { itemRow } from "./items.ts";
import { attempt, ignoreFailure, toast } from "./notices.ts";
import { type Panel, poll } from "./panel.ts";
import { type AnswerOf, countdown, type Item, type Realm } from "./realm.ts";

export function auctionPanel(client: Realm): Panel {
  let page: AnswerOf<"browse"> = { lots: [], next: "" };
  let after = "";
  const browse = (from = after): void => {
    after = from;
    client.me.requests.browse({ after }).then((answer) => {
      // The player may have turned the page meanwhile.
      if (after === from) page = answer;
    }, ignoreFailure);
  };

  function lotRow({
    key,
    item,
    seller,
    sellerName,
    price,
    buyout,
    bid: best,
    bidder,
    endsAt,
  }: (typeof page.lots)[number]) {
    const { id, requests } = client.me;
    const bid = (label: string, gold: number) =>
      seller !== id && payButton(client, label, gold, () => attempt(requests.bid({ lot: key, gold })));
    const standing = bidder ? `${bidder === id ? "your bid" : "a bid"} of ${best} leads` : "no bids";
    const note = () => `${seller === id ? "Yours" : sellerName} · ${countdown(client, endsAt)} left · ${standing}`;
    return (
      item &&
      h(
        "div.lot",
        itemRow(item, price < buyout && bidder !== id && bid("Bid", price), bid("Buy", buyout)),
        liveText("small", note),
      )
    );
  }

  function offer(item: Item) {
    const least = Math.max(1, item.price);
    const [price, buyout] = [goldField("First bid", String(least)), goldField("Buy now", String(least * 3))];
    const list = async (): Promise<void> => {
      const terms = { item: item.id, price: price.valueAsNumber, buyout: buyout.valueAsNumber };
      if (await attempt(client.me.requests.auction(terms))) toast(`${item.name} is up for auction.`, "info");
    };
    return [form(list, h("label", "First bid", price), h("label", "Buy now", buyout), h("button.primary", "Auction"))];
  }

  function render() {
    after = "";
    const lots = live(
      "div.list",
      () => page,
      ({ lots, next }) => [
        lots.length === 0 && h("small", "Nothing is for sale just now."),
        ...lots.map(lotRow),
        after && button("First page", () => browse("")),
        next && button("Next page", () => browse(next)),
      ],
    );
    return [poll(lots, browse), h("h3", "Sell from your bag"), bagGrid(client, offer)];
  }
  return { title: "Auction house", icon: "gem", render };
}
