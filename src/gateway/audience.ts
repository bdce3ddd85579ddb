import { isWithin, shapesFor } from "../feed/hearing.ts";
import type { Mirror } from "../feed/mirror.ts";
import { cellKey, eachCell } from "../grid/cells.ts";
import type { Hearers } from "../protocol/messages.ts";

import type { Hall } from "./hall.ts";
import type { Session } from "./session.ts";

/** Those of a gateway's players whom an event is for, by where they are at the end of the tick that sent it. */
export function audienceOf(hall: Hall, to: Hearers): Session[] {
  const { node, replica, sessions } = hall;
  const sessionOf = (id: string): Session | never[] => sessions.get(id)?.session ?? [];
  if (to.kind === "player") {
    return [to.id].flatMap(sessionOf).filter(({ ticket }) => ticket.session === (to.session ?? ticket.session));
  }
  if (to.kind === "world") return [...sessions.keys()].flatMap(sessionOf);
  const { cellMetres, depth } = node.rules.atlas.space(to.space);
  // A player who was kicked or despawned in this tick has left its cell, and is still owed the tick's events.
  const mirrors: Mirror[] = [...hall.closing].flatMap(({ removedMirror }) => removedMirror ?? []);
  if (to.kind === "near") {
    const { x, y, radius } = to;
    eachCell({ minX: x - radius, minY: y - radius, maxX: x + radius, maxY: y + radius }, cellMetres, (column, line) => {
      for (const row of replica.cell(to.space, cellKey(column, line))?.rows ?? [])
        mirrors.push(replica.table.mirrors[row]!);
    });
  } else {
    for (const id of sessions.keys()) {
      const mirror = replica.mirrors.get(id);
      if (mirror?.space === to.space) mirrors.push(mirror);
    }
  }
  if (mirrors.length === 0) return [];
  const layout = { depth, shapes: to.kind === "zone" ? shapesFor(to.zone, node.books.get(to.space).plan.areas) : [] };
  return mirrors.flatMap((mirror) => (isWithin(to, layout, mirror) ? sessionOf(mirror.id) : []));
}
