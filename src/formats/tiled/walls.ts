import type { Outline } from "../../geometry/shapes.ts";
import type { Wall } from "../../geometry/walls.ts";
import type { WallSource } from "../../space/map.ts";
import { cellFrame, layerFrame, shapeFrame, tileObjectFrame, tileObjectOutline, toSpaceOutline } from "./frames.ts";
import { isometricProjection, type TileGrid } from "./grid.ts";
import { type TiledBudget, UNCOUNTED } from "./limits.ts";
import { chain, IDENTITY, type Matrix, transform, translation } from "./matrix.ts";
import type { Layer, PlacedMap, Tile, TiledObject, TileLayer, TileUse } from "./model.ts";
import { hasArea, outlineOf } from "./outlines.ts";
import { CellSet } from "./rectangles.ts";
import { forEachCell } from "./tile-data.ts";

const OBJECT_SIDES = 32;
/** Fewer, since a tile's shapes are small and come again in every cell that shows it. */
const TILE_SIDES = 16;

/** A tile's walls relative to its cell's foot, or the whole cell, which can merge with its neighbours. */
type Blocking = readonly Wall[] | "cell";

/** What a tile blocks, and what says so. */
interface TileWalls {
  readonly blocking: Blocking;
  readonly cause: string;
}

const TILE_SHAPES = "the collision shapes of tiles";

export function wallsOf(map: PlacedMap, budget: TiledBudget): Wall[] {
  return findWalls(map, budget, () => "").get("") ?? [];
}

export function wallSourcesOf(map: PlacedMap): WallSource[] {
  const found = findWalls(map, UNCOUNTED, (layer, cause) => `${layer.place}: ${cause}`);
  return Array.from(found, ([source, walls]) => ({ source, walls }));
}

/** Whether the map has tiles that would block if their collision shapes were used. */
export function hasUnusedShapes({ layers, conventions }: PlacedMap): boolean {
  const isLost = (use: TileUse | null): boolean => !!use?.tile.shapes.length && !conventions.tileWall(use.tile);
  return (
    !conventions.usesTileShapes &&
    layers.some((layer) => {
      if (layer.kind === "image" || conventions.layerWall(layer)) return false;
      return layer.kind === "tiles"
        ? [...layer.tiles.values()].some(isLost)
        : layer.objects.some(({ use }) => isLost(use));
    })
  );
}

/** The walls in the groups that `groupOf` names. Cells merge within a group. */
function findWalls(
  map: PlacedMap,
  budget: TiledBudget,
  groupOf: (layer: Layer, cause: string) => string,
): Map<string, Wall[]> {
  const { grid, conventions } = map;
  const groups = new Map<string, Wall[]>();
  const add = (group: string, frame: Matrix, { points, solid }: Wall, place: string): void => {
    const wall = { points: toSpaceOutline(frame, points, place, budget), solid };
    groups.get(group)?.push(wall) ?? groups.set(group, [wall]);
  };
  const byUse = new Map<TileUse | null, TileWalls | null>();
  // Layers at the same offset share a set, so that a cell blocked on several is one wall.
  const sets = new Map<string, { cells: CellSet; layer: TileLayer; group: string }>();
  const cellsOf = (layer: TileLayer, group: string): CellSet => {
    const key = `${layer.offset.x},${layer.offset.y} ${group}`;
    if (!sets.has(key)) sets.set(key, { cells: new CellSet(), layer, group });
    return sets.get(key)!.cells;
  };

  for (const layer of map.layers) {
    const frame = layerFrame(map, layer);
    const layerCause = conventions.layerWall(layer);
    if (layer.kind === "objects") {
      for (const object of layer.objects) {
        const cause = layerCause ?? conventions.objectWall(object);
        const walls = cause ? wholeObjectWalls(object, grid) : tileObjectWalls(object, map);
        for (const wall of walls) add(groupOf(layer, cause ?? TILE_SHAPES), frame, wall, object.place);
      }
    } else if (layer.kind === "tiles" && layerCause) {
      const cells = cellsOf(layer, groupOf(layer, layerCause));
      forEachCell(layer, (_, column, row) => cells.add(column, row));
    } else if (layer.kind === "tiles") {
      const byGid = new Map<number, CellSet | { group: string; walls: readonly Wall[] }>();
      for (const [gid, use] of layer.tiles) {
        if (!byUse.has(use)) byUse.set(use, use && wallsOfTile(use, map));
        const found = byUse.get(use);
        if (!found) continue;
        const group = groupOf(layer, found.cause);
        byGid.set(gid, found.blocking === "cell" ? cellsOf(layer, group) : { group, walls: found.blocking });
      }
      if (byGid.size === 0) continue;
      forEachCell(layer, (gid, column, row) => {
        const target = byGid.get(gid);
        if (target instanceof CellSet) target.add(column, row);
        else if (target) {
          const { x, y } = grid.foot(column, row);
          for (const wall of target.walls) add(target.group, chain(translation(x, y), frame), wall, layer.place);
        }
      });
    }
  }

  for (const { cells, layer, group } of sets.values()) {
    const frame = layerFrame(map, layer);
    for (const points of cells.outlines(grid)) add(group, frame, { points, solid: true }, layer.place);
  }
  return groups;
}

// These two return walls on the screen.

function wholeObjectWalls(object: TiledObject, grid: TileGrid): Wall[] {
  if (object.form !== "tile") return shapeWalls(object, shapeFrame(object, grid.projection), OBJECT_SIDES);
  return hasArea(object) ? [{ points: tileObjectOutline(object, grid), solid: true }] : [];
}

function tileObjectWalls(object: TiledObject, { grid, conventions }: PlacedMap): Wall[] {
  const { form, use } = object;
  return form === "tile" && use && conventions.usesTileShapes
    ? tileWalls(use.tile, tileObjectFrame(object, use, grid))
    : [];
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

function wallsOfTile(use: TileUse, { grid, conventions }: PlacedMap): TileWalls | null {
  const cause = conventions.tileWall(use.tile);
  if (cause) return { blocking: "cell", cause: `${cause} of tiles` };
  const walls = conventions.usesTileShapes ? tileWalls(use.tile, cellFrame(use, grid)) : [];
  if (walls.length === 0) return null;
  const foot = grid.foot(0, 0);
  const cell = cornersOf(transform(translation(-foot.x, -foot.y), grid.cellOutline(0, 0)));
  const fillsCell = walls.length === 1 && walls[0]!.solid && cornersOf(walls[0]!.points) === cell;
  return { blocking: fillsCell ? "cell" : walls, cause: TILE_SHAPES };
}

/** The same text for the same corners, wherever an outline starts and whichever way it runs. */
function cornersOf(points: Outline): string {
  return points
    .flatMap((x, i) => (i % 2 === 0 ? [`${x},${points[i + 1]}`] : []))
    .sort()
    .join(" ");
}
