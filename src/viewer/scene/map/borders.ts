import { DoubleSide, type Mesh, MeshBasicMaterial } from "three";
import { type Box, grow } from "../../../geometry/shapes.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import { type HeightSampler, MeshBuilder } from "../graphics/mesh-builder.ts";
import { piecesOf, type Side, thicken } from "../graphics/outlines.ts";
import type { NearbyRegions } from "./regions.ts";
import type { MapLayer } from "./visible-area.ts";

const WIDTH = 0.07;
/** On terrain, a line is cut into pieces that get longer and thicker with distance. */
const SHORTEST_PIECE_METRES = 1;
const LONGEST_PIECE_METRES = 16;
const LENGTH_PER_METRE = 1 / 20;
const WIDTH_PER_METRE = 1 / 280;
const BEYOND_AREA_METRES = 192;

/** Draws the borders between regions. Nothing else on the screen should reveal them. */
export class Borders implements MapLayer {
  readonly #material = new MeshBasicMaterial({ ...DECAL, color: "#9fe8ff", opacity: 0.5, side: DoubleSide });
  readonly #regions: NearbyRegions;
  readonly #groundAt: HeightSampler | undefined;

  constructor(regions: NearbyRegions, groundAt?: HeightSampler) {
    this.#regions = regions;
    this.#groundAt = groundAt;
  }

  build(area: Box): Mesh[] {
    const lines = new MeshBuilder(area, this.#groundAt);
    if (!this.#groundAt) {
      for (const side of this.#regions.bordersIn(area)) lines.addPolygon(thicken(side, WIDTH));
      return [lines.toMesh(this.#material, RENDER_ORDER.lines)];
    }
    const away = ([x, y]: Side): number => Math.hypot(2 * x - area.minX - area.maxX, 2 * y - area.minY - area.maxY) / 2;
    const reach = grow(area, BEYOND_AREA_METRES);
    const pieces = this.#regions
      .bordersIn(reach)
      .flatMap((side) => piecesOf(side, reach, LONGEST_PIECE_METRES))
      .flatMap((side) => piecesOf(side, reach, Math.max(SHORTEST_PIECE_METRES, away(side) * LENGTH_PER_METRE)));
    for (const piece of pieces) {
      const width = 2 * WIDTH + away(piece) * WIDTH_PER_METRE;
      lines.addPolygon(thicken(piece, width));
      // From a low camera, a distant flat line is thinner than a pixel, so add an upright strip.
      lines.addWall(piece, width - 2 * WIDTH);
    }
    return [lines.toMesh(this.#material, RENDER_ORDER.overhead)];
  }

  dispose(): void {
    this.#material.dispose();
  }
}
