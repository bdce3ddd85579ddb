import { boxAround } from "../../geometry/shapes.ts";
import type { Art, ArtLayer, Stamp, TileFrame } from "../../space/map.ts";
import { isFloorLayer } from "./conventions/matcher.ts";
import { cellFrame, layerFrame, tileObjectFrame } from "./frames.ts";
import { apply, chain, linear, type Matrix, translation } from "./matrix.ts";
import type { ImageLayer, Layer, ObjectLayer, PlacedMap, Tile, TileLayer, TileLook } from "./model.ts";
import { forEachCell } from "./tile-data.ts";

const MAX_REPEATS_PER_AXIS = 256;
const NOT_DRAWN = -1;

/** The pictures, stamps and animations of one space, each listed once. */
class Stamps {
  readonly images = new Map<string, number>();
  readonly list: Stamp[] = [];
  readonly animations: TileFrame[][] = [];
  readonly #indexes = new Map<string, number>();
  readonly #animationIndexes = new Map<Tile["frames"], number | undefined>();

  /** `frame` takes the picture's pixels to metres from the stamped point. */
  indexOf(look: TileLook & Partial<Pick<Tile, "frames">>, frame: Matrix): number {
    if (look.picture === null) return NOT_DRAWN;
    const image = this.#imageOf(look.picture);
    const animation = look.frames && this.#animationOf(look.frames);
    const pair = (matrix: Matrix, across: number, down: number): [number, number] => {
      const { x, y } = apply(matrix, across, down);
      return [x, y];
    };
    const stamp: Stamp = {
      image,
      source: look.source,
      corner: pair(frame, 0, 0),
      across: pair(linear(frame), look.width, 0),
      down: pair(linear(frame), 0, look.height),
      ...(animation !== undefined && { animation }),
    };
    const key = JSON.stringify(stamp);
    if (!this.#indexes.has(key)) this.#indexes.set(key, this.list.push(stamp) - 1);
    return this.#indexes.get(key)!;
  }

  #imageOf(picture: string): number {
    if (!this.images.has(picture)) this.images.set(picture, this.images.size);
    return this.images.get(picture)!;
  }

  #animationOf(frames: Tile["frames"]): number | undefined {
    if (!this.#animationIndexes.has(frames)) {
      const drawn = frames.flatMap(({ picture, source, durationMs }) =>
        picture === null ? [] : { image: this.#imageOf(picture), source, durationMs },
      );
      this.#animationIndexes.set(frames, drawn.length > 0 ? this.animations.push(drawn) - 1 : undefined);
    }
    return this.#animationIndexes.get(frames);
  }
}

export function artOf(maps: readonly PlacedMap[]): Art {
  const stamps = new Stamps();
  const layers: ArtLayer[] = [];
  for (const map of maps) {
    let aboveFloor = false;
    for (const layer of map.layers) {
      const cells = layer.drawn && layer.opacity > 0 ? draw(layer, map, stamps) : [];
      const overhead = layer.overhead ?? aboveFloor;
      if (cells.length > 0) layers.push({ name: layer.name, opacity: layer.opacity, overhead, cells });
      aboveFloor ||= isFloorLayer(layer);
    }
  }
  const { images, list, animations } = stamps;
  return { images: [...images.keys()], stamps: list, animations, layers, background: maps[0]!.background };
}

/** Stamp, x and y for each thing drawn, in metres. */
function draw(layer: Layer, map: PlacedMap, stamps: Stamps): number[] {
  let cells: number[];
  if (layer.kind === "tiles") cells = drawTiles(layer, map, stamps);
  else cells = layer.kind === "objects" ? drawObjects(layer, map, stamps) : drawImage(layer, map, stamps);
  const frame = layerFrame(map, layer);
  for (let i = 0; i < cells.length; i += 3) {
    const { x, y } = apply(frame, cells[i + 1]!, cells[i + 2]!);
    cells[i + 1] = x;
    cells[i + 2] = y;
  }
  return cells;
}

// The three functions below return screen coordinates, which decide the drawing order.

function drawTiles(layer: TileLayer, { grid, toSpace }: PlacedMap, stamps: Stamps): number[] {
  const byGid = new Map<number, number>();
  const cells: number[] = [];
  forEachCell(layer, (gid, column, row) => {
    let stamp = byGid.get(gid);
    if (stamp === undefined) {
      const use = layer.tiles.get(gid);
      stamp = use ? stamps.indexOf(use.tile, chain(cellFrame(use, grid), linear(toSpace))) : NOT_DRAWN;
      byGid.set(gid, stamp);
    }
    if (stamp === NOT_DRAWN) return;
    const { x, y } = grid.foot(column, row);
    cells.push(stamp, x, y);
  });
  const stepX = grid.renderOrder.startsWith("left") ? -1 : 1;
  const stepY = grid.renderOrder.endsWith("up") ? -1 : 1;
  return sorted(cells, (a, b) => stepY * (cells[a + 2]! - cells[b + 2]!) || stepX * (cells[a + 1]! - cells[b + 1]!));
}

function drawObjects(layer: ObjectLayer, { grid, toSpace }: PlacedMap, stamps: Stamps): number[] {
  const cells = layer.objects.flatMap((object) => {
    if (!object.use || !object.visible) return [];
    const { x, y } = apply(grid.projection, object.x, object.y);
    const frame = chain(tileObjectFrame(object, object.use, grid), translation(-x, -y), linear(toSpace));
    const stamp = stamps.indexOf(object.use.tile, frame);
    return stamp === NOT_DRAWN ? [] : [stamp, x, y];
  });
  return layer.drawnByY ? sorted(cells, (a, b) => cells[a + 2]! - cells[b + 2]!) : cells;
}

function drawImage(layer: ImageLayer, { grid, extent, toSpace }: PlacedMap, stamps: Stamps): number[] {
  const { file, width, height } = layer.picture;
  const stamp = stamps.indexOf({ picture: file, source: null, width, height }, linear(toSpace));
  if (stamp === NOT_DRAWN) return [];
  const { minX, minY, maxX, maxY } = boxAround(grid.outlineAround(extent));
  const xs = layer.repeatX ? repeats(minX - layer.offset.x, maxX - layer.offset.x, width) : [0];
  const ys = layer.repeatY ? repeats(minY - layer.offset.y, maxY - layer.offset.y, height) : [0];
  return ys.flatMap((y) => xs.flatMap((x) => [stamp, x, y]));
}

/** The multiples of `size` at which copies of a picture must start to cover the stretch. */
function repeats(from: number, to: number, size: number): number[] {
  const first = Math.floor(from / size);
  const length = Math.min(Math.ceil(to / size) - first, MAX_REPEATS_PER_AXIS);
  return Array.from({ length }, (_, i) => (first + i) * size);
}

/** Sorts triples. `compare` is given the indexes at which two of them start. */
function sorted(cells: number[], compare: (a: number, b: number) => number): number[] {
  let inOrder = true;
  for (let i = 3; i < cells.length && inOrder; i += 3) inOrder = compare(i - 3, i) <= 0;
  if (inOrder) return cells;
  const result: number[] = [];
  for (const i of Array.from({ length: cells.length / 3 }, (_, triple) => triple * 3).sort(compare)) {
    result.push(cells[i]!, cells[i + 1]!, cells[i + 2]!);
  }
  return result;
}
