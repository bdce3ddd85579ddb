// The window of a trade, which is open for as long as the hero has one.
import { bagGrid } from "./bag.ts";
import { button, form, goldField, h, live } from "./dom.ts";
import { coins, itemRow } from "./items.ts";
import { attempt } from "./notices.ts";
import { frame, pinFrame } from "./panel.ts";
import type { Item, Realm } from "./realm.ts";

export function showTrade(client: Realm): void {
  client.eachWatched("trade", ({ state }) => {
    const { requests, id } = client.me;
    const table = live(
      "div",
      () => state,
      // The button confirms the version that is on the screen, so a last-moment change cannot slip through.
      ({ sides, version }) => [
        h(
          "div.sides",
          ...sides
            .toSorted((a, b) => Number(b.id === id) - Number(a.id === id))
            .map((side) =>
              h(
                `div.side.${side.confirmed ? "confirmed" : ""}`,
                h("div.row", h("b.grow", side.id === id ? "You" : side.name), coins(side.gold)),
                ...side.items.map((item) => itemRow(item)),
                h("small", side.confirmed ? "✓ Agreed" : "Has not agreed"),
              ),
            ),
        ),
        button("Agree to this trade", () => attempt(requests.confirm({ version })), {
          style: "primary.wide",
          disabled: sides.some((side) => side.id === id && side.confirmed),
        }),
      ],
    );
    const gold = goldField("Gold");
    const offer = (item: Item) => [button("Offer", () => attempt(requests.offer({ gold: 0, item: item.id })))];
    const element = frame("Trade", "coin", () => attempt(requests.cancelTrade()), [
      table,
      h("h3", "Add to your side"),
      bagGrid(client, offer),
      form(() => attempt(requests.offer({ gold: gold.valueAsNumber, item: "" })), gold, h("button", "Offer gold")),
    ]);
    return pinFrame(element);
  });
}
