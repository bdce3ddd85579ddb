import type { Outline } from "../../geometry/shapes.ts";
import type { Wall } from "../../geometry/walls.ts";
import { cellFrame, layerFrame, shapeFrame, tileObjectFrame, tileObjectOutline, toSpaceOutline } from "./frames.ts";
import { isometricProjection, type TileGrid } from "./grid.ts";
import type { TiledBudget } from "./limits.ts";
import { chain, IDENTITY, type Matrix, transform, translation } from "./matrix.ts";
import type { PlacedMap, Tile, TiledObject, TileLayer, TileUse } from "./model.ts";
import { hasArea, outlineOf } from "./outlines.ts";
import { flagSetting } from "./properties.ts";
import { CellSet } from "./rectangles.ts";
import { forEachCell } from "./tile-data.ts";

const OBJECT_SIDES = 32;
/** Fewer, since a tile's shapes are small and come again in every cell that shows it. */
const TILE_SIDES = 16;

/** A tile's walls relative to its cell's foot, or the whole cell, which can merge with its neighbours. */
type Blocking = readonly Wall[] | "cell";

export function wallsOf(map: PlacedMap, budget: TiledBudget): Wall[] {
  const { grid } = map;
  const walls: Wall[] = [];
  const add = (frame: Matrix, { points, solid }: Wall, place: string): void => {
    walls.push({ points: toSpaceOutline(frame, points, place, budget), solid });
  };
  const blockings = new Map<number, Blocking>();
  // Layers at the same offset share a set, so that a cell blocked on several is one wall.
  const sets = new Map<string, { cells: CellSet; layer: TileLayer }>();

  for (const layer of map.layers) {
    const frame = layerFrame(map, layer);
    if (layer.kind === "objects") {
      for (const object of layer.objects) {
        for (const wall of objectWalls(object, layer.collides, grid)) add(frame, wall, object.place);
      }
    } else if (layer.kind === "tiles") {
      const key = `${layer.offset.x},${layer.offset.y}`;
      if (!sets.has(key)) sets.set(key, { cells: new CellSet(), layer });
      const { cells } = sets.get(key)!;
      forEachCell(layer, (gid, column, row) => {
        let blocking = blockings.get(gid);
        if (!blocking) {
          blocking = blockingOf(map.tileOf(gid), grid);
          blockings.set(gid, blocking);
        }
        if (layer.collides || blocking === "cell") {
          cells.add(column, row);
        } else if (blocking.length > 0) {
          const { x, y } = grid.foot(column, row);
          for (const wall of blocking) add(chain(translation(x, y), frame), wall, layer.place);
        }
      });
    }
  }

  for (const { cells, layer } of sets.values()) {
    const frame = layerFrame(map, layer);
    for (const points of cells.outlines(grid)) add(frame, { points, solid: true }, layer.place);
  }
  return walls;
}

/** On the screen. */
function objectWalls(object: TiledObject, layerCollides: boolean, grid: TileGrid): Wall[] {
  const collides = layerCollides || flagSetting(object, "collides");
  if (object.form !== "tile")
    return collides ? shapeWalls(object, shapeFrame(object, grid.projection), OBJECT_SIDES) : [];
  if (collides) return hasArea(object) ? [{ points: tileObjectOutline(object, grid), solid: true }] : [];
  return object.use ? tileWalls(object.use.tile, tileObjectFrame(object, object.use, grid)) : [];
}

function shapeWalls(object: TiledObject, frame: Matrix, sides: number): Wall[] {
  const points = outlineOf(object, sides);
  return points.length < 4 ? [] : [{ points: transform(frame, points), solid: hasArea(object) }];
}

/** `frame` starts from the pixels of the tile's picture. */
function tileWalls({ shapes, style, height }: Tile, frame: Matrix): Wall[] {
  const cell = style.isometricCell;
  const projection = cell ? chain(isometricProjection(cell.x, cell.y, 1), translation(0, height - cell.y)) : IDENTITY;
  return shapes.flatMap((shape) => shapeWalls(shape, chain(shapeFrame(shape, projection), frame), TILE_SIDES));
}

function blockingOf(use: TileUse | null, grid: TileGrid): Blocking {
  if (!use) return [];
  if (use.tile.collides) return "cell";
  const walls = tileWalls(use.tile, cellFrame(use, grid));
  const foot = grid.foot(0, 0);
  const cell = cornersOf(transform(translation(-foot.x, -foot.y), grid.cellOutline(0, 0)));
  return walls.length === 1 && walls[0]!.solid && cornersOf(walls[0]!.points) === cell ? "cell" : walls;
}

/** The same text for the same corners, wherever an outline starts and whichever way it runs. */
function cornersOf(points: Outline): string {
  return points
    .flatMap((x, i) => (i % 2 === 0 ? [`${x},${points[i + 1]}`] : []))
    .sort()
    .join(" ");
}
