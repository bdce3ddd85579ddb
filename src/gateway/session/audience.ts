import { isWithin, shapesFor, type ZoneShapes } from "../../feed/audiences.ts";
import type { Mirror } from "../../feed/mirror.ts";
import type { EventAudience } from "../../protocol/cluster/feed.ts";
import { cellKey, eachCell } from "../../space/grid/cells.ts";

import type { GatewayContext } from "../context.ts";
import type { Session } from "./session.ts";

/** Those of a gateway's players whom an event is for, by where they are at the end of the tick that sent it. */
export function audienceOf(context: GatewayContext, to: EventAudience): Session[] {
  const { member, replica, sessions } = context;
  const sessionOf = (id: string): Session | never[] => sessions.get(id)?.session ?? [];
  if (to.kind === "player") {
    return [to.id].flatMap(sessionOf).filter(({ ticket }) => ticket.session === (to.session ?? ticket.session));
  }
  if (to.kind === "world") return [...sessions.keys()].flatMap(sessionOf);
  const { cellMetres, depth } = member.rules.atlas.space(to.space);
  // Zones are read only for a space that one of the players is in.
  let layout: ZoneShapes | undefined;
  const audience: Session[] = [];
  const consider = (mirror: Mirror | undefined): void => {
    if (mirror?.space !== to.space) return;
    layout ??= {
      depth,
      shapes: to.kind === "zone" ? shapesFor(to.zone, member.zoneSets.get(to.space).snapshot.areas) : [],
    };
    const session = isWithin(to, layout, mirror) && sessions.get(mirror.id)?.session;
    if (session) audience.push(session);
  };
  // A player who was kicked or despawned in this tick has left its cell, and is still owed the tick's events.
  for (const { removedMirror } of context.closing) consider(removedMirror);
  if (to.kind === "near") {
    const { x, y, radius } = to;
    eachCell({ minX: x - radius, minY: y - radius, maxX: x + radius, maxY: y + radius }, cellMetres, (column, line) => {
      for (const row of replica.cell(to.space, cellKey(column, line))?.rows ?? []) consider(replica.table.mirrors[row]);
    });
  } else for (const id of sessions.keys()) consider(replica.mirrors.get(id));
  return audience;
}
