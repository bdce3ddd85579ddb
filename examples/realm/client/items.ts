// How an item looks. Everything comes from the item itself, so a kind that is newer than the page shows as well.
import { icon } from "./art.ts";
import { button, type Child, h, live, refresh } from "./dom.ts";
import type { Item } from "./realm.ts";

type Ware = Omit<Item, "id" | "rarity"> & Partial<Item>;

const EFFECTS = {
  weapon: "+# attack",
  armor: "Absorbs #% of damage",
  charm: "+# health",
  potion: "Restores # health",
  trophy: "The shop pays well for it",
};

export const coins = (gold: number): HTMLElement => h("span.coins", icon("coin"), String(gold));

export function itemRow(item: Ware, ...rest: Child[]): HTMLElement {
  const { name, slot, power, rarity = "common" } = item;
  const effect = EFFECTS[slot].replace("#", String(power));
  const about = h(
    "div.grow",
    h(`b.${rarity}`, name),
    h("small", rarity === "common" ? effect : `${effect} · ${rarity}`),
  );
  return h("div.row.item", h(`span.cell.${rarity}`, icon(item.icon)), about, ...rest);
}

/** A grid of items. Below it is the one that the player has picked, with what `actions` offers to do with it. */
export function itemGrid(
  read: () => readonly Item[],
  actions: (item: Item) => Child[],
  { cells = 8, isWorn = (_item: Item): boolean => false } = {},
): HTMLElement {
  let pickedId = "";
  const picked = (): Item | undefined => read().find(({ id }) => id === pickedId);

  function cell(item: Item): HTMLElement {
    const pick = (): void => {
      pickedId = item.id;
      refresh();
    };
    const style = `cell.${item.rarity}.${item.id === pickedId ? "picked" : ""}`;
    const element = button(
      [icon(item.icon), item.power > 0 && h("i.power", String(item.power)), isWorn(item) && h("i.worn", "✓")],
      pick,
      { style },
    );
    return Object.assign(element, { ariaLabel: item.name, title: item.name });
  }
  const grid = live(
    "div.grid",
    () => ({ items: read(), worn: read().map(isWorn), pickedId }),
    ({ items }) => [...items.map(cell), ...Array.from({ length: cells - items.length }, () => h("span.cell"))],
  );
  const detail = live(
    "div.detail",
    () => ({ item: picked(), worn: read().map(isWorn).join() }),
    ({ item }) => [item ? itemRow(item, ...actions(item)) : h("small", "Pick an item.")],
  );
  return h("div", grid, detail);
}
