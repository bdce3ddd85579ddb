import { messageOf, quote } from "../../base/errors.ts";
import { freeze } from "../../base/freeze.ts";
import { choices } from "../../base/options.ts";
import { isWorldUrl } from "../../base/urls.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import type { UntypedTrigger } from "../../game/triggers.ts";
import { boxOutline, type Shape } from "../../geometry/shapes.ts";
import { type Plain, sameValue } from "../../schema/field.ts";
import type { RegionInfo } from "../grid/regions.ts";
import type { Door, Properties, SphericalDoor, Zone } from "../map.ts";
import { thresholdOf } from "../portals/geometry.ts";
import { type PortalLink, portalLinksOf } from "../portals/links.ts";
import type { Space } from "../space.ts";
import { BUILT_IN_TRIGGERS } from "./built-in.ts";
import { isOnRequest, namesIn, settingOf } from "./settings.ts";

export type NamedTrigger = readonly [name: string, trigger: UntypedTrigger];

/** A zone or a door, with its triggers, guard, capacity and features resolved from its properties. */
export interface Area {
  /** The area's name and its index among the areas of that name, so that the key survives edits to the map. */
  readonly key: string;
  readonly shape: Shape;
  readonly zone: Zone;
  readonly door: {
    readonly to: string;
    readonly onRequest: boolean;
    readonly sphere?: SphericalDoor;
    readonly portal?: PortalLink;
  } | null;
  /** Set if the area represents a region that has a capacity. Game code never sees such an area. */
  readonly isRegion?: true;
  readonly onEnter: readonly NamedTrigger[];
  readonly onLeave: readonly NamedTrigger[];
  /** The name of a guard. If the world has no guard of this name, nobody is admitted. */
  readonly guard: string | null;
  readonly capacity: number | null;
  /** The zone's features, including those that the game defines. */
  readonly features: Readonly<Plain>;
}

export type Warn = (message: string) => void;

export function isFor({ types }: UntypedTrigger, type: EntityType): boolean {
  return types ? types.includes(type.name) : type.player;
}

/** Whether two versions of a zone run the same triggers. */
export function sameTriggers(a: Pick<Zone, "class" | "properties">, b: typeof a): boolean {
  const same = (list: string): boolean =>
    sameValue(namesIn(settingOf(a.properties, list)), namesIn(settingOf(b.properties, list)));
  return a.class === b.class && (a.properties === b.properties || (same("onEnter") && same("onLeave")));
}

export function compileZone(rules: Rules, key: string, zone: Zone, warn: Warn): Area {
  const triggers = { ...BUILT_IN_TRIGGERS, ...rules.world.options.triggers } as Record<string, UntypedTrigger>;
  const ofClass = Object.entries(triggers).filter(([, trigger]) => zone.class !== "" && trigger.class === zone.class);
  const listed = (property: string, part: "enter" | "leave"): NamedTrigger[] => {
    const found = new Map(ofClass.filter(([, trigger]) => trigger[part]));
    for (const name of namesIn(settingOf(zone.properties, property))) {
      const trigger = Object.hasOwn(triggers, name) ? triggers[name] : undefined;
      if (trigger?.[part]) found.set(name, trigger);
      else if (trigger) warn(`${property} names the trigger ${quote(name)}, which has no ${part}`);
      else
        warn(`${property} names the trigger ${quote(name)}, which the world lacks; ${choices(Object.keys(triggers))}`);
    }
    return [...found];
  };
  // For a zone with an `exitUrl`, the guard and the capacity belong to its door.
  const access = accessOf(rules, settingOf(zone.properties, "exitUrl") === undefined ? zone.properties : {}, warn);
  const [onEnter, onLeave] = [listed("onEnter", "enter"), listed("onLeave", "leave")];
  const features = featuresOf(rules, zone, warn);
  freeze([zone.properties, zone.features]);
  return { key, shape: zone.shape, zone, door: null, onEnter, onLeave, ...access, features };
}

function compileDoor(rules: Rules, key: string, given: Door | SphericalDoor, warn: Warn): Area {
  const { name, to, properties = {} } = given;
  const sphere = "center" in given ? given : undefined;
  const shape: Shape =
    "shape" in given ? given.shape : { kind: "circle", x: given.center[0], y: given.center[1], radius: given.radius };
  const zone = { name, class: "", priority: 0, shape, features: {}, properties };
  const door = { to, sphere, onRequest: isOnRequest(properties) };
  return { key, shape, zone, door, onEnter: [], onLeave: [], ...accessOf(rules, properties, warn), features: {} };
}

