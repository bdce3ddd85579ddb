/** Whether a door or a portal leads to another world, and not to a place in this one. */
export function isWorldUrl(to: string): boolean {
  return /^(https?|wss?):\/\//i.test(to);
}

/** The WebSocket URL for a world's URL. Throws if the address is not a world's URL. */
export function socketUrl(address: string | URL, base?: string): string {
  const { protocol, host, pathname, href } = new URL(address, base);
  if (!isWorldUrl(href)) throw new TypeError(`${href} is neither an http:// nor a ws:// URL`);
  return `${protocol.replace(/^http/, "ws")}//${host}${pathname}`;
}

/** The canonical URL of a world, which is the URL of its viewer's page. */
export function pageUrl(address: string): string {
  return socketUrl(address).replace(/^ws/, "http").replace(/\/?$/, "/");
}

/** Whether two URLs name one world. A browser takes `localhost` and its addresses for different hosts, and people do not. */
export function isSameWorld(one: string, other: string): boolean {
  const plain = (url: string): string =>
    pageUrl(url).replace(/^(?<scheme>\w+:\/\/)(localhost|\[::1\])(?=[:/])/, "$<scheme>127.0.0.1");
  return plain(one) === plain(other);
}

/** The marker that a world's URL names, if any. */
export function entranceIn(address: string): string | undefined {
  return decodeURIComponent(new URL(address).hash.slice(1)) || undefined;
}
