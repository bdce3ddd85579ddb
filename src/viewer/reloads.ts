import type { Client } from "../client/index.ts";
import { fetchJson } from "./fetch-json.ts";
import { keepTrying } from "./retry.ts";

const POLL_MS = 1000;

/**
 * Under `marchland dev`, calls `reloaded` after each reload of the world, and reloads the page if the game's types
 * change.
 */
export async function followReloads(client: Client, reloaded: () => void): Promise<void> {
  const { url } = client;
  const ask = async (): Promise<string | undefined> => (await fetchJson<{ revision?: string }>(url, "policy")).revision;
  let known = await keepTrying(ask);
  if (known === undefined) return;
  client.onStatus((_, reason) => reason?.code === "wrong_game" && location.reload());
  setInterval(async () => {
    const revision = client.status === "connected" && client.url === url ? await ask().catch(() => known) : known;
    if (revision === undefined || revision === known) return;
    known = revision;
    reloaded();
  }, POLL_MS);
}
