import { DoubleSide, type Mesh, MeshBasicMaterial, MeshLambertMaterial } from "three";
import { type Box, boxAround, boxOutline, grow, type Outline } from "../geometry/shapes.ts";
import type { Scene } from "../world/scene.ts";
import { sidesOf, thicken } from "./outlines.ts";
import { type Feature, indexBoxes } from "./patch.ts";
import { FLAT, STRATA } from "./stage.ts";
import { Triangles } from "./triangles.ts";

/** Low enough to hide nobody. */
const HEIGHT = 0.7;
const THIN_WALL_WIDTH = 0.2;
const SHADOW_LENGTH = 0.22;

/** The walls and the edge of a space that has no art to show them. */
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
  readonly #footprints: readonly Outline[];
  /** No shadow falls beyond this x and y. */
  readonly #groundEnds: readonly number[];
  readonly #search: (area: Box) => number[];

  constructor({ walls, bounds }: Scene) {
    this.#groundEnds = [bounds?.maxX ?? Infinity, bounds?.maxY ?? Infinity];
    const edge = bounds ? sidesOf(boxOutline(grow(bounds, THIN_WALL_WIDTH / 2)), true) : [];
    const thin = walls.flatMap(({ points, solid }) => (solid ? [] : sidesOf(points, false)));
    this.#footprints = [
      ...walls.filter(({ solid }) => solid).map(({ points }) => points),
      ...[...thin, ...edge].map((side) => thicken(side, THIN_WALL_WIDTH)),
    ];
    this.#search = indexBoxes(this.#footprints.length, (i) => boxAround(this.#footprints[i]!));
  }

  build(area: Box): Mesh[] {
    const tops = new Triangles(area);
    const sides = new Triangles(area);
    const shadows = new Triangles(area);
    for (const found of this.#search(area)) {
      const footprint = this.#footprints[found]!;
      tops.level(footprint, HEIGHT);
      for (const side of sidesOf(footprint, true)) {
        sides.upright(side, HEIGHT);
        const [ax, ay, bx, by] = side;
        const shadow = [...side, ...[bx, by, ax, ay].map((value) => value + SHADOW_LENGTH)];
        shadows.level(shadow.map((value, i) => Math.min(value, this.#groundEnds[i % 2]!)));
      }
    }
    return [
      shadows.toMesh(this.#shadow, STRATA.art),
      sides.toMesh(this.#side, STRATA.standing),
      tops.toMesh(this.#top, STRATA.standing),
    ];
  }

  dispose(): void {
    for (const material of [this.#top, this.#side, this.#shadow]) material.dispose();
  }
}
