import { DoubleSide, type Mesh, MeshBasicMaterial, MeshLambertMaterial } from "three";
import { type Box, boxAround, boxOutline, grow, type Outline } from "../../../geometry/shapes.ts";
import type { Scene } from "../../../space/scene.ts";
import { piecesOf, type Side, sidesOf, thicken } from "../outlines.ts";
import { type Feature, indexBoxes } from "../patch.ts";
import { FLAT, STRATA } from "../stage.ts";
import { type Lie, Triangles } from "../triangles.ts";

/** The height of a wall, which is low enough not to hide anybody. */
const HEIGHT = 0.7;
const THIN_WALL_WIDTH = 0.2;
const SHADOW_LENGTH = 0.22;
/** On terrain a thin wall is built in pieces of this length, and every wall reaches this far down. */
const PIECE_METRES = 2;
const FOOTING_METRES = 4;

/** Draws the walls and the edge of a space that has no art to show them. */
export class Solids implements Feature {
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
  readonly #shadow = new MeshBasicMaterial({ ...FLAT, color: "#6b9563", side: DoubleSide });
  readonly #lie: Lie | undefined;
  readonly #walls: readonly { readonly footprint: Outline; readonly line?: Side }[];
  /** No shadow falls beyond this x and y. */
  readonly #groundEnds: readonly number[];
  readonly #search: (area: Box) => number[];

  constructor({ walls, bounds }: Scene, lie?: Lie) {
    this.#lie = lie;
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
    const tops = new Triangles(area, this.#lie);
    const sides = new Triangles(area, this.#lie);
    const shadows = new Triangles(area);
    for (const footprint of this.#footprintsIn(area)) {
      tops.level(footprint, HEIGHT);
      for (const side of sidesOf(footprint, true)) {
        sides.upright(side, HEIGHT, this.#lie ? -FOOTING_METRES : 0);
        if (this.#lie) continue;
        const [ax, ay, bx, by] = side;
        const shadow = [...side, ...[bx, by, ax, ay].map((value) => value + SHADOW_LENGTH)];
        shadows.level(shadow.map((value, i) => Math.min(value, this.#groundEnds[i % 2]!)));
      }
    }
    return [
      shadows.toMesh(this.#shadow, STRATA.art),
      sides.toMesh(this.#side, STRATA.walls),
      tops.toMesh(this.#top, STRATA.walls),
    ];
  }

  dispose(): void {
    for (const material of [this.#top, this.#side, this.#shadow]) material.dispose();
  }

  #footprintsIn(area: Box): Outline[] {
    return this.#search(area).flatMap((found) => {
      const { footprint, line } = this.#walls[found]!;
      if (!line || !this.#lie) return [footprint];
      return piecesOf(line, area, PIECE_METRES).map((piece) => thicken(piece, THIN_WALL_WIDTH));
    });
  }
}
