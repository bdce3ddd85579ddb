import { DoubleSide, type Mesh, MeshBasicMaterial, MeshLambertMaterial } from "three";
import { type Box, boxAround, boxOutline, grow, type Outline } from "../../../geometry/shapes.ts";
import type { Scene } from "../../../space/scene.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { NO_DEPTH, RENDER_ORDER } from "../graphics/materials.ts";
import { type HeightSampler, MeshBuilder } from "../graphics/mesh-builder.ts";
import { piecesOf, type Side, sidesOf, thicken } from "../graphics/outlines.ts";
import type { MapLayer } from "./visible-area.ts";

/** The height of a wall, which is low enough not to hide anybody. */
const HEIGHT = 0.7;
const THIN_WALL_WIDTH = 0.2;
const SHADOW_LENGTH = 0.22;
/** On terrain a thin wall is built in pieces of this length, and every wall reaches this far down. */
const PIECE_METRES = 2;
const FOOTING_METRES = 4;

/** Draws the walls and the edge of a space that has no art to show them. */
export class WallMeshes implements MapLayer {
  readonly #top = new MeshBasicMaterial({ color: "#efe3c8", side: DoubleSide });
  // Set back in depth, or the sides where two walls touch would speckle their tops.
  readonly #side = new MeshLambertMaterial({
    color: "#c9a988",
    side: DoubleSide,
    flatShading: true,
    polygonOffset: true,
    polygonOffsetFactor: 1,
  });
  // Opaque, so that shadows which overlap are no darker.
  readonly #shadow = new MeshBasicMaterial({ ...NO_DEPTH, color: "#6b9563", side: DoubleSide });
  readonly #groundAt: HeightSampler | undefined;
  readonly #walls: readonly { readonly footprint: Outline; readonly line?: Side }[];
  /** No shadow falls beyond this x and y. */
  readonly #groundEnds: readonly number[];
  readonly #search: (area: Box) => number[];

  constructor({ walls, bounds }: Scene, groundAt?: HeightSampler) {
    this.#groundAt = groundAt;
    this.#groundEnds = [bounds?.maxX ?? Infinity, bounds?.maxY ?? Infinity];
    const edge = bounds ? sidesOf(boxOutline(grow(bounds, THIN_WALL_WIDTH / 2)), true) : [];
    const thin = walls.flatMap(({ points, solid }) => (solid ? [] : sidesOf(points, false)));
    this.#walls = [
      ...walls.filter(({ solid }) => solid).map(({ points }) => ({ footprint: points })),
      ...[...thin, ...edge].map((line) => ({ footprint: thicken(line, THIN_WALL_WIDTH), line })),
    ];
    this.#search = indexBoxes(this.#walls.length, (i) => boxAround(this.#walls[i]!.footprint));
  }

  build(area: Box): Mesh[] {
    const tops = new MeshBuilder(area, this.#groundAt);
    const sides = new MeshBuilder(area, this.#groundAt);
    const shadows = new MeshBuilder(area);
    for (const footprint of this.#footprintsIn(area)) {
      tops.addPolygon(footprint, HEIGHT);
      for (const side of sidesOf(footprint, true)) {
        sides.addWall(side, HEIGHT, this.#groundAt ? -FOOTING_METRES : 0);
        if (this.#groundAt) continue;
        const [ax, ay, bx, by] = side;
        const shadow = [...side, ...[bx, by, ax, ay].map((value) => value + SHADOW_LENGTH)];
        shadows.addPolygon(shadow.map((value, i) => Math.min(value, this.#groundEnds[i % 2]!)));
      }
    }
    return [
      shadows.toMesh(this.#shadow, RENDER_ORDER.art),
      sides.toMesh(this.#side, RENDER_ORDER.walls),
      tops.toMesh(this.#top, RENDER_ORDER.walls),
    ];
  }

  dispose(): void {
    for (const material of [this.#top, this.#side, this.#shadow]) material.dispose();
  }

  #footprintsIn(area: Box): Outline[] {
    return this.#search(area).flatMap((found) => {
      const { footprint, line } = this.#walls[found]!;
      if (!line || !this.#groundAt) return [footprint];
      return piecesOf(line, area, PIECE_METRES).map((piece) => thicken(piece, THIN_WALL_WIDTH));
    });
  }
}
