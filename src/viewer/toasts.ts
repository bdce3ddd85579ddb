import type { Client, Notice } from "../client/index.ts";

const MOST_SHOWN = 4;
const MOST_LETTERS = 300;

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

/** Shows notices, and every event that has a `text`. */
export function showToasts(list: HTMLElement, client: Client): void {
  client.onNotice((notice) => show(list, textOf(notice, client)));
  const heard = new Set<string>();
  const listen = (): void => {
    for (const [name] of client.me.payloads.events) {
      if (heard.has(name)) continue;
      heard.add(name);
      client.onEvent(name, ({ text }) => typeof text === "string" && text && show(list, text));
    }
  };
  listen();
  // After a long absence the player may be a new character, of another type.
  client.onStatus(listen);
}

/** It lasts as long as its animation. Maps and players write the words, so they are only ever text. */
function show(list: HTMLElement, text: string): void {
  const toast = document.createElement("p");
  toast.className = "panel";
  toast.textContent = text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS - 1)}…` : text;
  toast.addEventListener("animationend", () => toast.remove());
  list.append(toast);
  if (list.childElementCount > MOST_SHOWN) list.firstElementChild!.remove();
}
