import type { Point } from "../../geometry/shapes.ts";
import type { Properties } from "../../space/map.ts";
import { isRecord } from "../json.ts";
import type { Picture, Reading, Tile, TiledObject, TileLook, TileStyle, TileUse } from "./model.ts";
import type { TiledNode } from "./node.ts";
import { classOf } from "./objects.ts";
import { MAX_PIXELS, readPicture } from "./pictures.ts";
import { type PropertyScope, readDictionary, readProperties } from "./properties.ts";

/** The bits of a gid that are not flips. */
export const MAX_TILE_ID = 0x0fff_ffff;

const ANCHORS = ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];

interface Surroundings extends PropertyScope {
  readonly reading: Reading;
  /** Collision shapes are objects, and may have templates like any other. */
  object(node: TiledNode, tileOf: (gid: number) => TileUse | null): TiledObject;
}

/** One picture cut into tiles, or a collection with a picture for each. */
export class Tileset {
  readonly #surroundings: Surroundings;
  readonly #node: TiledNode;
  readonly #style: TileStyle;
  readonly #sheet: Picture | null;
  readonly #described = new Map<number, TiledNode>();
  readonly #tiles = new Map<number, Tile | null>();

  constructor(node: TiledNode, surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#node = node;
    this.#style = readStyle(node);
    this.#sheet = readPicture(node, surroundings.reading.warnings);
    const early = node.get("tiles");
    const tiles = isRecord(early)
      ? Object.entries(early).map(([id, tile]) => node.inner(`tile ${id}`, isRecord(tile) ? { ...tile, id } : tile))
      : node.list("tiles", "tile");
    for (const tile of tiles) this.#described.set(tile.integer("id", 0, MAX_TILE_ID), tile);
  }

  /** Null if there is no such tile. Read on first use, so that the unused pictures of a collection are not missed. */
  tile(id: number): Tile | null {
    if (!this.#tiles.has(id)) this.#tiles.set(id, this.#read(id));
    return this.#tiles.get(id) ?? null;
  }

  #read(id: number): Tile | null {
    const node = this.#described.get(id);
    const look = this.#lookOf(id);
    if (!look && !node && id >= this.#node.integer("tilecount", 0, MAX_TILE_ID, 0)) return null;
    const savedProperties = { ...this.#earlyProperties(id), ...(node && readProperties(node, this.#surroundings)) };
    const className = node ? classOf(node) : "";
    const { place } = node ?? this.#node;
    return {
      style: this.#style,
      class: className,
      place,
      savedProperties,
      properties: this.#surroundings.project.withDefaults(className, ["tile"], savedProperties, place),
      frames: node ? this.#framesOf(node) : [],
      shapes: Array.from(node?.child("objectgroup")?.list("objects", "object") ?? [], (shape) =>
        this.#surroundings.object(shape, () => null),
      ),
      ...(look ?? { picture: null, source: null, ...this.#size() }),
    };
  }

  #lookOf(id: number): TileLook | null {
    if (this.#sheet) return this.#cut(this.#sheet, id);
    const node = this.#described.get(id);
    return node ? this.#ownPicture(node) : null;
  }

  #framesOf(tile: TiledNode): Tile["frames"] {
    const { budget, warnings } = this.#surroundings.reading;
    const holder = tile.xml ? tile.child("animation") : tile;
    return [...(holder?.list("animation", "frame") ?? [])].flatMap((frame) => {
      budget.spend("frames of animations", 1, frame.place);
      const id = frame.integer("tileid", 0, MAX_TILE_ID);
      const durationMs = frame.number("duration");
      const look = this.#lookOf(id);
      if (!look) warnings.add(tile.place, `its animation shows tile ${id}, which the tileset lacks`);
      return look && durationMs > 0 ? { ...look, durationMs } : [];
    });
  }

  #size(): { width: number; height: number } {
    return {
      width: this.#node.integer("tilewidth", 1, MAX_PIXELS),
      height: this.#node.integer("tileheight", 1, MAX_PIXELS),
    };
  }

  #cut(sheet: Picture, id: number): TileLook | null {
    const { width, height } = this.#size();
    const margin = this.#node.integer("margin", 0, MAX_PIXELS, 0);
    const spacing = this.#node.integer("spacing", 0, MAX_PIXELS, 0);
    const columns =
      this.#node.integer("columns", 0, MAX_PIXELS, 0) ||
      Math.floor((sheet.width - margin + spacing) / (width + spacing));
    if (columns < 1 || sheet.height === 0) return { picture: null, source: null, width, height };
    const x = margin + (id % columns) * (width + spacing);
    const y = margin + Math.floor(id / columns) * (height + spacing);
    return y + height > sheet.height ? null : { picture: sheet.file, source: [x, y, width, height], width, height };
  }

  #ownPicture(node: TiledNode): TileLook | null {
    const picture = readPicture(node, this.#surroundings.reading.warnings);
    if (!picture) return null;
    const [x, y, partWidth, partHeight] = ["x", "y", "width", "height"].map((key) =>
      node.integer(key, 0, MAX_PIXELS, 0),
    );
    const width = partWidth || picture.width || this.#size().width;
    const height = partHeight || picture.height || this.#size().height;
    const whole = !x && !y && width === picture.width && height === picture.height;
    return { picture: picture.file, source: whole ? null : [x!, y!, width, height], width, height };
  }

  #earlyProperties(id: number): Properties {
    const values = this.#node.child("tileproperties")?.child(String(id));
    const types = this.#node.child("tilepropertytypes")?.get(String(id));
    return values ? readDictionary(values, values.values, types, this.#surroundings) : {};
  }
}

function readStyle(node: TiledNode): TileStyle {
  const offset = node.child("tileoffset");
  const grid = node.child("grid");
  const anchor = ANCHORS.indexOf(node.choice("objectalignment", ["unspecified", ...ANCHORS], "unspecified"));
  const pair = (from: TiledNode, x: string, y: string, low: number): Point => ({
    x: from.integer(x, low, MAX_PIXELS, 0),
    y: from.integer(y, low, MAX_PIXELS, 0),
  });
  return {
    offset: offset ? pair(offset, "x", "y", -MAX_PIXELS) : { x: 0, y: 0 },
    anchor: anchor < 0 ? null : { x: (anchor % 3) / 2, y: Math.floor(anchor / 3) / 2 },
    fillsCell: node.choice("tilerendersize", ["tile", "grid"], "tile") === "grid",
    keepsAspect: node.choice("fillmode", ["stretch", "preserve-aspect-fit"], "stretch") !== "stretch",
    isometricCell:
      grid?.choice("orientation", ["orthogonal", "isometric"], "orthogonal") === "isometric"
        ? pair(grid, "width", "height", 1)
        : null,
  };
}
