import { boxOutline, type Outline } from "../../geometry/shapes.ts";
import { refuse } from "../files.ts";
import { MAX_METRES } from "../limits.ts";
import type { TileGrid } from "./grid.ts";
import type { TiledBudget } from "./limits.ts";
import { apply, chain, IDENTITY, linear, type Matrix, rotation, scaling, transform, translation } from "./matrix.ts";
import type { Layer, PlacedMap, TiledObject, TileUse } from "./model.ts";

const FLIP_X = 8;
const FLIP_Y = 4;
/** On hexagonal maps this turns the tile by 60 degrees instead. */
const FLIP_DIAGONAL = 2;
const TURN_120 = 1;
const SWAP_AXES: Matrix = [0, 1, 1, 0, 0, 0];

/** From the screen, as the layer's contents see it, to metres. */
export function layerFrame(map: PlacedMap, layer: Layer): Matrix {
  return chain(translation(layer.offset.x, layer.offset.y), map.toSpace);
}

/** From the coordinates of a shape's points to the screen. */
export function shapeFrame(object: TiledObject, projection: Matrix): Matrix {
  const { x, y } = apply(projection, object.x, object.y);
  return chain(linear(projection), rotation(object.rotation), translation(x, y));
}

/** From a tile object's bottom left corner to the screen. Its picture stands upright, unprojected. */
function standingFrame(object: TiledObject, grid: TileGrid): Matrix {
  const anchor = object.use?.tile.style.anchor ?? { x: grid.orientation === "isometric" ? 0.5 : 0, y: 1 };
  const { x, y } = apply(grid.projection, object.x, object.y);
  const fromAnchor = translation(-anchor.x * object.width, (1 - anchor.y) * object.height);
  return chain(fromAnchor, rotation(object.rotation), translation(x, y));
}

/** From the pixels of a tile object's picture to the screen. */
export function tileObjectFrame(object: TiledObject, use: TileUse, grid: TileGrid): Matrix {
  return chain(pictureFrame(use, object.width, object.height, false), standingFrame(object, grid));
}

/** The box of a tile object on the screen, which is known even if its tileset is missing. */
export function tileObjectOutline(object: TiledObject, grid: TileGrid): Outline {
  const { use, width, height } = object;
  if (!use) return transform(standingFrame(object, grid), boxOutline({ minX: 0, minY: -height, maxX: width, maxY: 0 }));
  const picture = boxOutline({ minX: 0, minY: 0, maxX: use.tile.width, maxY: use.tile.height });
  return transform(tileObjectFrame(object, use, grid), picture);
}

/** From the pixels of a painted tile's picture to the screen, relative to its cell's foot. */
export function cellFrame(use: TileUse, grid: TileGrid): Matrix {
  const { width, height, style } = use.tile;
  const hexagonal = grid.orientation === "hexagonal";
  if (style.fillsCell) return pictureFrame(use, grid.tileWidth, grid.tileHeight, hexagonal);
  return pictureFrame(use, width, height, hexagonal);
}

/** Fits a picture into a box whose bottom left corner is the origin. Flips and turns are about its centre. */
function pictureFrame({ tile, flips }: TileUse, width: number, height: number, hexagonal: boolean): Matrix {
  const { offset, keepsAspect } = tile.style;
  const fit = Math.min(width / tile.width, height / tile.height);
  const [scaleX, scaleY] = keepsAspect ? [fit, fit] : [width / tile.width, height / tile.height];
  const swapped = !hexagonal && (flips & FLIP_DIAGONAL) !== 0;
  return chain(
    translation(-tile.width / 2, -tile.height / 2),
    scaling(scaleX, scaleY),
    swapped ? SWAP_AXES : IDENTITY,
    scaling(flips & FLIP_X ? -1 : 1, flips & FLIP_Y ? -1 : 1),
    hexagonal ? rotation((flips & FLIP_DIAGONAL ? 60 : 0) + (flips & TURN_120 ? 120 : 0)) : IDENTITY,
    translation(
      (swapped ? height : width) / 2 + offset.x * scaleX,
      -(swapped ? width : height) / 2 + offset.y * scaleY,
    ),
  );
}

/** All geometry enters a space through this function, so that all of it is checked and counted. */
export function toSpaceOutline(frame: Matrix, points: Outline, place: string, budget: TiledBudget): Outline {
  budget.spend("corners of walls, zones and paths", points.length / 2, place);
  const inMetres = transform(frame, points);
  for (const metres of inMetres) {
    if (!(Math.abs(metres) <= MAX_METRES)) refuse(place, `it reaches to ${metres} m; the limit is ${MAX_METRES} m`);
  }
  return inMetres;
}
