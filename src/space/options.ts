import { InputError, messageOf, quote } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys, checkRange } from "../base/options.ts";
import { isWorldUrl } from "../base/urls.ts";
import type { Catalog } from "../game/catalog.ts";
import type { DoorOptions, MarkerOptions, SpaceOptions, ZoneOptions } from "../game/places.ts";
import type { Outline, Shape } from "../geometry/shapes.ts";
import { checkWithin } from "../schema/containers.ts";
import type { Codec, Plain } from "../schema/field.ts";
import { t } from "../schema/t.ts";
import { checkBoundary, checkVector } from "./boundaries/checks.ts";
import {
  type Door,
  type Features,
  type Marker,
  type Properties,
  type Property,
  type SpaceMap,
  type SphericalDoor,
  VOICE_MODES,
  type Zone,
} from "./map.ts";
import { checkPortal, checkWorldUrl } from "./portals/checks.ts";

const name = t.string(200);
const triple = t.list(t.f64(), 3);
const plants = { name, count: t.u32(), minHeight: t.f64(1), maxHeight: t.f64(1) };

const BUILT_IN_FEATURES: Readonly<Record<keyof Features, { readonly codec: Codec<unknown> }>> = {
  fog: t.record({ near: t.f64(), far: t.f64(100), color: triple }),
  ambientLight: t.record({ color: triple }),
  directionalLight: t.record({ direction: triple, diffuse: triple, specular: triple }),
  sounds: t.list(t.record({ url: t.string(2048), volume: t.f64(1), loop: t.bool() })),
  forests: t.list(
    t.record({ name, seed: t.f64(), windSpeed: t.f64(), windDirection: triple, trees: t.list(t.record(plants)) }),
  ),
  grass: t.record({ name, seed: t.f64(), plants: t.list(t.record({ ...plants, color: triple })) }),
  water: t.record({ height: t.f64() }),
  voice: t.enum(VOICE_MODES),
};
const TRIPLES = ["color", "direction", "diffuse", "specular", "windDirection"];
const marker = t.record({
  name,
  class: name,
  x: t.f64(),
  y: t.f64(),
  z: t.f64(),
  heading: t.f64(),
  pitch: t.f64(),
  roll: t.f64(),
}).codec;
const door = t.record({ name, to: t.string(400), onRequest: t.bool(), guard: name, capacity: t.u32() }).codec;
const label = t.record({ name, class: name, priority: t.f64() }).codec;

/** A polygon has fewer than three points. This is a warning in a world's definition, and an error in a handler. */
class NoArea extends InputError {}

/** Validates the zones, doors, markers and other things in a space's options, and returns the map with them added. */
export function applySpaceOptions(
  catalog: Catalog,
  map: SpaceMap,
  options: SpaceOptions,
  warn: (text: string) => void,
): SpaceMap {
  const each = <In, Out>(what: string, given: readonly In[] = [], check: (item: In) => Out): Out[] =>
    given.flatMap((item) => {
      try {
        return [check(item)];
      } catch (error) {
        const message = `the ${what} ${quote((item as Plain | null)?.name)} of the space ${quote(map.name)}: ${messageOf(error)}`;
        if (!(error instanceof NoArea)) throw new InputError(message);
        warn(message);
        return [];
      }
    });
  const [features] = each("features", [{ name: "features" }], () => checkFeatures(catalog, options.features ?? {}));
  const doors = each("door", options.doors, checkDoor);
  for (const boundary of map.boundaries ?? []) {
    for (const type of boundary.entities ?? []) {
      if (catalog.types.some(({ name }) => name === type)) continue;
      warn(
        `the boundary ${quote(boundary.name)} of the space ${quote(map.name)}: the game has no entity ${quote(type)}`,
      );
    }
  }
  const count = map.boundaries?.length ?? 0;
  const boundaries = options.boundaries?.map((given, index) => ({ name: `boundary ${count + index + 1}`, ...given }));
  const walls = options.walls?.map((points, index) => ({ name: index + 1, points }));
  return {
    ...map,
    walls: [...map.walls, ...each("wall", walls, ({ points }) => ({ points: checkOutline(points), solid: true }))],
    boundaries: [...(map.boundaries ?? []), ...each("boundary", boundaries, (given) => checkBoundary(catalog, given))],
    sphericalDoors: [...(map.sphericalDoors ?? []), ...doors.filter((door) => "center" in door)],
    zones: [...map.zones, ...each("zone", options.zones, (zone) => checkZone(catalog, zone))],
    doors: [...map.doors, ...doors.filter((door) => "shape" in door)],
    portals: each("portal", [...(map.portals ?? []), ...(options.portals ?? [])], checkPortal),
    markers: [...map.markers, ...each("marker", options.markers, checkMarker)],
    features: { ...map.features, ...features },
  };
}

