import type { MapSet, SpaceMap } from "../../space/map.ts";
import { extensionOf } from "../files.ts";
import { type EntryFields, featuresFrom, fieldsOf, pathFrom, withoutDefaults } from "./entries.ts";
import { printJson, printYaml } from "./print.ts";
import { LISTS, VERSION } from "./schema.ts";
import { isUsuallyNorthUp } from "./space.ts";

/** Prints these maps as a world file that is to be saved at `file`. Art, terrain and sounds stay in their own files. */
export function printWorld(file: string, { maps }: MapSet): string {
  const world = { marchland: VERSION, spaces: new Map(maps.map((map) => [map.name, entryOf(file, map)])) };
  return `${extensionOf(file) === ".json" ? printJson(world) : printYaml(world)}\n`;
}

function entryOf(file: string, map: SpaceMap): EntryFields {
  const { bounds, dimensions, entry, regions, terrain, artFile, northUp = false } = map;
  const unlessEmpty = (value: object): object | undefined => (Object.keys(value).length > 0 ? value : undefined);
  const lists = [...LISTS, "paths" as const].map((list) => {
    return [list, unlessEmpty((map[list] ?? []).map((item) => withoutDefaults(list, fieldsOf(file, item))))];
  });
  return {
    dimensions,
    northUp: northUp === isUsuallyNorthUp(map) ? undefined : northUp,
    bounds: bounds ?? (terrain && !regions ? null : undefined),
    entry,
    art: artFile && pathFrom(file, artFile),
    terrain: terrain?.map(({ file: heights, x, y }) => ({ file: pathFrom(file, heights!), x, y })),
    regions,
    features: unlessEmpty(featuresFrom(file, map.features)),
    properties: unlessEmpty(map.properties),
    ...Object.fromEntries(lists),
    walls: unlessEmpty(map.walls.map(({ points, solid }) => (solid ? { solid, points } : { points }))),
  };
}
