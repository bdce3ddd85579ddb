import { BufferAttribute, BufferGeometry, Mesh } from "three";
import type { Box } from "../../../geometry/shapes.ts";
import type { Art, ArtLayer, Stamp, TileFrame } from "../../../space/map.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { RENDER_ORDER } from "../graphics/materials.ts";
import type { MapLayer } from "../map/visible-area.ts";
import type { LoadedPicture } from "./picture.ts";

/**
 * A stamp, with its top left corner at (x, y). An animated stamp has a quad for each picture that its frames come
 * from, which is transparent during the other pictures' frames.
 */
interface Quad {
  readonly stamp: Stamp;
  readonly image: number;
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
  readonly #animations: Art["animations"];
  readonly #renderOrder: number;
  readonly #layers: ((area: Box) => Quad[])[];

  /** A picture that could not be loaded is undefined, and its stamps are skipped. */
  constructor(art: Art, pictures: readonly (LoadedPicture | undefined)[], overhead: boolean) {
    this.#pictures = pictures;
    this.#animations = art.animations;
    const imagesOf = art.animations.map((frames) => [...new Set(frames.map(({ image }) => image))]);
    this.#renderOrder = overhead ? RENDER_ORDER.overhead : RENDER_ORDER.art;
    const drawable = ({ cells }: ArtLayer): boolean =>
      cells.some((stamp, i) => i % 3 === 0 && pictures[art.stamps[stamp]!.image]);
    const layers = art.layers.filter((layer) => layer.overhead === overhead && drawable(layer));
    this.isEmpty = layers.length === 0;
    this.#layers = layers.map(({ cells, opacity }) => {
      const quad = (i: number): Quad => {
        const stamp = art.stamps[cells[i * 3]!]!;
        return {
          stamp,
          image: stamp.image,
          x: cells[i * 3 + 1]! + stamp.corner[0],
          y: cells[i * 3 + 2]! + stamp.corner[1],
          opacity,
        };
      };
      const search = indexBoxes(cells.length / 3, (i) => boxOf(quad(i)));
      return (area) =>
        search(area)
          .map(quad)
          .flatMap((each) => {
            const { animation } = each.stamp;
            return animation === undefined ? each : imagesOf[animation]!.map((image) => ({ ...each, image }));
          });
    });
  }

  build(area: Box): Mesh[] {
    const quads = this.#layers.flatMap((search) => search(area)).filter(({ image }) => this.#pictures[image]);
    return batch(this.#uncovered(quads), area).map(({ image, quads }, i, batches) => {
      const picture = this.#pictures[image]!;
      const mesh = new Mesh(geometryOf(quads, picture, area), picture.material);
      mesh.renderOrder = this.#renderOrder + i / batches.length;
      this.#animate(mesh, quads, picture);
      return mesh;
    });
  }

  dispose(): void {
    for (const picture of this.#pictures) picture?.dispose();
  }

  /** Makes a mesh show the present frame of each animation. Only the quads whose frame has changed are rewritten. */
  #animate(mesh: Mesh, quads: readonly Quad[], picture: LoadedPicture): void {
    const playing = new Map<number, { shown?: TileFrame; indexes: number[] }>();
    for (const [index, { stamp }] of quads.entries()) {
      if (stamp.animation === undefined) continue;
      playing.get(stamp.animation)?.indexes.push(index) ?? playing.set(stamp.animation, { indexes: [index] });
    }
    if (playing.size === 0) return;
    const showFrames = (): void => {
      // By the wall clock, a rebuilt mesh carries on where the old one was, and players see about the same frame.
      const nowMs = Date.now();
      for (const [animation, state] of playing) {
        const frame = frameAt(this.#animations[animation]!, nowMs);
        if (frame === state.shown) continue;
        state.shown = frame;
        for (const index of state.indexes) {
          const { image, opacity } = quads[index]!;
          paint(mesh.geometry, index, picture, frame.source, image === frame.image ? opacity : 0);
        }
      }
    };
    showFrames();
    mesh.onBeforeRender = showFrames;
  }

  /**
   * Drops the tiles that are under an opaque tile of the same position and shape. Most maps are several layers deep.
   */
  #uncovered(quads: readonly Quad[]): Quad[] {
    // Keyed by a hash of the position. A collision only causes a hidden tile to be drawn.
    const covers = new Map<number, Quad>();
    const shown: Quad[] = [];
    for (const quad of quads.toReversed()) {
      const { image, source, animation } = quad.stamp;
      const place = (quad.x * 4 + quad.y * 16384) | 0;
      const cover = covers.get(place);
      if (cover && coincide(cover, quad)) continue;
      shown.push(quad);
      if (animation !== undefined) continue;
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
    while (chosen < batches.length && batches[chosen]!.image !== quad.image) chosen++;
    batches[chosen] ??= { image: quad.image, quads: [] };
    batches[chosen]!.quads.push(quad);
    for (const square of squares) tops[square] = chosen;
  }
  return batches;
}

function frameAt(frames: readonly TileFrame[], timeMs: number): TileFrame {
  let leftMs = timeMs % frames.reduce((sum, { durationMs }) => sum + durationMs, 0);
  for (const frame of frames) {
    leftMs -= frame.durationMs;
    if (leftMs < 0) return frame;
  }
  return frames.at(-1)!;
}

function geometryOf(quads: readonly Quad[], picture: LoadedPicture, area: Box): BufferGeometry {
  const attribute = (size: number): BufferAttribute =>
    new BufferAttribute(new Float32Array(quads.length * 4 * size), size);
  const positions = attribute(3);
  const indices = new Uint32Array(quads.length * 6).map((_, i) => Math.floor(i / 6) * 4 + TRIANGLES[i % 6]!);
  const geometry = new BufferGeometry()
    .setAttribute("position", positions)
    .setAttribute("texel", attribute(3))
    .setAttribute("source", attribute(4))
    .setIndex(new BufferAttribute(indices, 1));
  for (const [index, { stamp, x, y, opacity }] of quads.entries()) {
    const { across, down } = stamp;
    for (let corner = 0; corner < 4; corner++) {
      const u = corner & 1;
      const v = corner >> 1;
      positions.setXYZ(
        index * 4 + corner,
        x + u * across[0] + v * down[0] - area.minX,
        0,
        y + u * across[1] + v * down[1] - area.minY,
      );
    }
    paint(geometry, index, picture, stamp.source, opacity);
  }
  return geometry;
}

/** Sets the part of the picture that one quad shows. */
function paint(
  geometry: BufferGeometry,
  index: number,
  picture: LoadedPicture,
  source: Stamp["source"],
  opacity: number,
): void {
  const [x, y, width, height] = source ?? [0, 0, picture.width, picture.height];
  const [texels, sources] = [geometry.getAttribute("texel"), geometry.getAttribute("source")];
  for (let corner = 0; corner < 4; corner++) {
    texels.setXYZ(index * 4 + corner, x + (corner & 1) * width, y + (corner >> 1) * height, opacity);
    sources.setXYZW(index * 4 + corner, x, y, width, height);
  }
  texels.needsUpdate = sources.needsUpdate = true;
}
