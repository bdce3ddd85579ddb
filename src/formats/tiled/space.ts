import path from "node:path";
import { type Box, boxAround, boxOutline, type Point, type Shape } from "../../geometry/shapes.ts";
import type { Door, Marker, Portal, SpaceMap } from "../../space/map.ts";
import { shown } from "../files.ts";
import { unusedName } from "../names.ts";
import { artOf } from "./art.ts";
import { centreOf, FreeSpots, spotsIn } from "./entries.ts";
import { featuresOf } from "./features.ts";
import { layerFrame, toSpaceOutline } from "./frames.ts";
import type { PlacedMap, Reading } from "./model.ts";
import { type Exit, markerAt, type PlacedPortal, Places } from "./places.ts";
import { sameName } from "./properties.ts";
import { boxAroundAll, gapsBetween } from "./rectangles.ts";
import { wallsOf } from "./walls.ts";

/** One map file within a space. */
export interface Part {
  readonly file: string;
  readonly exits: readonly Exit[];
  readonly portals: readonly PlacedPortal[];
  /** The `to` of a door that leads to this entry, or with "" to the default one. Null if there is no such entry. */
  address(entry: string): string | null;
}

export interface TiledSpace {
  readonly map: SpaceMap;
  /** The map's own lists, to be filled once the spaces beyond are read. */
  readonly doors: Door[];
  readonly portals: Portal[];
  /** The space's own file first, and then for a `.world` its maps. */
  readonly parts: readonly Part[];
}

/** Makes one space of one map, or of the several maps of a `.world`. */
export function buildSpace(name: string, file: string, maps: readonly PlacedMap[], reading: Reading): TiledSpace {
  const { budget, warnings } = reading;
  const grounds = maps.map((map): Box => {
    const place = map.file === file ? shown(file) : `${shown(file)}, map ${shown(map.file)}`;
    for (const layer of map.layers) toSpaceOutline(layerFrame(map, layer), [0, 0], layer.place, budget);
    return boxAround(toSpaceOutline(map.toSpace, map.grid.outlineAround(map.extent), place, budget));
  });
  const bounds = boxAroundAll(grounds);
  const gaps = gapsBetween(grounds).map((gap) => ({ points: boxOutline(gap), solid: true }));
  const walls = maps.flatMap((map) => wallsOf(map, budget)).concat(gaps);
  const contents = maps.map((map) => new Places(map, reading));

  const spots = new FreeSpots(walls, bounds);
  let hasRoom = true;
  const freeSpot = (target: Shape | Point): Point => {
    const spot = hasRoom ? spots.near(target) : null;
    if (spot) return spot;
    hasRoom = false;
    warnings.add(shown(file), "no free spot was found for players to enter at");
    return "kind" in target ? spotsIn(target)[0]! : target;
  };
  const markersByMap = contents.map(({ markers, entryAreas }) =>
    markers.concat(entryAreas.map(({ owner, shape }) => markerAt(owner, freeSpot(shape)))),
  );
  const markers = markersByMap.flat();
  const [doors, portals]: [Door[], Portal[]] = [[], []];
  const map: SpaceMap = {
    name,
    file,
    bounds,
    walls,
    zones: contents.flatMap(({ zones }) => zones),
    markers,
    paths: contents.flatMap(({ paths }) => paths),
    doors,
    portals,
    entry: freeSpot(contents.find(({ start }) => start)?.start ?? centreOf(bounds)),
    properties: maps[0]!.properties,
    features: featuresOf({ ...maps[0]!, name: "", place: shown(maps[0]!.file) }, maps[0]!.file, warnings),
    artFile: file,
    art: artOf.bind(null, maps),
  };

  const address = (marker: Marker | undefined): string | null => (marker ? `${name}#${marker.name}` : null);
  const whole: Part = {
    file,
    exits: maps[0]!.file === file ? contents[0]!.exits : [],
    portals: maps[0]!.file === file ? contents[0]!.portals : [],
    address: (entry) => (entry === "" ? name : address(findMarker(markers, entry))),
  };
  if (maps[0]!.file === file) return { map, doors, portals, parts: [whole] };

  // The maps of a world often reuse an entry's name, so one that would be ambiguous gets a marker of its own.
  const members = maps.map((member, i): Part => {
    const stem = path.parse(member.file).name;
    const added = new Map<string, Marker>();
    const add = (label: string, make: () => Marker): string | null => {
      if (!added.has(label)) {
        added.set(label, { ...make(), name: unusedName(label, (taken) => markers.some((m) => m.name === taken)) });
        markers.push(added.get(label)!);
      }
      return address(added.get(label));
    };
    const start = (): Marker =>
      markerAt({ name: "", class: "", properties: {} }, freeSpot(contents[i]!.start ?? centreOf(grounds[i]!)));
    return {
      file: member.file,
      exits: contents[i]!.exits,
      portals: contents[i]!.portals,
      address(entry) {
        if (entry === "") return add(stem, start);
        const marker = findMarker(markersByMap[i]!, entry);
        if (!marker || findMarker(markers, marker.name) === marker) return address(marker);
        return add(`${stem}/${marker.name}`, () => marker);
      },
    };
  });
  return { map, doors, portals, parts: [whole, ...members] };
}

function findMarker(markers: readonly Marker[], name: string): Marker | undefined {
  return markers.find((marker) => marker.name === name) ?? markers.find((marker) => sameName(marker.name, name));
}
