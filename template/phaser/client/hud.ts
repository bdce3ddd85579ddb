// The HTML around the canvas. What players write goes in as `textContent`, so it never becomes markup.
import type { Client } from "marchland/client";
import type { game } from "../world/game.ts";

const LOG_LINES = 6;

export const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Asks once in each tab, so that a reload goes straight back into the game. */
export async function askName(): Promise<string> {
  const known = sessionStorage.getItem("name");
  if (known !== null) return known;
  const [form, input] = [element("welcome"), element<HTMLInputElement>("name")];
  form.hidden = false;
  input.focus();
  await new Promise<void>((resolve) => onSubmit(form, resolve));
  input.blur();
  form.hidden = true;
  sessionStorage.setItem("name", input.value);
  return input.value;
}

/** Shows a notice at the top of the page. Empty text hides it. */
export function notify(text: string, { offersReload = false } = {}): void {
  element("notice").hidden = text === "";
  element("status").textContent = text;
  element("reload").hidden = !offersReload;
  element("reload").onclick = () => location.reload();
}

export function startHud(client: Client<typeof game>): void {
  const showStatus = (): void => {
    if (client.status === "closed") return;
    if (client.status === "reconnecting" || client.stalled) notify("Reconnecting…");
    else notify(client.updateAvailable ? "The game has been updated." : "", { offersReload: true });
  };
  showStatus();
  client.onStall(showStatus);
  client.onUpdateAvailable(showStatus);
  client.onStatus((status, reason) => {
    if (status === "closed") notify(`Disconnected: ${reason?.message}`, { offersReload: true });
    else showStatus();
  });
  startChat(client);
}

function startChat(client: Client<typeof game>): void {
  const [form, input] = [element("chat"), element<HTMLInputElement>("speech")];
  form.hidden = false;
  client.onEvent("said", ({ name, text }) => addLine(`${name}: ${text}`));
  client.onRefusal(({ retrySeconds }) => addLine(`Too fast. Try again in ${Math.ceil(retrySeconds)} s.`));
  onSubmit(form, () => {
    if (input.value.trim()) client.me.actions.say({ text: input.value });
    input.value = "";
    input.blur();
  });
  element("game").addEventListener("pointerdown", () => input.blur());
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    // Otherwise the same key press would submit the form.
    event.preventDefault();
    input.focus();
  });
}

function addLine(text: string): void {
  const log = element("log");
  log.appendChild(document.createElement("p")).textContent = text;
  if (log.children.length > LOG_LINES) log.firstElementChild!.remove();
}

function onSubmit(form: HTMLElement, listener: () => void): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    listener();
  });
}
