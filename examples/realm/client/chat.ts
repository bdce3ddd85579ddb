import { field, form, h } from "./dom.ts";
import { pin } from "./labels.ts";
import { toast } from "./notices.ts";
import type { EventOf, Realm } from "./realm.ts";
import type { Stage } from "./stage.ts";

type Channel = EventOf<"said">["channel"];
const CHANNELS: Channel[] = ["near", "party", "guild", "world"];

export function chatField(client: Realm, label: string, channel: () => Channel): HTMLElement {
  const input = field(label, { maxLength: 200, required: false, enterKeyHint: "send" });
  const say = (): void => {
    if (input.value.trim()) client.me.actions.say({ channel: channel(), text: input.value.toWellFormed() });
    input.value = "";
  };
  return form(say, input);
}

export function showChat(client: Realm): void {
  const log = Object.assign(h("div.log"), { role: "log" });
  const options = CHANNELS.map((name) => h("option", name));
  const channels = Object.assign(h("select", ...options) as HTMLSelectElement, { ariaLabel: "Channel" });
  const entry = chatField(client, "Chat", () => channels.value as Channel);
  const focus = (): void => entry.querySelector("input")!.focus();
  entry.prepend(channels);
  channels.onchange = focus;
  document.body.append(h("div#chat", log, entry));
  addEventListener("keydown", ({ key, target }) => key === "Enter" && target === document.body && setTimeout(focus));

  client.onEvent("said", ({ channel, name, text }) => {
    log.append(h(`p.${channel}`, h("b", channel === "near" ? `${name}: ` : `[${channel}] ${name}: `), text));
    if (log.children.length > 6) log.firstChild!.remove();
  });
  client.onRefusal(({ action }) => action === "say" && toast("You are talking too fast.", "problem"));
}

export function drawSpeech(client: Realm, stage: Stage): void {
  const bubbles = new Map<string, () => void>();
  client.onEvent("said", ({ channel, from, text }) => {
    const speaker = channel === "near" && from && client.entities.get(from);
    if (!speaker) return;
    bubbles.get(from)?.();
    const unpin = pin(stage, h("div.bubble", text), speaker, 2.9);
    bubbles.set(from, unpin);
    setTimeout(() => {
      unpin();
      if (bubbles.get(from) === unpin) bubbles.delete(from);
    }, 5000);
  });
}
