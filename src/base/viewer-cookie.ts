/**
 * The cookie by which the viewer proves that it is the world's own page, when a proxy hides the public host. A page can
 * set cookies only for its own host, so another site's page cannot send this cookie to the world. Over HTTPS, the
 * `__Host-` prefix stops a sibling subdomain from setting it.
 */
export function viewerCookie({ protocol, port, origin }: URL): string {
  return `${protocol === "https:" ? "__Host-" : ""}marchland-viewer${port}=${encodeURIComponent(origin)}`;
}
