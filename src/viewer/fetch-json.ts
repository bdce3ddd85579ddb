import { download, MOST_FOREIGN_BYTES } from "../client/download.ts";

/** A URL that a world has given, or null if it is none or leads to another server. */
export function urlWithin(world: string, given: string): string | null {
  const url = URL.canParse(given, world) ? new URL(given, world) : null;
  return url?.origin === new URL(world).origin ? url.href : null;
}

/** Asks one of a world's routes, which may have a query of its own. */
export async function fetchJson<T>(
  world: string,
  route: string,
  query: Record<string, string> = {},
  signal?: AbortSignal,
): Promise<T> {
  const url = new URL(route, world);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const bytes = url.origin === location.origin ? Infinity : MOST_FOREIGN_BYTES;
  return JSON.parse(await (await download(url, { bytes }, { signal })).text());
}
