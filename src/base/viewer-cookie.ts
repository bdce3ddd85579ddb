/**
 * The cookie by which the viewer shows that it is the world's own page, behind a proxy that hides the public host. A page
 * can set cookies only for its own host, so another site's page cannot send this one to the world. Over HTTPS, the prefix
 * keeps a sibling subdomain from setting it.
 */
export function viewerCookie({ protocol, port, origin }: URL): string {
  return `${protocol === "https:" ? "__Host-" : ""}marchland-viewer${port}=${encodeURIComponent(origin)}`;
}
