import type { Client, Notice } from "../../client/index.ts";
import { nameOf } from "../conventions/conventions.ts";

const MAX_SHOWN = 4;
const MAX_LETTERS = 300;

function textOf({ player, zone, properties }: Notice, client: Client): string {
  const left = properties.regionAction === "onLeave";
  const entity = client.entities.get(player);
  if (player !== client.me.id) {
    return `${(entity && nameOf(client, entity)) || "Someone"} ${left ? "left" : "entered"} ${zone || "a zone"}`;
  }
  const message = left ? properties.leaveMessage : (properties.enterMessage ?? properties.message);
  if (typeof message === "string" && message) return message;
  return `You ${left ? "left" : "entered"} ${zone || "a zone"}`;
}

/** Shows notices, and every event that has a `text`. */
export function showToasts(client: Client): void {
  client.onNotice((notice) => toast(textOf(notice, client)));
  const heard = new Set<string>();
  const listen = (): void => {
    for (const [name] of client.me.payloads.events) {
      if (heard.has(name)) continue;
      heard.add(name);
      client.onEvent(name, ({ text }) => typeof text === "string" && text && toast(text));
    }
  };
  listen();
  // After a long absence the player may be a new character, of another type.
  client.onStatus(listen);
  client.onWorld(listen);
}

/**
 * Shows a toast until its CSS animation ends. The words come from maps and players, so they are never parsed as HTML.
 */
export function toast(text: string, link?: { readonly text: string; readonly url: string }): void {
  const cut = (words: string): string => (words.length > MAX_LETTERS ? `${words.slice(0, MAX_LETTERS - 1)}…` : words);
  const list = document.getElementById("toasts")!;
  const panel = Object.assign(document.createElement("p"), { className: "panel", textContent: cut(text) });
  if (link) panel.append(Object.assign(document.createElement("a"), { href: link.url, textContent: cut(link.text) }));
  panel.addEventListener("animationend", () => panel.remove());
  list.append(panel);
  if (list.childElementCount > MAX_SHOWN) list.firstElementChild!.remove();
}
