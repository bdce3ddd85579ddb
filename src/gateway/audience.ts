import { shapeContains } from "../geometry/shapes.ts";
import { cellKey, eachCell } from "../grid/cells.ts";
import type { Hearers } from "../protocol/messages.ts";
import { isZone } from "../zones/area.ts";
import type { Hall } from "./hall.ts";
import type { Session } from "./session.ts";

/** Those of a gateway's players whom an event is for, by where they are at the end of the tick that sent it. */
export function audienceOf({ node, replica, sessions }: Hall, to: Hearers): Session[] {
  const sessionOf = (id: string): Session | never[] => sessions.get(id)?.session ?? [];
  if (to.kind === "player") return [to.id].flatMap(sessionOf);
  if (to.kind === "world") return [...sessions.keys()].flatMap(sessionOf);
  const ids: string[] = [];
  if (to.kind === "near") {
    const { cellMetres, depth } = node.rules.atlas.space(to.space);
    const { x, y, z, radius } = to;
    eachCell({ minX: x - radius, minY: y - radius, maxX: x + radius, maxY: y + radius }, cellMetres, (column, line) => {
      for (const row of replica.cell(to.space, cellKey(column, line))?.rows ?? []) {
        const at = replica.table.mirrors[row]!;
        if ((at.x - x) ** 2 + (at.y - y) ** 2 + depth * (at.z - z) ** 2 <= radius ** 2) ids.push(at.id);
      }
    });
    return ids.flatMap(sessionOf);
  }
  const present = [...sessions.keys()]
    .flatMap((id) => replica.mirrors.get(id) ?? [])
    .filter(({ space }) => space === to.space);
  if (to.kind === "space" || present.length === 0) return present.flatMap(({ id }) => sessionOf(id));
  const zones = node.books.get(to.space).plan.areas.filter((area) => isZone(area) && area.zone.name === to.zone);
  return present.flatMap(({ id, x, y }) =>
    zones.some(({ shape }) => shapeContains(shape, x, y)) ? sessionOf(id) : [],
  );
}
