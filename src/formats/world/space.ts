import { InputError, quote } from "../../base/errors.ts";
import { isWorldUrl } from "../../base/urls.ts";
import { type Box, boxAround, boxOutline, type Shape } from "../../geometry/shapes.ts";
import { fillBoundary } from "../../space/boundaries/checks.ts";
import type { Features, SpaceMap } from "../../space/map.ts";
import { checkPortal, checkWorldUrl } from "../../space/portals/checks.ts";
import type { PlacedHeightfield } from "../../space/terrain/heightfield.ts";
import { isRemote, resolveFrom } from "../files.ts";
import { MAX_METRES } from "../limits.ts";
import { type Start, withAdditions } from "../start/additions.ts";
import type { Warnings } from "../warnings.ts";
import { arrange, type ListOrigin } from "./lists.ts";
import type { List, ShapeEntry, SpaceEntry } from "./schema.ts";
import type { Source } from "./source.ts";
import { type DocumentPath, formatPath } from "./validate.ts";

export type Item<L extends List> = NonNullable<SpaceMap[L]>[number];
export type Origins = Record<List, readonly ListOrigin[]>;

/** Runs a check, and adds the position in this file to any error that it throws. */
export function within<T>(source: Source, path: DocumentPath, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) source.fail(path, `${formatPath(path)}: ${error.message}`);
    throw error;
  }
}

/** Applies a space's entry in the file on top of `base`, which is the included map or empty ground. */
export function buildSpace(
  source: Source,
  space: SpaceEntry,
  base: SpaceMap,
  terrain: readonly PlacedHeightfield[] | undefined,
  warnings: Warnings,
): { map: SpaceMap; origins: Origins } {
  const at = ["spaces", base.name];
  const origins: Partial<Origins> = {};
  const merged = <L extends List>(
    list: L,
    make: (entry: Omit<SpaceEntry[L][number], "replaces">, index: number) => Item<L>,
  ): Item<L>[] => {
    const theirs: readonly Item<L>[] = base[list] ?? [];
    const arranged = arrange(source, at, space, list, theirs, warnings);
    origins[list] = arranged;
    return arranged.map(({ included, own }, index) => {
      if (own === undefined) return theirs[included!]!;
      const { replaces: _, ...entry } = space[list][own] as SpaceEntry[L][number];
      return within(source, [...at, list, own], () => make(entry, index));
    });
  };
  const located = (features: Features): Features => {
    const sounds = features.sounds?.map((sound) => {
      if (isRemote(sound.url)) return sound;
      warnings.find(source.file, "sound", sound.url);
      return { ...sound, url: resolveFrom(source.file, sound.url) };
    });
    return sounds ? { ...features, sounds } : features;
  };

  const regions = space.regions ? [...(base.regions ?? []), ...space.regions] : base.regions;
  const markers = merged("markers", (marker) => marker);
  const fresh = space.include === undefined;
  const usualBounds = fresh && !regions && terrain?.length ? boxAroundTerrain(terrain) : base.bounds;
  const bounds = space.bounds === undefined ? usualBounds : space.bounds;
  const map: SpaceMap = {
    ...base,
    bounds,
    regions,
    terrain: terrain ?? base.terrain,
    dimensions: space.dimensions ?? base.dimensions,
    northUp: space.northUp ?? (fresh ? isUsuallyNorthUp({ ...space, terrain }) : base.northUp),
    features: { ...base.features, ...located(space.features) },
    properties: { ...base.properties, ...space.properties },
    walls: [...base.walls, ...space.walls],
    paths: [...base.paths, ...space.paths],
    markers,
    zones: merged("zones", (zone) => ({ ...zone, shape: shapeOf(zone.shape), features: located(zone.features) })),
    doors: merged("doors", (door) => leading({ ...door, shape: shapeOf(door.shape) })),
    sphericalDoors: merged("sphericalDoors", leading),
    boundaries: merged("boundaries", ({ name, ...rest }, i) =>
      fillBoundary({ name: name ?? `boundary ${i + 1}`, ...rest }),
    ),
    portals: merged("portals", checkPortal),
  };
  const start = startOf(source, at, space, fresh ? regions : undefined);
  return {
    map: withAdditions(base, map, `${source.placeOf([...at, "walls"])}, walls`, start),
    origins: origins as Origins,
  };
}

export function isUsuallyNorthUp(space: Pick<SpaceMap, "regions" | "terrain" | "dimensions">): boolean {
  return space.regions !== undefined || space.terrain !== undefined || space.dimensions === 3;
}

/** The start that the space itself gives, which overrides that of an included map. */
function startOf(source: Source, at: DocumentPath, space: SpaceEntry, regions: SpaceMap["regions"]): Start | undefined {
  const from = (what: string, ...path: DocumentPath): string => `${source.placeOf([...at, ...path])}, ${what}`;
  if (space.entry) return { entry: space.entry, entrySource: from("entry", "entry") };
  const index = space.markers.findLastIndex(({ name }) => name === "start");
  if (index >= 0) {
    const { x, y, z, heading } = space.markers[index]!;
    return { entry: { x, y, z, heading }, entrySource: from('marker "start"', "markers", index) };
  }
  if (!regions?.[0]) return undefined;
  const { name, x, y, size = 256, landing = { x: size / 2, y: size / 2 } } = regions[0];
  const entry = { ...landing, x: x + landing.x, y: y + landing.y };
  return { entry, entrySource: from(`region ${quote(name)}`, "regions", 0) };
}

function boxAroundTerrain(pieces: readonly PlacedHeightfield[]): Box {
  return boxAround(pieces.flatMap(({ x, y, heights: { size } }) => [x, y, x + size, y + size]));
}

function shapeOf(shape: ShapeEntry): Shape {
  if (shape.kind !== "rectangle") return shape;
  const box = { minX: shape.x, minY: shape.y, maxX: shape.x + shape.width, maxY: shape.y + shape.height };
  const reach = Math.max(box.maxX, box.maxY);
  if (reach > MAX_METRES) throw new InputError(`its rectangle reaches ${quote(reach)}, beyond ${MAX_METRES} m`);
  return { kind: "polygon", points: boxOutline(box) };
}

function leading<Way extends { readonly to: string }>(way: Way): Way {
  if (isWorldUrl(way.to)) checkWorldUrl(way.to);
  return way;
}
