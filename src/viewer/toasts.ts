import type { Client, Notice } from "../client/index.ts";

const MOST_SHOWN = 4;
const MOST_LETTERS = 160;

function textOf({ player, zone, properties }: Notice, { me, entities }: Client): string {
  const left = properties.regionAction === "onLeave";
  const name = entities.get(player)?.state.name;
  if (player !== me.id) {
    return `${typeof name === "string" && name ? name : "Someone"} ${left ? "left" : "entered"} ${zone || "a zone"}`;
  }
  const { message } = properties;
  if (!left && typeof message === "string" && message) return message;
  return `You ${left ? "left" : "entered"} ${zone || "a zone"}`;
}

/** Shows a notice for as long as its animation lasts. Maps and players write the words, so they are only ever text. */
export function showNotice(list: HTMLElement, notice: Notice, client: Client): void {
  const text = textOf(notice, client);
  const toast = document.createElement("p");
  toast.className = "panel";
  toast.textContent = text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS - 1)}…` : text;
  toast.addEventListener("animationend", () => toast.remove());
  list.append(toast);
  if (list.childElementCount > MOST_SHOWN) list.firstElementChild!.remove();
}
