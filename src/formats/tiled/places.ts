import { quote } from "../../base/errors.ts";
import { isWorldUrl } from "../../base/urls.ts";
import type { Outline, Point, Shape } from "../../geometry/shapes.ts";
import type { Marker, Path, Portal, Zone } from "../../space/map.ts";
import { snap } from "../values.ts";
import { featuresOf } from "./features.ts";
import { layerFrame, shapeFrame, tileObjectOutline, toSpaceOutline } from "./frames.ts";
import { chain, type Matrix } from "./matrix.ts";
import type { NamedObject, ObjectLayer, PlacedMap, Reading, Tile, TiledObject, TileLayer } from "./model.ts";
import { hasArea, outlineOf } from "./outlines.ts";
import { flagSetting, numberSetting, sameName, setting, textSetting, withClassDefaults } from "./properties.ts";
import { CellSet } from "./rectangles.ts";
import { forEachCell } from "./tile-data.ts";

const ZONE_SIDES = 64;
/** These say how a layer is walked on or drawn, so they do not make it a zone. */
const LAYER_SETTINGS = ["collides", "overhead"];

/** A door whose far side is not yet known. */
export interface Exit {
  readonly owner: NamedObject;
  readonly shape: Shape;
  readonly url: string;
  /** The name of the property that holds the URL. */
  readonly property: string;
  /** The URL is that of another world, and not of a map. */
  readonly abroad?: true;
}

/** A portal whose `to` is still as it was typed. */
export interface PlacedPortal extends Portal {
  readonly place: string;
}

/** An area where players arrive. It becomes a marker once the walls of the whole space are known. */
export interface EntryArea {
  readonly owner: NamedObject;
  readonly shape: Shape;
}

/** A thing that marks the default entry. */
export interface StartMark {
  readonly spot: Shape | Point;
  readonly place: string;
  /** The lowest rank counts. */
  readonly rank: number;
}

/** What one map's layers and objects mean, apart from walls and pictures. */
export class Places {
  readonly zones: Zone[] = [];
  readonly markers: Marker[] = [];
  readonly paths: Path[] = [];
  readonly exits: Exit[] = [];
  readonly portals: PlacedPortal[] = [];
  readonly entryAreas: EntryArea[] = [];
  /** The first of the best marks. */
  start: StartMark | null = null;
  readonly #map: PlacedMap;
  readonly #reading: Reading;

  constructor(map: PlacedMap, reading: Reading) {
    this.#map = map;
    this.#reading = reading;
    for (const layer of map.layers) {
      if (layer.kind === "tiles") {
        this.#addPainted(layer);
        this.#addTileZones(layer);
      } else if (layer.kind === "objects") {
        const isWall = map.conventions.layerWall(layer) !== null;
        const rank = map.conventions.startRank("startLayers", layer);
        for (const object of layer.objects) this.#addObject(object, layer, isWall, rank);
      }
    }
  }

