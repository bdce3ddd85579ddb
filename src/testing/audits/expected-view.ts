import { typeOfId } from "../../base/ids.ts";
import { isWorldUrl, pageUrl } from "../../base/urls.ts";
import type { Rules } from "../../game/rules.ts";
import { type EntityRecord, locationOf } from "../../protocol/rows/entities.ts";
import { POSITION_TOLERANCE_METRES } from "../../protocol/wire/constants.ts";
import type { Atlas, Location } from "../../space/atlas.ts";
import type { Portal } from "../../space/map.ts";
import { portalTargetsOf } from "../../space/zones/entrances.ts";
import { SIMULATED_URL } from "../simulator/cluster.ts";

/** Distances are judged between poses that were rounded for the wire. */
export const ROUNDING_METRES = 2 * POSITION_TOLERANCE_METRES;

/**
 * One way in which a viewer may see an entity. It is not `certain` if the entity is within the rounding error of an
 * edge.
 */
export interface Appearance {
  readonly at: Location;
  readonly portal: string | null;
  readonly foreign: boolean;
  readonly certain: boolean;
}

interface PortalView {
  readonly portal: Portal;
  readonly near: Location;
  readonly far: Location;
  readonly radius: number;
}

/**
 * Gives the ways in which the viewer may see any entity: directly first, and then by each portal. They are worked out
 * from the maps alone, with none of the gateway's code.
 */
export function expectedViewOf({ atlas, world }: Rules, viewer: EntityRecord): (record: EntityRecord) => Appearance[] {
  const eye = locationOf(viewer);
  const { depth, template } = atlas.space(eye.space);
  const portalViews = [...portalViewsOf(atlas, template)];
  const looker = { type: typeOfId(viewer.id), ...viewer };
  return (record) => {
    const type = typeOfId(record.id);
    const rule = world.behaviours.get(type)?.visible;
    const shows = (metres: number, to: object | null): boolean =>
      !rule || rule({ type, distance: metres, ...record }, to) === true;
    return waysOf(atlas, portalViews, eye, record).filter(({ at, far, foreign }) => {
      if (foreign && !shows(far, null)) return false;
      return (record === viewer && !foreign) || shows(distance(eye, at, depth), looker);
    });
  };
}

function waysOf(
  atlas: Atlas,
  portalViews: readonly PortalView[],
  eye: Location,
  record: EntityRecord,
): (Appearance & { readonly far: number })[] {
  const at = locationOf(record);
  const { viewRadius, depth, template } = atlas.space(eye.space);
  const margin = (to: Location): number => viewRadius - distance(eye, to, depth);
  const ways = [
    { at, portal: null as string | null, foreign: false, far: 0, margin: at.space === eye.space ? margin(at) : -1 },
  ];
  for (const { portal, near, far, radius } of portalViews) {
    if (at.space !== (far.space === template ? eye.space : far.space)) continue;
    const [length, angle] = [Math.hypot(at.x - far.x, at.y - far.y), Math.atan2(at.y - far.y, at.x - far.x)];
    const turned = angle - far.heading + near.heading;
    const [x, y] = [near.x + length * Math.cos(turned), near.y + length * Math.sin(turned)];
    const image = { ...at, x, y, z: at.z - far.z + near.z };
    const margins = [margin(image), radius - distance(far, at, atlas.space(far.space).depth)];
    if (portal.opening !== undefined) margins.push(...marginsOfWindow(near, portal.opening, eye, image));
    ways.push({
      at: image,
      portal: portal.name,
      foreign: isWorldUrl(portal.to),
      far: distance(far, at, 0),
      margin: Math.min(...margins),
    });
  }
  return ways.flatMap(({ margin, ...way }) =>
    margin < -ROUNDING_METRES ? [] : { ...way, certain: margin > ROUNDING_METRES },
  );
}

function distance(a: Location, b: Location, depth: number): number {
  return Math.hypot(a.x - b.x, a.y - b.y, Math.sqrt(depth) * (a.z - b.z));
}

/** The eye is before the window, the target beyond it, and the window's two ends lie on either side of the line between them. */
function marginsOfWindow({ x, y, heading }: Location, width: number, eye: Location, target: Location): number[] {
  const [dx, dy] = [(-Math.sin(heading) * width) / 2, (Math.cos(heading) * width) / 2];
  const [left, right] = [
    { x: x + dx, y: y + dy },
    { x: x - dx, y: y - dy },
  ];
  const leftOf = (from: typeof left, to: typeof left, point: typeof left): number =>
    ((to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)) /
    Math.hypot(to.x - from.x, to.y - from.y);
  return [
    leftOf(right, left, eye),
    -leftOf(right, left, target),
    leftOf(eye, target, left),
    -leftOf(eye, target, right),
  ];
}

function* portalViewsOf(atlas: Atlas, template: string): Iterable<PortalView> {
  for (const { name, map } of atlas.spaces.values()) {
    for (const portal of map.portals ?? []) {
      const [near, radius] = [{ ...portal, space: name }, portal.radius!];
      if (isWorldUrl(portal.to)) {
        const spot =
          pageUrl(portal.to) === SIMULATED_URL && portalTargetsOf(atlas).find(({ key }) => key === portal.key);
        const far = spot && { ...spot.marker, space: spot.space };
        if (spot && far && name === template) yield { portal, near, far, radius: Math.min(radius, spot.radius) };
        continue;
      }
      const [space, marker] = [portal.to.split("#")[0] || name, portal.to.slice(portal.to.indexOf("#") + 1)];
      const found = atlas.spaces.get(space)?.marker(marker);
      if (!found) continue;
      const far = { ...found, space };
      const about = (pose: Location): Location => ({ ...pose, heading: pose.heading + Math.PI });
      if (name === template) yield { portal, near, far, radius };
      if (space === template && portal.bothWays) yield { portal, near: about(far), far: about(near), radius };
    }
  }
}
