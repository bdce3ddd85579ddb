import { DoubleSide, type Mesh, MeshBasicMaterial } from "three";
import { type Box, grow } from "../../geometry/shapes.ts";
import { piecesOf, type Side, thicken } from "./outlines.ts";
import type { Feature } from "./patch.ts";
import type { NearbyRegions } from "./regions.ts";
import { MARK, STRATA } from "./stage.ts";
import { type Lie, Triangles } from "./triangles.ts";

const WIDTH = 0.07;
/** On terrain, a line is cut into pieces that get longer and thicker with distance. */
const SHORTEST_PIECE_METRES = 1;
const LONGEST_PIECE_METRES = 16;
const LENGTH_PER_METRE = 1 / 20;
const WIDTH_PER_METRE = 1 / 280;
const BEYOND_AREA_METRES = 192;

/** Draws the borders between regions. Nothing else on the screen should reveal them. */
export class Borders implements Feature {
  readonly #material = new MeshBasicMaterial({ ...MARK, color: "#9fe8ff", opacity: 0.5, side: DoubleSide });
  readonly #regions: NearbyRegions;
  readonly #lie: Lie | undefined;

  constructor(regions: NearbyRegions, lie?: Lie) {
    this.#regions = regions;
    this.#lie = lie;
  }

  build(area: Box): Mesh[] {
    const lines = new Triangles(area, this.#lie);
    if (!this.#lie) {
      for (const side of this.#regions.bordersIn(area)) lines.level(thicken(side, WIDTH));
      return [lines.toMesh(this.#material, STRATA.lines)];
    }
    const away = ([x, y]: Side): number => Math.hypot(2 * x - area.minX - area.maxX, 2 * y - area.minY - area.maxY) / 2;
    const reach = grow(area, BEYOND_AREA_METRES);
    const pieces = this.#regions
      .bordersIn(reach)
      .flatMap((side) => piecesOf(side, reach, LONGEST_PIECE_METRES))
      .flatMap((side) => piecesOf(side, reach, Math.max(SHORTEST_PIECE_METRES, away(side) * LENGTH_PER_METRE)));
    for (const piece of pieces) {
      const width = 2 * WIDTH + away(piece) * WIDTH_PER_METRE;
      lines.level(thicken(piece, width));
      // From a low camera, a distant flat line is thinner than a pixel, so add an upright strip.
      lines.upright(piece, width - 2 * WIDTH);
    }
    return [lines.toMesh(this.#material, STRATA.overhead)];
  }

  dispose(): void {
    this.#material.dispose();
  }
}
