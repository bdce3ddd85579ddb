import { pageUrl } from "../base/urls.ts";
import { type Client, type ConnectOptions, connect } from "../client/index.ts";
import type { Policy } from "../world/scene.ts";
import { fetchJson } from "./fetch-json.ts";
import { toast } from "./toasts.ts";

/** The world whose page this is. */
const HOME = pageUrl(location.href);

/** A world's URL as people read it. */
const nameOf = (url: string): string => pageUrl(url).replace(/^https?:\/\/|\/$/g, "");

/** Empty in the page's own world. */
export function whereabouts({ url }: Client): string {
  return url === HOME ? "" : `visiting ${nameOf(url)}`;
}

/** Keeps the world for a reload. The entrance goes from the address, or each reload would lead back to it. */
export function remember(world: string | null): void {
  history.replaceState({ world }, "", location.pathname + location.search);
}

/** Joins the world that the tab was in before a reload, if that is possible, and otherwise the page's own. */
export async function join(): Promise<Client> {
  const query = new URLSearchParams(location.search);
  const [name, avatar, token] = ["name", "avatar", "token"].map((key) => query.get(key) ?? undefined);
  const policy = fetchJson<Policy>(HOME, "policy").catch(() => null);
  const atDoor: ConnectOptions["atDoor"] = async (door) => {
    const world = pageUrl(door);
    if (world === HOME) return { token };
    const { origin } = new URL(world);
    if (origin === location.origin || ((await policy)?.worlds.includes(origin) ?? true)) return {};
    // The page's policy ends here, and that world has a page of its own.
    toast("This door leads on to ", { text: nameOf(door), url: world + new URL(door).hash });
    return false;
  };

  const options: ConnectOptions = { name, avatar, atDoor, transport: query.get("transport") === "udp" ? "udp" : "tcp" };
  const last: unknown = history.state?.world;
  const wasAway = typeof last === "string" && last !== HOME && !location.hash;
  const resumed = wasAway ? await connect(last, options).catch(() => null) : null;
  const client = resumed ?? (await connect(location.href, { ...options, token }));
  if (wasAway && !resumed) toast(`Cannot go back to ${nameOf(last)}`);
  remember(client.url);
  client.onWorld((url) => {
    remember(url);
    toast(`${url === HOME ? "Back" : "Now"} in ${nameOf(url)}`);
  });
  client.onDoorFailed((door, { message }) => {
    toast(`The door to ${URL.canParse(door) ? nameOf(door) : "another world"} did not open: ${message}`);
  });
  return client;
}
