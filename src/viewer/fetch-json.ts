import { download, MOST_FOREIGN_BYTES } from "../client/download.ts";

/** Resolves a URL that a world has supplied. Returns null if it is invalid or points to another server. */
export function urlWithin(world: string, given: string): string | null {
  const url = URL.canParse(given, world) ? new URL(given, world) : null;
  return url?.origin === new URL(world).origin ? url.href : null;
}

/** Fetches JSON from one of a world's routes. `query` is added to any query that the route already has. */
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
