import { boxOutline } from "../../geometry/shapes.ts";
import { NO_ART, type SpaceMap, type Zone } from "../../space/map.ts";
import { spaceName } from "../names.ts";
import { checkRegions, type RegionDefinition } from "./region-definition.ts";

/** The default of OpenSimulator. */
const DEFAULT_WATER_HEIGHT = 20;

/** There must be at least one region. */
export function spaceOf(file: string, definitions: readonly RegionDefinition[]): SpaceMap {
  checkRegions(definitions);
  const terrain = definitions.flatMap(({ region: { x, y }, terrain }) =>
    terrain ? [{ x, y, heights: terrain.load(), file: terrain.file ?? file }] : [],
  );
  const usual = terrain.length > 0 ? DEFAULT_WATER_HEIGHT : undefined;
  const levels = definitions.map(({ waterHeight }) => waterHeight ?? usual);
  const sea = levels.find((level) => level !== undefined);
  const waters = definitions.flatMap((definition, i) => {
    const level = levels[i];
    return level === undefined || level === sea ? [] : [waterZone(definition, level)];
  });
  const { x, y, size, landing = { x: size / 2, y: size / 2 } } = definitions[0]!.region;
  return {
    name: spaceName(file, []),
    file,
    bounds: null,
    northUp: true,
    regions: definitions.map(({ region }) => region),
    terrain,
    walls: [],
    zones: [...definitions.flatMap(({ parcels = [] }) => parcels), ...waters],
    markers: [],
    paths: [],
    doors: [],
    entry: { ...landing, x: x + landing.x, y: y + landing.y },
    entrySource: `${definitions[0]!.place}, the landing point of the first region`,
    properties: {},
    features: sea === undefined ? {} : { water: { height: sea } },
    art: () => NO_ART,
  };
}

/** It ranks below the parcels and a game's own zones, as the space's water does. */
function waterZone({ region: { name, x, y, size } }: RegionDefinition, height: number): Zone {
  const points = boxOutline({ minX: x, minY: y, maxX: x + size, maxY: y + size });
  const features = { water: { height } };
  return { name, class: "water", priority: -1, shape: { kind: "polygon", points }, features, properties: {} };
}
