import type { Client } from "../../client/index.ts";
import { captionOf } from "../conventions/conventions.ts";
import { element } from "./hud.ts";

/** The captions and values of a `stats` field, which is a record or a map of numbers and strings. */
function rowsOf(stats: unknown): [caption: string, value: string][] {
  if (typeof stats !== "object" || stats === null || Array.isArray(stats)) return [];
  const entries: [string, unknown][] = stats instanceof Map ? [...stats] : Object.entries(stats);
  return entries.flatMap(([name, value]): [string, string][] => {
    const text = typeof value === "number" ? String(Number(value.toFixed(2))) : value;
    return typeof text === "string" && text ? [[stats instanceof Map ? name : captionOf(name), text]] : [];
  });
}

/** Lists the player's `stats` among the gauges. */
export class StatsPanel {
  readonly #client: Client;
  readonly #list = Object.assign(document.createElement("dl"), { id: "stats", className: "panel", hidden: true });
  #shown = "[]";

  constructor(client: Client) {
    this.#client = client;
    element("gauges").append(this.#list);
  }

  update(): void {
    const rows = rowsOf(this.#client.me.state.stats);
    const json = JSON.stringify(rows);
    if (json === this.#shown) return;
    this.#shown = json;
    const cell = (tag: string, textContent: string): Node =>
      Object.assign(document.createElement(tag), { textContent });
    this.#list.hidden = rows.length === 0;
    this.#list.replaceChildren(...rows.flatMap(([caption, value]) => [cell("dt", caption), cell("dd", value)]));
  }
}