/**
 * Returns an area for each zone and door of a space's map, and for each region with a capacity. A door that leads
 * nowhere is skipped.
 */
export function compileAreas(rules: Rules, space: Space, warn: Warn): Area[] {
  const counts = new Map<string, number>();
  const keyFor = (name: string): string => {
    counts.set(name, (counts.get(name) ?? -1) + 1);
    return `${name}#${counts.get(name)}`;
  };
  const about = (what: string, name: string): Warn => {
    return (message) => warn(`the ${what} ${quote(name)} of the space ${quote(space.template)}: ${message}`);
  };
  const zones = space.map.zones.map((zone) =>
    compileZone(rules, keyFor(`zone ${zone.name}`), zone, about("zone", zone.name)),
  );
  const doors = [...space.map.doors, ...(space.map.sphericalDoors ?? [])].flatMap((door) => {
    try {
      if (!isWorldUrl(door.to)) rules.atlas.locate(door.to, 0, { space: space.name, heading: 0 });
    } catch (error) {
      about("door", door.name)(`it leads nowhere: ${messageOf(error)}`);
      return [];
    }
    return compileDoor(rules, keyFor(`door ${door.name}`), door, about("door", door.name));
  });
  const thresholds = portalLinksOf(rules.atlas, space).flatMap((portal) => {
    const { name, to, door, opening, guard } = portal;
    if (!door) return [];
    const shape = { kind: "polygon", points: thresholdOf(portal, opening!) } as const;
    const given = { name, to, shape, properties: { guard: guard ?? null } };
    const area = compileDoor(rules, keyFor(`door ${name}`), given, about("portal", name));
    return { ...area, door: { to, onRequest: false, portal } };
  });
  const regions = (space.grid.regions ?? []).filter(({ capacity }) => capacity !== null).map(compileRegion);
  return [...zones, ...doors, ...thresholds, ...regions];
}

function compileRegion({ x, y, size, name, box, capacity }: RegionInfo): Area {
  const shape = { kind: "polygon", points: boxOutline(box) } as const;
  const zone = { name, class: "", priority: 0, shape, features: {}, properties: {} };
  const nothing = { door: null, onEnter: [], onLeave: [], guard: null, features: {} };
  return { key: keyOfRegion({ x, y, size }), shape, zone, isRegion: true, capacity, ...nothing };
}

export function keyOfRegion({ x, y, size }: Pick<RegionInfo, "x" | "y" | "size">): string {
  return `zone@${x},${y},${size}`;
}

/** Whether the area is a zone, and not a door or a region. */
export function isZone({ door, isRegion }: Area): boolean {
  return !door && !isRegion;
}

/** The key of the first zone of this name. A zone made by `me.setZone` has this key too. */
export function keyOfZone(name: string): string {
  return `zone ${name}#0`;
}

function accessOf({ world }: Rules, properties: Properties, warn: Warn): Pick<Area, "guard" | "capacity"> {
  const guards = Object.keys(world.options.guards ?? {});
  const [guard, given] = [settingOf(properties, "guard"), settingOf(properties, "capacity")];
  if (guard !== undefined && !guards.includes(String(guard))) {
    warn(`nobody can pass, since the world lacks the guard ${quote(guard)}; ${choices(guards)}`);
  }
  const capacity = typeof given === "string" ? Number(given) : (given ?? 0);
  const fits = typeof capacity === "number" && Number.isInteger(capacity) && capacity >= 0;
  if (!fits) warn(`its capacity is ignored, since it must be a whole number, not ${quote(given)}`);
  return { guard: guard === undefined ? null : String(guard), capacity: (fits && capacity) || null };
}

/**
 * Returns the features of a zone or a map. In a map file, a feature that the game defines is written as a property of
 * that name.
 */
export function featuresOf({ catalog }: Rules, owner: Pick<Zone, "features" | "properties">, warn: Warn): Plain {
  const features: Plain = { ...owner.features };
  for (const [name, codec] of catalog.features) {
    const given = features[name] ?? settingOf(owner.properties, name);
    delete features[name];
    try {
      if (given !== undefined) features[name] = codec.check(given);
    } catch (error) {
      warn(`its feature ${name} is ignored: ${messageOf(error)}`);
    }
  }
  return features;
}
