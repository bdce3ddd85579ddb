import { BAG_SLOTS } from "../tables.ts";
import { button, type Child, h, live } from "./dom.ts";
import { coins, itemGrid } from "./items.ts";
import { attempt } from "./notices.ts";
import type { Panel } from "./panel.ts";
import type { Item, Realm } from "./realm.ts";

const wears = (client: Realm, { id }: Item): boolean => Object.values(client.me.state.worn).includes(id);

/** The hero's items, for any panel that does something with them. */
export const bagGrid = (client: Realm, actions: (item: Item) => Child[], cells = 8): HTMLElement =>
  itemGrid(() => client.me.state.bag, actions, { cells, isWorn: (item) => wears(client, item) });

/** A button with a price, which is disabled while the hero cannot afford it. */
export const payButton = (client: Realm, label: string, gold: number, pay: () => unknown): HTMLElement =>
  live(
    "span.pay",
    () => client.me.state.gold < gold,
    (disabled) => [button([label, coins(gold)], pay, { disabled })],
  );

export function bagPanel(client: Realm): Panel {
  const actions = (item: Item): Child[] => {
    const verb = item.slot === "potion" ? "Drink" : wears(client, item) ? "Take off" : "Wear";
    const use = () => attempt(client.me.requests.use({ item: item.id }));
    return [
      item.slot !== "trophy" && button(verb, use, { style: "primary" }),
      button("Destroy", () => attempt(client.me.requests.discard({ item: item.id }))),
    ];
  };
  const stats = () => [client.me.state.attack, client.me.state.defense, client.me.state.gold] as const;
  const render = () => [
    live("div.row", stats, ([attack, defense, gold]) => [
      h("span.grow", `Attack ${attack} · Armor ${defense}%`),
      coins(gold),
    ]),
    bagGrid(client, actions, BAG_SLOTS),
  ];
  return { title: "Bag", icon: "bag", render };
}
