import path from "node:path";
import { type Box, boxAround, boxOutline, type Outline, type Point, type Shape } from "../../geometry/shapes.ts";
import type { Door, Marker, Portal, SpaceMap } from "../../space/map.ts";
import { shown } from "../files.ts";
import { unusedName } from "../names.ts";
import { centreOf, FreeSpots, spotsIn } from "../start/free-spots.ts";
import { artOf } from "./art.ts";
import { noStartAdvice, noWallsAdvice } from "./conventions/advice.ts";
import { FLOOR_LAYER } from "./conventions/table.ts";
import { featuresOf } from "./features.ts";
import { layerFrame, toSpaceOutline } from "./frames.ts";
import { transform } from "./matrix.ts";
import type { PlacedMap, Reading } from "./model.ts";
import { type Exit, markerAt, type PlacedPortal, Places, type StartMark } from "./places.ts";
import { sameName } from "./properties.ts";
import { boxAroundAll, CellSet, gapsBetween } from "./rectangles.ts";
import { forEachCell } from "./tile-data.ts";
import { hasUnusedShapes, wallSourcesOf, wallsOf } from "./walls.ts";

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
  for (const map of maps.filter((each) => each.conventions.given.tileShapes === undefined && hasUnusedShapes(each))) {
    const cause = `it has a layer named ${FLOOR_LAYER}, so as in WorkAdventure its tiles' collision shapes are not walls`;
    warnings.add(
      shown(map.file),
      `${cause}. To choose, set tileShapes in the conventions of the world file or the space`,
    );
  }
  const contents = maps.map((map) => new Places(map, reading));

  const spots = new FreeSpots(walls, bounds);
  let hasRoom = true;
  const freeSpot = (target: Shape | Point, find = (): Point | null => spots.near(target)): Point => {
    const spot = hasRoom ? find() : null;
    if (spot) return spot;
    hasRoom = false;
    warnings.add(shown(file), "no free spot was found for players to enter at");
    return "kind" in target ? spotsIn(target)[0]! : target;
  };
  const entryOf = (start: StartMark | null, ground: Box, of: readonly PlacedMap[]): Point =>
    start
      ? freeSpot(start.spot)
      : freeSpot(centreOf(ground), () => spots.inLargestArea(ground, () => of.flatMap(floorOf)));
  const start = contents.flatMap((each) => each.start ?? []).sort((a, b) => a.rank - b.rank)[0] ?? null;
  const located = (advice: string | undefined): string | undefined => advice && `${shown(file)}: ${advice}`;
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
    wallSources: () => [
      ...maps.flatMap(wallSourcesOf),
      ...(gaps.length > 0 ? [{ source: `${shown(file)}: the ground between its maps`, walls: gaps }] : []),
    ],
    zones: contents.flatMap(({ zones }) => zones),
    markers,
    paths: contents.flatMap(({ paths }) => paths),
    doors,
    portals,
    entry: entryOf(start, bounds, maps),
    entrySource: start?.place,
    floor: () => maps.flatMap(floorOf),
    noWallsWarning: walls.length > gaps.length ? undefined : located(noWallsAdvice(maps)),
    noStartWarning: start ? undefined : located(noStartAdvice(maps)),
    properties: maps[0]!.properties,
    features: featuresOf({ ...maps[0]!, name: "", place: shown(maps[0]!.file) }, maps[0]!, warnings),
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
    const entryMarker = (): Marker =>
      markerAt({ name: "", class: "", properties: {} }, entryOf(contents[i]!.start, grounds[i]!, [member]));
    return {
      file: member.file,
      exits: contents[i]!.exits,
      portals: contents[i]!.portals,
      address(entry) {
        if (entry === "") return add(stem, entryMarker);
        const marker = findMarker(markersByMap[i]!, entry);
        if (!marker || findMarker(markers, marker.name) === marker) return address(marker);
        return add(`${stem}/${marker.name}`, () => marker);
      },
    };
  });
  return { map, doors, portals, parts: [whole, ...members] };
}

/** The cells that a drawn layer paints. Layer offsets are ignored, since this only tells a room from the void. */
function floorOf(map: PlacedMap): Outline[] {
  const cells = new CellSet();
  for (const layer of map.layers) {
    if (layer.kind === "tiles" && layer.drawn) forEachCell(layer, (_, column, row) => cells.add(column, row));
  }
  return Array.from(cells.outlines(map.grid), (points) => transform(map.toSpace, points));
}

function findMarker(markers: readonly Marker[], name: string): Marker | undefined {
  return markers.find((marker) => marker.name === name) ?? markers.find((marker) => sameName(marker.name, name));
}
