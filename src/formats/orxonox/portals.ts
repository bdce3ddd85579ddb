import { quote } from "../../base/errors.ts";
import type { Marker, SphericalDoor } from "../../space/map.ts";
import type { LevelElement } from "./element.ts";
import { Names } from "./names.ts";
import { turnOf } from "./orientation.ts";
import type { LevelScene } from "./scene.ts";

const USUAL_RADIUS_METRES = 100;

interface EndPoint {
  readonly element: LevelElement;
  /** Null if Lua prints it. */
  readonly id: number | null;
  readonly marker: Marker;
  readonly sphere: Pick<SphericalDoor, "center" | "radius" | "delay">;
}

/** A marker for each end point, and a door for each link. */
export function portalsOf(scene: LevelScene, space: string, names: Names): { exits: Marker[]; doors: SphericalDoor[] } {
  const ends = scene.find("PortalEndPoint").map((element) => endPointOf(element, scene, names));
  const byId = indexed(ends);
  const someAreUnknown = ends.some(({ id }) => id === null);

  const endOf = (link: LevelElement, key: string): EndPoint | undefined => {
    const id = link.has(key) ? link.integer(key) : link.fail(`${key} is missing`);
    if (id === null) return undefined;
    if (byId.has(id)) return byId.get(id);
    const cause = `${key} is ${quote(link.text(key))}, but no PortalEndPoint has that id`;
    if (!someAreUnknown) link.fail(cause, key);
    link.warn(`${cause} unless Lua prints it, so there is no door`, key);
    return undefined;
  };

  const doorNames = new Names();
  const parts = new Set<LevelElement>();
  const linksByEntrance = new Map<EndPoint, LevelElement>();
  const doors = scene.find("PortalLink").flatMap((link) => {
    const [from, to] = [endOf(link, "fromID"), endOf(link, "toID")];
    if (!from || !to) return [];
    parts.add(link).add(from.element).add(to.element);
    const rival = linksByEntrance.get(from);
    if (rival)
      link.warn(`the link of line ${rival.line} has the fromID "${from.id}" too, and a ship can take only one`);
    linksByEntrance.set(from, link);
    return {
      name: doorNames.of(link, `door ${from.id} to ${to.id}`),
      ...from.sphere,
      to: `${space}#${to.marker.name}`,
    };
  });
  for (const part of parts) {
    if (part.flag("active", true)) continue;
    part.warn("it is inactive, but its door is open, since no level events are run", "active");
  }
  return { exits: ends.map(({ marker }) => marker), doors };
}

function endPointOf(element: LevelElement, scene: LevelScene, names: Names): EndPoint {
  const id = element.has("id") ? element.integer("id") : 0;
  const { position: center, rotation } = scene.fixedFrameOf(element);
  const [x, y, z] = center;
  const name = names.of(element, id === null ? "exit" : `exit ${id}`);
  return {
    element,
    id,
    marker: { name, class: "exit", x, y, z, ...turnOf(rotation), properties: id === null ? {} : { id } },
    sphere: {
      center,
      radius: element.amount("distance", USUAL_RADIUS_METRES),
      delay: element.amount("reenterDelay", 0),
    },
  };
}

/** If several end points have the same id, the last wins, as in Orxonox. */
function indexed(ends: readonly EndPoint[]): Map<number, EndPoint> {
  const byId = new Map<number, EndPoint>();
  for (const end of ends) {
    if (end.id === null) continue;
    const line = byId.get(end.id)?.element.line;
    if (line)
      end.element.warn(`the end point of line ${line} has the id "${end.id}" too; links use the later one`, "id");
    byId.set(end.id, end);
  }
  return byId;
}
