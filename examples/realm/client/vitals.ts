import { xpFor } from "../tables.ts";
import { portrait } from "./art.ts";
import { bar, find, h, live } from "./dom.ts";
import { coins } from "./items.ts";
import type { Realm } from "./realm.ts";

export function showVitals(client: Realm): void {
  const read = () => {
    const { name, job, level, health, maxHealth, xp, gold } = client.me.state;
    return { name, job, level, health, maxHealth, xp, gold };
  };
  const vitals = live("div#vitals.card", read, ({ name, job, level, health, maxHealth, xp, gold }) => [
    portrait(job),
    h(
      "div.grow",
      h("div.row", h("b", name), h("small.grow", `Lv ${level}`), coins(gold)),
      bar("health", health, maxHealth, `${health} / ${maxHealth}`),
      bar("xp", xp - xpFor(level), xpFor(level + 1) - xpFor(level)),
    ),
  ]);
  find("left").append(vitals);
}
