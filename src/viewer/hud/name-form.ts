import type { Client } from "../../client/index.ts";
import { sanitizeName } from "../../game/profiles.ts";
import { nameOf } from "../conventions/conventions.ts";
import type { ActionForm } from "./action-form.ts";
import { element } from "./hud.ts";
import { toast } from "./toasts.ts";

const GUEST_NAME_LENGTH = 24;
/** By this time, the effects of the game's `login` handler have reached the client. */
const LOGIN_MS = 2000;

/** Lets a guest choose a name. A name is part of a login, so the page loads again with `?name=`. */
export function offerNames(client: Client, form: ActionForm, isGuest: boolean): void {
  element("rename").hidden = !isGuest;
  element("rename").addEventListener("click", () => {
    const fields = [["name", { kind: "string", max: longestNameOf(client) }]] as const;
    form.open("Change your name", fields, ({ name }) => {
      const chosen = sanitizeName(String(name), GUEST_NAME_LENGTH);
      if (!chosen) throw new Error("Type a name.");
      const url = new URL(location.href);
      url.searchParams.set("name", chosen);
      history.replaceState(history.state, "", url);
      location.reload();
    });
  });
  setTimeout(() => reportIgnoredName(client, isGuest), LOGIN_MS);
}

function longestNameOf(client: Client): number {
  const field = client.fieldsOf(client.me.type).find(([name]) => name === "name")?.[1];
  return Math.min(GUEST_NAME_LENGTH, field?.kind === "string" ? field.max : Infinity);
}

function reportIgnoredName(client: Client, isGuest: boolean): void {
  const wanted = sanitizeName(new URLSearchParams(location.search).get("name") ?? "", longestNameOf(client));
  const shown = nameOf(client, client.me);
  if (!wanted || !shown || shown === wanted) return;
  const advice = isGuest ? " To play another character, open a second tab." : "";
  toast(`This game has not taken the name “${wanted}”, so you are “${shown}”.${advice}`);
}
