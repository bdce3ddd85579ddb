import { pageUrl } from "../../base/urls.ts";
import type { ConnectOptions } from "../types.ts";

export type KeyStorage = NonNullable<ConnectOptions["storage"]>;

/** Keeps guests' keys. A world is given as the addresses of its gateways. */
export interface GuestKeys {
  find(urls: readonly string[]): string | undefined | Promise<string | undefined>;
  keep(urls: readonly string[], key: string): void;
}

/**
 * A key is filed under every address that the game gave for its world, so any one of them finds it again. What a server
 * says of itself is not used: any server could claim to be another, and be sent its keys.
 */
export function itemsOf(urls: readonly string[]): string[] {
  return urls.map((url) => `marchland guest ${pageUrl(url)}`);
}

/** An item holds one key or several, with spaces between them. */
export function readKeys(storage: KeyStorage, items: readonly string[]): string[] {
  return items.flatMap((item) => storage.getItem(item)?.match(/\b[0-9a-z]{32}\b/g) ?? []);
}

/** No key is ever overwritten, since it is the only claim to its character. */
export function addKey(storage: KeyStorage, items: readonly string[], key: string, where: "first" | "last"): void {
  for (const item of items) {
    const keys = readKeys(storage, [item]);
    const text = [...new Set(where === "first" ? [key, ...keys] : [...keys, key])].join(" ");
    if (text !== keys.join(" ")) storage.setItem(item, text);
  }
}

/** All the clients that share this storage are the same guest. */
export function guestKeysIn(storage: KeyStorage): GuestKeys {
  return {
    find: (urls) => readKeys(storage, itemsOf(urls))[0],
    keep: (urls, key) => addKey(storage, itemsOf(urls), key, "last"),
  };
}

export function memoryStorage(): KeyStorage {
  const items = new Map<string, string>();
  return { getItem: (item) => items.get(item) ?? null, setItem: (item, text) => void items.set(item, text) };
}
