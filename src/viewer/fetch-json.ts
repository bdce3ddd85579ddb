import { download } from "./download.ts";

const MOST_FOREIGN_BYTES = 32 * 2 ** 20;

/** A URL that a world has given, or null if it is none or leads to another server. */
export function urlWithin(world: string, given: string): string | null {
  const url = URL.canParse(given, world) ? new URL(given, world) : null;
  return url?.origin === new URL(world).origin ? url.href : null;
}

/** Asks one of a world's public routes. */
export async function fetchJson<T>(
  world: string,
  route: string,
  query: Record<string, string> = {},
  signal?: AbortSignal,
): Promise<T> {
  const url = Object.assign(new URL(route, world), { search: new URLSearchParams(query).toString() });
  const bytes = url.origin === location.origin ? Infinity : MOST_FOREIGN_BYTES;
  return JSON.parse(await (await download(url, { bytes }, { signal })).text());
}
