import { TIMES } from "../../base/limits.ts";
import type { Table } from "../../feed/table.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { MemberContext } from "../../member/member.ts";
import { type PortalLink, portalLinksOf } from "../../space/portals/links.ts";
import type { Space } from "../../space/space.ts";
import type { Interest, Interests } from "../interest/interest.ts";
import { NO_PORTALS, OpenPortal } from "./portal.ts";
import { WorldLink } from "./world-link.ts";

/** Opens the portals that a gateway's players are near, and closes the others. */
export class OpenPortals {
  readonly #member: MemberContext;
  readonly #table: Table;
  readonly #interests: Interests;
  /** By template. */
  readonly #portalLinks = new Map<string, readonly PortalLink[]>();
  readonly #open = new Map<string, OpenPortal>();

  constructor(member: MemberContext, table: Table, interests: Interests) {
    this.#member = member;
    this.#table = table;
    this.#interests = interests;
  }

  get size(): number {
    return this.#open.size;
  }

  /**
   * Opens the portals that could show anything to a viewer within `reach` of a point. They stay open until `release`.
   */
  hold(space: Space, { x, y }: Readonly<Point>, reach: number): readonly OpenPortal[] {
    const portalLinks = this.#portalLinks.get(space.template) ?? portalLinksOf(this.#member.rules.atlas, space);
    this.#portalLinks.set(space.template, portalLinks);
    if (portalLinks.length === 0) return NO_PORTALS;
    return portalLinks.flatMap((portalLink, index) => {
      const extent = portalLink.opening === undefined ? portalLink.radius : portalLink.opening / 2;
      if (Math.hypot(portalLink.x - x, portalLink.y - y) > reach + extent) return [];
      const key = `${index} ${space.name}`;
      const portal =
        this.#open.get(key) ?? new OpenPortal(this.#table, portalLink, space.name, this.#sourceOf(portalLink, space));
      this.#open.set(key, portal);
      portal.viewers++;
      portal.closeTimer?.cancel();
      return portal;
    });
  }

  release(portals: readonly OpenPortal[]): void {
    for (const portal of portals) {
      if (--portal.viewers > 0) continue;
      portal.closeTimer = this.#member.timers.after(TIMES.portalLingerMs, () => {
        for (const [key, open] of this.#open) if (open === portal) this.#close(key, portal);
      });
    }
  }

  /** Brings the images of every open portal up to date. Call it before each round. */
  updateImages(steadyMs: number): void {
    for (const portal of this.#open.values()) {
      if (!(portal.source instanceof WorldLink)) portal.source = this.#interests.renew(portal.source);
      portal.updateImages(steadyMs);
    }
  }

  closeAll(): void {
    for (const [key, portal] of this.#open) this.#close(key, portal);
  }

  #sourceOf(portalLink: PortalLink, here: Space): Interest | WorldLink {
    const { far, radius } = portalLink;
    if (!far) return new WorldLink(this.#member, portalLink);
    const space = far.space === here.template ? here : this.#member.rules.atlas.space(far.space);
    return this.#interests.watch(space, far.x, far.y, radius + space.strayMetres);
  }

  #close(key: string, portal: OpenPortal): void {
    this.#open.delete(key);
    portal.clear();
    if (portal.source instanceof WorldLink) portal.source.close();
    else this.#interests.drop(portal.source);
  }
}
