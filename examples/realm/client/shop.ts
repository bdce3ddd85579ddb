import { bagGrid, payButton } from "./bag.ts";
import { button, h } from "./dom.ts";
import { coins, itemRow } from "./items.ts";
import { attempt, toast } from "./notices.ts";
import type { Panel } from "./panel.ts";
import type { Item, Realm } from "./realm.ts";

export function shopPanel(client: Realm): Panel {
  function render() {
    const { requests } = client.me;
    const shelf = h("div.list");
    // The wares come from the server, since a reload can add to them.
    requests.wares().then(
      ({ wares }) => {
        for (const ware of wares) {
          const buy = async () =>
            (await attempt(requests.buy({ kind: ware.kind }))) && toast(`Bought: ${ware.name}.`, "loot");
          shelf.append(itemRow(ware, payButton(client, "Buy", ware.price, buy)));
        }
      },
      () => shelf.append(h("small", "The shopkeeper did not answer. Open the shop again.")),
    );
    const sell = (item: Item) => [button(["Sell", coins(item.price)], () => attempt(requests.sell({ item: item.id })))];
    return [shelf, h("h3", "Sell from your bag"), bagGrid(client, sell)];
  }
  return { title: "Shop", icon: "coin", render };
}