/** Validates a zone, and returns a deep copy. */
export function checkZone(catalog: Catalog, { shape, features = {}, properties = {}, ...rest }: ZoneOptions): Zone {
  return {
    ...label.check(rest),
    shape: checkShape(shape),
    features: checkFeatures(catalog, features),
    properties: checkProperties(properties),
  };
}

function checkDoor({ shape, delay, ...rest }: DoorOptions): Door | SphericalDoor {
  const { name, to, ...properties } = door.check(rest);
  if (isWorldUrl(to)) checkWorldUrl(to);
  if (shape?.kind !== "sphere") {
    if (delay !== undefined) throw new InputError("only a door whose shape is a sphere has a delay");
    return { name, to, shape: checkShape(shape), properties };
  }
  if (properties.onRequest) throw new InputError("a door whose shape is a sphere cannot be onRequest");
  const center = checkVector([shape.x, shape.y, shape.z], "a sphere's x, y and z");
  const radius = checkRange(shape.radius, 0, LIMITS.coordinateMetres, "a sphere's radius");
  return { name, to, center, radius, delay: checkRange(delay ?? 0, 0, 1e6, "the delay"), properties };
}

function checkMarker({ properties = {}, ...rest }: MarkerOptions): Marker {
  return { ...marker.check(rest), properties: checkProperties(properties) };
}

export function checkFeatures({ features: own }: Catalog, given: object): Features {
  checkKeys(given, [...Object.keys(BUILT_IN_FEATURES), ...own.keys()], "features");
  const features: Plain = {};
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue;
    features[key] = checkWithin(own.get(key) ?? BUILT_IN_FEATURES[key as keyof Features].codec, value, key);
    checkTriples(features[key], key);
  }
  return features;
}

function checkTriples(value: unknown, path: string): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, part] of Object.entries(value)) {
    if (TRIPLES.includes(key) && part.length !== 3) throw new InputError(`${path}.${key} must be three numbers`);
    checkTriples(part, `${path}.${key}`);
  }
}

const coordinate = (value: unknown): number =>
  checkRange(value, -LIMITS.coordinateMetres, LIMITS.coordinateMetres, "a coordinate");

function checkOutline(points: Outline): Outline {
  if (!Array.isArray(points) || points.length % 2 === 1) {
    throw new InputError("a polygon's points must be a list of x, y, x, y, …");
  }
  if (points.length < 6) throw new NoArea(`a polygon needs at least three points, not ${points.length / 2}`);
  return points.map(coordinate);
}

export function checkShape(shape: Shape): Shape {
  if (shape?.kind === "polygon") return { kind: shape.kind, points: checkOutline(shape.points) };
  if (shape?.kind === "tiles" && shape.pieces?.length > 0)
    return { kind: shape.kind, pieces: shape.pieces.map(checkOutline) };
  if (shape?.kind !== "circle") throw new InputError('a shape must have the kind "polygon", "circle" or "tiles"');
  const radius = checkRange(shape.radius, 0, LIMITS.coordinateMetres, "a circle's radius");
  return { kind: shape.kind, x: coordinate(shape.x), y: coordinate(shape.y), radius };
}

export function checkProperties(properties: Properties): Properties {
  const check = (value: unknown, path: string, depth: number): Property => {
    if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value))
      return value as Property;
    if (Array.isArray(value) && depth < 16) return value.map((item) => check(item, path, depth + 1));
    if (value?.constructor !== Object || depth >= 16)
      throw new InputError(`${path} must be JSON data, not ${quote(value)}`);
    const entries = Object.entries(value as Plain).filter(([, item]) => item !== undefined);
    return Object.fromEntries(entries.map(([key, item]) => [key, check(item, `${path}.${key}`, depth + 1)]));
  };
  return check({ ...properties }, "properties", 0) as Properties;
}
