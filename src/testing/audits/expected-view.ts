import { typeOfId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { isWorldUrl, pageUrl } from "../../base/urls.ts";
import { typeOfEntity } from "../../game/catalog.ts";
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

/** What may take one place in a view: an entity by any of its local ways, or one image of it from another world. */
interface Candidate {
  readonly record: EntityRecord;
  readonly ways: readonly Appearance[];
  readonly isPlayer: boolean;
  readonly certain: boolean;
  /** The least and the greatest distance by which it may be ranked. */
  readonly least: number;
  readonly most: number;
}

/** An entity that is in a full view counts as this much nearer. */
const LISTED_FACTOR = 0.9;

/**
 * Gives the ways in which the viewer may see any of the records: directly first, and then by each portal. They are worked
 * out from the maps alone, with none of the gateway's code.
 */
export function expectedViewOf(
  rules: Rules,
  viewer: EntityRecord,
  records: Iterable<EntityRecord>,
): (record: EntityRecord) => Appearance[] {
  const eye = locationOf(viewer);
  const { depth, viewLimit } = rules.atlas.space(eye.space);
  const unlimited = unlimitedViewOf(rules, viewer);
  const candidates = [...records].flatMap((record): Candidate[] => {
    const all = unlimited(record);
    const local = record === viewer ? [] : all.filter(({ foreign }) => !foreign);
    const groups = [local, ...all.filter(({ foreign }) => foreign).map((way) => [way])];
    const isPlayer = typeOfEntity(rules.catalog, record.id)!.player;
    return groups
      .filter((ways) => ways.length > 0)
      .map((ways) => {
        const metres = ways.map(({ at }) => distance(eye, at, depth));
        const [least, most] = [
          LISTED_FACTOR * Math.min(...metres) - ROUNDING_METRES,
          Math.max(...metres) + ROUNDING_METRES,
        ];
        return { record, ways, isPlayer, certain: ways.some(({ certain }) => certain), least, most };
      });
  });
  if (candidates.length <= viewLimit) return unlimited;
  const fits = fitsInView(candidates, viewLimit);
  return (record) => [
    ...(record === viewer ? unlimited(record).filter(({ foreign }) => !foreign) : []),
    ...candidates.flatMap((each) =>
      each.record === record && fits(each, false)
        ? each.ways.map((way) => ({ ...way, certain: way.certain && fits(each, true) }))
        : [],
    ),
  ];
}

/**
 * Whether a candidate surely or else possibly has a place in a full view. Players and the nearest few others come
 * first, and each group is ordered by distance.
 */
function fitsInView(all: readonly Candidate[], limit: number): (candidate: Candidate, surely: boolean) => boolean {
  const exempt = Math.floor(limit * LIMITS.viewShareOfOthers);
  return (own, surely) => {
    const rivals = all.filter((other) => other !== own && (surely || other.certain));
    const nearer = rivals.filter((other) => (surely ? other.least <= own.most : other.most < own.least));
    const players = (among: readonly Candidate[]): number => among.filter(({ isPlayer }) => isPlayer).length;
    const nearerOthers = nearer.length - players(nearer);
    if (own.isPlayer || nearerOthers < exempt) return players(nearer) + Math.min(nearerOthers, exempt) < limit;
    return players(rivals) + nearerOthers < limit;
  };
}

function unlimitedViewOf({ atlas, world }: Rules, viewer: EntityRecord): (record: EntityRecord) => Appearance[] {
  const eye = locationOf(viewer);
  const { depth, template } = atlas.space(eye.space);
  const portalViews = [...portalViewsOf(atlas, template)];
  const looker = { type: typeOfId(viewer.id), ...viewer };
  return (record) => {
    const type = typeOfId(record.id);
    const rule = world.behaviours.get(type)?.visible;
    const shows = (metres: number, to: object | null): boolean => {
      try {
        return !rule || rule({ type, distance: metres, ...record }, to) === true;
      } catch {
        // A rule that throws hides its entity, and the gateway has logged the error.
        return false;
      }
    };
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
