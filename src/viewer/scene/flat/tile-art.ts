import { BufferAttribute, BufferGeometry, Mesh } from "three";
import type { Box } from "../../../geometry/shapes.ts";
import type { Art, ArtLayer, Stamp } from "../../../space/map.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { RENDER_ORDER } from "../graphics/materials.ts";
import type { MapLayer } from "../map/visible-area.ts";
import type { LoadedPicture } from "./picture.ts";

/** A stamp, with its top left corner at (x, y). */
interface Quad {
  readonly stamp: Stamp;
  readonly x: number;
  readonly y: number;
  readonly opacity: number;
}

interface Batch {
  readonly image: number;
  readonly quads: Quad[];
}

const TRIANGLES = [0, 2, 1, 1, 2, 3];

function boxOf({ stamp: { across, down }, x, y }: Quad): Box {
  return {
    minX: x + Math.min(0, across[0]) + Math.min(0, down[0]),
    minY: y + Math.min(0, across[1]) + Math.min(0, down[1]),
    maxX: x + Math.max(0, across[0]) + Math.max(0, down[0]),
    maxY: y + Math.max(0, across[1]) + Math.max(0, down[1]),
  };
}

function coincide(a: Quad, b: Quad): boolean {
  const same = (side: "across" | "down"): boolean =>
    a.stamp[side][0] === b.stamp[side][0] && a.stamp[side][1] === b.stamp[side][1];
  return a.x === b.x && a.y === b.y && same("across") && same("down");
}

/** The layers of a map's art that lie under the entities, or those that lie over them. */
export class TileArt implements MapLayer {
  readonly isEmpty: boolean;
  readonly #pictures: readonly (LoadedPicture | undefined)[];
  readonly #renderOrder: number;
  readonly #layers: ((area: Box) => Quad[])[];

  /** A picture that could not be loaded is undefined, and its stamps are skipped. */
  constructor(art: Art, pictures: readonly (LoadedPicture | undefined)[], overhead: boolean) {
    this.#pictures = pictures;
    this.#renderOrder = overhead ? RENDER_ORDER.overhead : RENDER_ORDER.art;
    const drawable = ({ cells }: ArtLayer): boolean =>
      cells.some((stamp, i) => i % 3 === 0 && pictures[art.stamps[stamp]!.image]);
    const layers = art.layers.filter((layer) => layer.overhead === overhead && drawable(layer));
    this.isEmpty = layers.length === 0;
    this.#layers = layers.map(({ cells, opacity }) => {
      const quad = (i: number): Quad => {
        const stamp = art.stamps[cells[i * 3]!]!;
        return { stamp, x: cells[i * 3 + 1]! + stamp.corner[0], y: cells[i * 3 + 2]! + stamp.corner[1], opacity };
      };
      const search = indexBoxes(cells.length / 3, (i) => boxOf(quad(i)));
      return (area) => search(area).map(quad);
    });
  }

  build(area: Box): Mesh[] {
    const quads = this.#layers.flatMap((search) => search(area)).filter(({ stamp }) => this.#pictures[stamp.image]);
    return batch(this.#uncovered(quads), area).map(({ image, quads }, i, batches) => {
      const picture = this.#pictures[image]!;
      const mesh = new Mesh(geometryOf(quads, picture, area), picture.material);
      mesh.renderOrder = this.#renderOrder + i / batches.length;
      return mesh;
    });
  }

  dispose(): void {
    for (const picture of this.#pictures) picture?.dispose();
  }

  /**
   * Drops the tiles that are under an opaque tile of the same position and shape. Most maps are several layers deep.
   */
  #uncovered(quads: readonly Quad[]): Quad[] {
    // Keyed by a hash of the position. A collision only causes a hidden tile to be drawn.
    const covers = new Map<number, Quad>();
    const shown: Quad[] = [];
    for (const quad of quads.toReversed()) {
      const { image, source } = quad.stamp;
      const place = (quad.x * 4 + quad.y * 16384) | 0;
      const cover = covers.get(place);
      if (cover && coincide(cover, quad)) continue;
      shown.push(quad);
      if (source && quad.opacity === 1 && this.#pictures[image]!.isOpaque(source)) covers.set(place, quad);
    }
    return shown.reverse();
  }
}

/**
 * Groups quads by picture, to save draw calls, without changing what covers what: each joins the first batch of its
 * picture that is drawn no earlier than anything beneath it.
 */
function batch(quads: readonly Quad[], area: Box): Batch[] {
  const width = area.maxX - area.minX;
  /** For each square metre, the last batch that draws on it. */
  const tops = new Uint32Array(width * (area.maxY - area.minY));
  const batches: Batch[] = [];
  for (const quad of quads) {
    const box = boxOf(quad);
    const squares: number[] = [];
    for (let y = Math.max(area.minY, Math.floor(box.minY)); y < Math.min(area.maxY, box.maxY); y++) {
      for (let x = Math.max(area.minX, Math.floor(box.minX)); x < Math.min(area.maxX, box.maxX); x++) {
        squares.push((y - area.minY) * width + x - area.minX);
      }
    }
    let chosen = squares.reduce((top, square) => Math.max(top, tops[square]!), 0);
    while (chosen < batches.length && batches[chosen]!.image !== quad.stamp.image) chosen++;
    batches[chosen] ??= { image: quad.stamp.image, quads: [] };
    batches[chosen]!.quads.push(quad);
    for (const square of squares) tops[square] = chosen;
  }
  return batches;
}

function geometryOf(quads: readonly Quad[], picture: LoadedPicture, area: Box): BufferGeometry {
  const positions = new Float32Array(quads.length * 4 * 3);
  const texels = new Float32Array(quads.length * 4 * 3);
  const sources = new Float32Array(quads.length * 4 * 4);
  const indices = new Uint32Array(quads.length * 6).map((_, i) => Math.floor(i / 6) * 4 + TRIANGLES[i % 6]!);
  let vertex = 0;
  for (const { stamp, x, y, opacity } of quads) {
    const source = stamp.source ?? [0, 0, picture.width, picture.height];
    for (let corner = 0; corner < 4; corner++) {
      const u = corner & 1;
      const v = corner >> 1;
      positions[vertex * 3] = x + u * stamp.across[0] + v * stamp.down[0] - area.minX;
      positions[vertex * 3 + 2] = y + u * stamp.across[1] + v * stamp.down[1] - area.minY;
      texels[vertex * 3] = source[0] + u * source[2];
      texels[vertex * 3 + 1] = source[1] + v * source[3];
      texels[vertex * 3 + 2] = opacity;
      sources.set(source, vertex * 4);
      vertex++;
    }
  }
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("texel", new BufferAttribute(texels, 3))
    .setAttribute("source", new BufferAttribute(sources, 4))
    .setIndex(new BufferAttribute(indices, 1));
}
