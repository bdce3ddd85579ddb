import { type Box, boxAround, boxOutline, type Outline, type Point } from "../../geometry/shapes.ts";
import { apply, chain, IDENTITY, inverse, type Matrix, scaling, transform, translation } from "./matrix.ts";
import type { TiledNode } from "./node.ts";
import { MAX_PIXELS } from "./pictures.ts";

const ORIENTATIONS = ["orthogonal", "isometric", "oblique", "staggered", "hexagonal"] as const;
const RENDER_ORDERS = ["right-down", "right-up", "left-down", "left-up"] as const;

interface Layout {
  /** From the coordinates of objects to the screen. */
  readonly projection: Matrix;
  /** From the screen to metres. */
  readonly toMetres: Matrix;
  /** Whether a box of cells is one four-sided piece of ground. */
  readonly merges: boolean;
  /** The point on which the bottom left corner of a cell's picture stands. */
  foot(column: number, row: number): Point;
  cellOutline(column: number, row: number): Outline;
  outlineAround(cells: Box): Outline;
}

/** Where a map's cells lie on the editor's screen. Everything passes through there, whatever the orientation. */
export interface TileGrid extends Layout {
  readonly orientation: (typeof ORIENTATIONS)[number];
  readonly renderOrder: (typeof RENDER_ORDERS)[number];
  readonly tileWidth: number;
  readonly tileHeight: number;
}

export function readGrid(map: TiledNode, rows: number): TileGrid {
  const orientation = map.choice("orientation", ORIENTATIONS, "orthogonal");
  const renderOrder = map.choice("renderorder", RENDER_ORDERS, "right-down");
  const staggers = orientation === "staggered" || orientation === "hexagonal";
  const width = map.integer("tilewidth", staggers ? 2 : 1, MAX_PIXELS);
  const height = map.integer("tileheight", staggers ? 2 : 1, MAX_PIXELS);
  let layout: Layout;
  if (staggers) {
    layout = staggeredLayout(map, width, height, orientation === "hexagonal");
  } else if (orientation === "isometric") {
    layout = straightLayout(isometricProjection(width, height, rows), height, height);
  } else {
    layout = straightLayout(orientation === "oblique" ? readSkew(map, width, height) : IDENTITY, width, height);
  }
  const shownOrder = orientation === "orthogonal" ? renderOrder : "right-down";
  const foot = orientation === "isometric" ? isometricFoot(layout, height) : layout.foot;
  return { ...layout, foot, orientation, renderOrder: shownOrder, tileWidth: width, tileHeight: height };
}

/** The map's left corner touches the screen's left edge, so the origin lies half a tile further right for each row. */
export function isometricProjection(width: number, height: number, rows: number): Matrix {
  const slope = width / height / 2;
  return [slope, 0.5, -slope, 0.5, (rows * width) / 2, 0];
}

/** A diamond's left corner is half its height above the bottom of its box. */
function isometricFoot(layout: Layout, height: number): Layout["foot"] {
  return (column, row) => {
    const { x, y } = layout.foot(column, row);
    return { x, y: y + height / 2 };
  };
}

function readSkew(map: TiledNode, width: number, height: number): Matrix {
  const x = map.integer("skewx", -MAX_PIXELS, MAX_PIXELS, 0);
  const y = map.integer("skewy", -MAX_PIXELS, MAX_PIXELS, 0);
  if (x * y === width * height) map.fail(`skewx ${x} and skewy ${y} flatten the map to a line`);
  return [1, y / width, x / height, 1, 0, 0];
}

/** A cell measures `width` by `height` in the coordinates of objects. */
function straightLayout(projection: Matrix, width: number, height: number): Layout {
  const cells = chain(scaling(width, height), projection);
  const outlineAround = (box: Box): Outline => transform(cells, boxOutline(box));
  return {
    projection,
    toMetres: chain(inverse(projection), scaling(1 / width, 1 / width)),
    merges: true,
    foot: (column, row) => apply(cells, column, row + 1),
    cellOutline: (column, row) => outlineAround({ minX: column, minY: row, maxX: column + 1, maxY: row + 1 }),
    outlineAround,
  };
}

/** A staggered map is a hexagonal one whose two straight sides have no length. */
function staggeredLayout(map: TiledNode, tileWidth: number, tileHeight: number, hexagonal: boolean): Layout {
  const byColumn = map.choice("staggeraxis", ["x", "y"], "y") === "x";
  const shiftedParity = map.choice("staggerindex", ["odd", "even"], "odd") === "odd" ? 1 : 0;
  const side = hexagonal ? map.integer("hexsidelength", 0, byColumn ? tileWidth : tileHeight, 0) : 0;
  const [sideX, sideY] = byColumn ? [side, 0] : [0, side];
  // Tiled lays cells on whole pixels.
  const slantX = Math.floor((tileWidth - sideX) / 2);
  const slantY = Math.floor((tileHeight - sideY) / 2);
  const [stepX, stepY] = [slantX + sideX, slantY + sideY];
  const [width, height] = [stepX + slantX, stepY + slantY];
  let corners = [slantX, 0, width, slantY, slantX, height, 0, slantY];
  if (sideX > 0) corners = [slantX, 0, stepX, 0, width, slantY, stepX, height, slantX, height, 0, slantY];
  if (sideY > 0) corners = [slantX, 0, width, slantY, width, stepY, slantX, height, 0, stepY, 0, slantY];

  const topLeft = (column: number, row: number): Point =>
    byColumn
      ? { x: column * stepX, y: row * height + ((column & 1) === shiftedParity ? stepY : 0) }
      : { x: column * width + ((row & 1) === shiftedParity ? stepX : 0), y: row * stepY };
  return {
    projection: IDENTITY,
    toMetres: scaling(1 / tileWidth, 1 / tileWidth),
    merges: false,
    foot(column, row) {
      const { x, y } = topLeft(column, row);
      return { x, y: y + height };
    },
    cellOutline(column, row) {
      const { x, y } = topLeft(column, row);
      return transform(translation(x, y), corners);
    },
    outlineAround({ minX, minY, maxX, maxY }) {
      const xs = [minX, Math.min(minX + 1, maxX - 1), maxX - 1];
      const ys = [minY, Math.min(minY + 1, maxY - 1), maxY - 1];
      // The first two lines hold one that is shifted and one that is not.
      const outermost = xs.flatMap((column) => ys.flatMap((row) => this.cellOutline(column, row)));
      return boxOutline(boxAround(outermost));
    },
  };
}