  #addPainted(layer: TileLayer): void {
    const keys = Object.keys(withClassDefaults(layer.class, layer.properties));
    const isZone = keys.some((key) => !LAYER_SETTINGS.some((name) => sameName(key, name)));
    const rank = this.#startRank("startLayers", layer);
    if (!isZone && !isEntry(layer) && rank === Infinity) return;
    const cells = new CellSet();
    forEachCell(layer, (_, column, row) => cells.add(column, row));
    const shape = this.#shapeOfCells(cells, layer);
    if (shape.pieces.length === 0) return;
    if (isZone) this.#addZone(layer, shape);
    if (isEntry(layer)) this.entryAreas.push({ owner: layer, shape });
    this.#offerStart({ spot: shape, place: layer.place, rank });
  }

  /** Painted tiles that have a door or a sound become a zone, together with those that have the same properties. */
  #addTileZones(layer: TileLayer): void {
    const { conventions } = this.#map;
    const zones = new Map<string, { tile: Tile; cells: CellSet }>();
    const byGid = new Map<number, CellSet>();
    for (const [gid, use] of layer.tiles) {
      if (!use || !(conventions.door(use.tile) ?? conventions.sound(use.tile))) continue;
      const key = JSON.stringify([use.tile.class, use.tile.properties]);
      if (!zones.has(key)) zones.set(key, { tile: use.tile, cells: new CellSet() });
      byGid.set(gid, zones.get(key)!.cells);
    }
    if (byGid.size > 0) forEachCell(layer, (gid, column, row) => byGid.get(gid)?.add(column, row));
    for (const [i, { tile, cells }] of [...zones.values()].entries()) {
      const name = `${layer.name} ${conventions.door(tile) ? "door" : "sound"}${zones.size > 1 ? ` ${i + 1}` : ""}`;
      this.#addZone({ ...tile, name: name.trim() }, this.#shapeOfCells(cells, layer));
    }
  }

  #shapeOfCells(cells: CellSet, layer: TileLayer): Shape & { kind: "tiles" } {
    const frame = layerFrame(this.#map, layer);
    const pieces = Array.from(cells.outlines(this.#map.grid), (piece) => this.#toSpaceOutline(frame, piece, layer));
    return { kind: "tiles", pieces };
  }

  /** An entry without a name could be reached in no other way, so it ranks as one named `start`. */
  #startRank(setting: "startLayers" | "startObjects", owner: NamedObject): number {
    return Math.min(
      this.#map.conventions.startRank(setting, owner),
      owner.name === "" && isEntry(owner) ? 0 : Infinity,
    );
  }

  #offerStart(mark: StartMark): void {
    if (mark.rank < (this.start?.rank ?? Infinity)) this.start = mark;
  }

  #addObject(object: TiledObject, layer: ObjectLayer, layerIsWall: boolean, layerRank: number): void {
    const { name, properties, form } = object;
    if (form === "polygon" && object.points.length < 6) {
      const cause = `a polygon needs three points and this has ${object.points.length / 2}, so it is not a zone`;
      this.#reading.warnings.add(object.place, cause);
    }
    const onlyAWall = layerIsWall && (hasArea(object) || outlineOf(object, 4).length > 0);
    if (form === "text" || onlyAWall) return;
    const { grid } = this.#map;
    const toSpace = layerFrame(this.#map, layer);
    const frame = chain(shapeFrame(object, grid.projection), toSpace);
    let spot: Shape | Point | null = null;

    if (form === "polyline") {
      this.paths.push({
        name,
        class: object.class,
        points: this.#toSpaceOutline(frame, object.points, object),
        properties,
      });
      this.#addExit(object, null);
    } else if (form !== "tile" && hasArea(object)) {
      const shape = this.#shapeOf(object, frame);
      this.#addZone(object, shape);
      if (isEntry(object)) this.entryAreas.push({ owner: object, shape });
      spot = shape;
    } else {
      const [x = 0, y = 0] = this.#toSpaceOutline(frame, [0, 0], object);
      spot = { x, y };
      this.markers.push(markerAt(object, spot, Math.atan2(frame[1], frame[0]) + 0));
      this.portals.push(...portalAt(object, this.markers.at(-1)!));
      const box = hasArea(object) ? this.#toSpaceOutline(toSpace, tileObjectOutline(object, grid), object) : null;
      this.#addExit(object, box && { kind: "polygon", points: box });
    }
    const rank = Math.min(this.#startRank("startObjects", object), layerRank);
    if (spot) this.#offerStart({ spot, place: object.place, rank });
  }

  #shapeOf(object: TiledObject, frame: Matrix): Shape {
    const points = this.#toSpaceOutline(frame, outlineOf(object, ZONE_SIDES), object);
    const [a, b, c, d] = frame;
    const staysRound = Math.abs(a - d) + Math.abs(b + c) < 1e-12;
    const isRound = (object.form === "ellipse" || object.form === "capsule") && object.width === object.height;
    if (!isRound || !staysRound) return { kind: "polygon", points };
    const [x = 0, y = 0] = this.#toSpaceOutline(frame, [object.width / 2, object.height / 2], object);
    return { kind: "circle", x, y, radius: snap((Math.abs(object.width) / 2) * Math.hypot(a, b)) };
  }

  #addZone(saved: NamedObject, shape: Shape): void {
    const { name, place } = saved;
    const owner: NamedObject = {
      name,
      class: saved.class,
      properties: withClassDefaults(saved.class, saved.properties),
      place,
    };
    this.zones.push({
      name,
      class: owner.class,
      priority: numberSetting(owner, "priority") ?? 0,
      shape,
      features: featuresOf(owner, this.#map, this.#reading.warnings),
      properties: owner.properties,
    });
    this.#addExit(owner, shape);
  }

  #addExit(owner: NamedObject, shape: Shape | null): void {
    const link = this.#map.conventions.door(owner);
    const { warnings } = this.#reading;
    const world = textSetting(owner, "worldUrl");
    if (shape && textSetting(owner, "portalTo")) warnings.add(owner.place, "only a point can be a portal");
    if (world !== undefined && shape && isWorldUrl(world) && URL.canParse(world))
      this.exits.push({ owner, shape, url: world, property: "worldUrl", abroad: true });
    else if (world !== undefined) warnings.add(owner.place, `worldUrl needs an area and a URL, and is ${quote(world)}`);
    else if (link === undefined) {
      if (sameName(owner.class, "door")) warnings.add(owner.place, "it has no exitUrl, so the door leads nowhere");
    } else if (shape) this.exits.push({ owner, shape, ...link });
    else warnings.add(owner.place, `it has ${link.property} but no area, so it is not a door`);
  }

  #toSpaceOutline(frame: Matrix, points: Outline, owner: NamedObject): Outline {
    return toSpaceOutline(frame, points, owner.place, this.#reading.budget);
  }
}

export function markerAt(owner: Omit<NamedObject, "place">, { x, y }: Point, heading = 0): Marker {
  return { name: owner.name, class: owner.class, x, y, z: 0, heading, properties: owner.properties };
}

function portalAt(owner: NamedObject, { name, x, y, z, heading }: Marker): PlacedPortal[] {
  const to = textSetting(owner, "portalTo");
  if (to === undefined) return [];
  const [key, guard] = [textSetting(owner, "portalKey"), textSetting(owner, "guard")];
  const [radius, opening] = [numberSetting(owner, "portalRadius"), numberSetting(owner, "portalOpening")];
  const [bothWays, door] = [flagSetting(owner, "portalBothWays"), flagSetting(owner, "portalDoor")];
  return [{ name, x, y, z, heading, to, key, guard, radius, opening, bothWays, door, place: owner.place }];
}

/** A game may use a `start` property for a time or a number, so other values are not an error. */
function isEntry(owner: NamedObject): boolean {
  const isSet = (name: string): boolean => [true, "true"].some((yes) => setting(owner, name) === yes);
  return sameName(owner.name, "start") || isSet("start") || isSet("startLayer");
}
