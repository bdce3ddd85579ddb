// What the game has to tell the player, and the state of the connection.
import { RequestError } from "marchland/client";
import { button, find, h, live } from "./dom.ts";
import type { Realm } from "./realm.ts";

const toasts = h("div#toasts");

export function toast(text: string, tone: string): void {
  const element = h(`p.toast.${tone}`, text);
  toasts.append(element);
  if (toasts.children.length > 3) toasts.firstChild!.remove();
  setTimeout(() => element.remove(), 4500);
}

/** Waits for the answer to a request, and tells the player of any problem. Resolves to whether there was none. */
export async function attempt(request: Promise<{ problem: string }>): Promise<boolean> {
  const { problem } = await request.catch((error) => {
    if (!(error instanceof RequestError)) throw error;
    // After `timed_out` the request may still take effect, so the page never repeats one by itself.
    return {
      problem: error.code === "refused" ? "Not so fast." : "The realm did not answer. Look before you try again.",
    };
  });
  if (problem) toast(problem, "problem");
  return !problem;
}

/** For a request that is repeated anyway, so that the player need not hear of its failure. */
export function ignoreFailure(error: unknown): void {
  if (!(error instanceof RequestError)) throw error;
}

export function showNotices(client: Realm): void {
  client.onEvent("told", ({ text, tone }) => toast(text, tone));
  client.onEvent("died", ({ lost }) => toast(`You fell, lost ${lost} gold, and woke in town.`, "problem"));

  let [farewell, isOutdated] = ["", false];
  client.onStatus((_, reason) => (farewell = reason?.message ?? ""));
  client.onUpdateAvailable(() => (isOutdated = true));
  client.onMovementMismatch(() => (isOutdated = true));
  const reload = () => button("Reload", () => location.reload(), { style: "primary" });
  const connection = live(
    "div#connection.card",
    () => ({ status: client.status, stalled: client.stalled, isOutdated }),
    ({ status, stalled }) => {
      if (status === "closed") return [`Disconnected: ${farewell}`, reload()];
      if (status === "reconnecting" || stalled) return ["Reconnecting…"];
      return isOutdated ? ["A new version is out.", reload(), button("Later", () => (isOutdated = false))] : [];
    },
  );
  find("notices").append(connection, toasts);
}
