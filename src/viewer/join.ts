import { isSameWorld, pageUrl } from "../base/urls.ts";
import { viewerCookie } from "../base/viewer-cookie.ts";
import { type Client, type CloseReason, ConnectError, type ConnectOptions, connect } from "../client/index.ts";
import type { Policy } from "../space/scene.ts";
import { fetchJson } from "./fetch-json.ts";
import { toast } from "./hud/toasts.ts";
import { keepTrying } from "./retry.ts";

/** The URL of the world that served this page, either at its own URL or at `viewer` below it. */
const HOME = pageUrl(new URL(".", location.href).href);

const TOKEN = takeToken();

export const IS_GUEST = TOKEN === undefined;

/** After these, a later login may well succeed. */
const TEMPORARY: readonly CloseReason["code"][] = ["unreachable", "restarting", "busy", "full", "login_timeout"];

/** Moves `?token=` from the address bar and the history into session storage, which survives a reload. */
function takeToken(): string | undefined {
  const url = new URL(location.href);
  const given = url.searchParams.get("token");
  const key = `marchland token ${HOME}`;
  url.searchParams.delete("token");
  if (given !== null) history.replaceState(history.state, "", url);
  try {
    if (given !== null) sessionStorage.setItem(key, given);
    return sessionStorage.getItem(key) ?? undefined;
  } catch {
    // The browser allows this page no storage.
    return given ?? undefined;
  }
}

/** A world's URL, shortened for display. */
const nameOf = (url: string): string => pageUrl(url).replace(/^https?:\/\/|\/$/g, "");

/** Says which world the player is visiting. Empty in the page's own world. */
export function worldLabel({ url }: Client): string {
  return url === HOME ? "" : `visiting ${nameOf(url)}`;
}

/**
 * Saves the current world for a reload. It also removes the #entrance from the address, or each reload would return
 * there.
 */
export function rememberWorld(world: string | null): void {
  history.replaceState({ world }, "", location.pathname + location.search);
}

/**
 * Joins the world that the tab was in before a reload, if that is possible, and otherwise the page's own. `retrying` is
 * called after each failure that may pass.
 */
export async function join(retrying: (error: ConnectError) => void): Promise<Client> {
  const query = new URLSearchParams(location.search);
  const [name, avatar] = ["name", "avatar"].map((key) => query.get(key) ?? undefined);
  const secure = location.protocol === "https:" ? "; Secure" : "";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is only there over HTTPS
  document.cookie = `${viewerCookie(new URL(HOME))}; Path=/; SameSite=Strict${secure}`;
  const policy = fetchJson<Policy>(HOME, "policy").catch(() => null);
  const atDoor: ConnectOptions["atDoor"] = async (door) => {
    const world = pageUrl(door);
    if (isSameWorld(world, HOME)) return { token: TOKEN, address: HOME };
    const { origin, protocol } = new URL(world);
    const { worlds = [origin], schemes } = (await policy) ?? {};
    const isUnlisted = client.url === HOME && schemes?.includes(protocol);
    if (origin === location.origin || worlds.includes(origin) || isUnlisted) return {};
    // This page's content security policy does not allow that world, so link to the world's own page.
    toast("This door leads on to ", { text: nameOf(door), url: world + new URL(door).hash });
    return false;
  };

  const options: ConnectOptions = { name, avatar, atDoor, transport: query.get("transport") === "udp" ? "udp" : "tcp" };
  const last: unknown = history.state?.world;
  const wasAway = typeof last === "string" && last !== HOME && !location.hash;
  const resumed = wasAway ? await connect(last, options).catch(() => null) : null;
  const failed = (error: unknown): void => {
    if (!(error instanceof ConnectError && TEMPORARY.includes(error.code))) throw error;
    retrying(error);
  };
  const client: Client =
    resumed ??
    (await keepTrying(() => connect(HOME + location.search + location.hash, { ...options, token: TOKEN }), { failed }));
  if (wasAway && !resumed) toast(`Cannot go back to ${nameOf(last)}`);
  rememberWorld(client.url);
  client.onWorld((url) => {
    rememberWorld(url);
    toast(`${url === HOME ? "Back" : "Now"} in ${nameOf(url)}`);
  });
  client.onDoorFailed((door, { message }) => {
    toast(`The door to ${URL.canParse(door) ? nameOf(door) : "another world"} did not open: ${message}`);
  });
  return client;
}
