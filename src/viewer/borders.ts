import { DoubleSide, type Mesh, MeshBasicMaterial } from "three";
import type { Box } from "../geometry/shapes.ts";
import { overlapOf, thicken } from "./outlines.ts";
import type { Feature } from "./patch.ts";
import { FLAT, STRATA } from "./stage.ts";
import { Triangles } from "./triangles.ts";

const WIDTH = 0.07;

/** The lines between regions. Nothing else on the screen should give them away. */
export class Borders implements Feature {
  readonly #material = new MeshBasicMaterial({ ...FLAT, color: "#9fe8ff", opacity: 0.5, side: DoubleSide });
  readonly #unit: number;
  readonly #bounds: Box | null;

  constructor(unit: number, bounds: Box | null) {
    this.#unit = unit;
    this.#bounds = bounds;
  }

  build(area: Box): Mesh[] {
    const box = overlapOf(area, this.#bounds ?? area);
    if (!box) return [];
    const unit = this.#unit;
    const lines = new Triangles(area);
    for (let x = (Math.floor(box.minX / unit) + 1) * unit; x < box.maxX; x += unit) {
      lines.level(thicken([x, box.minY, x, box.maxY], WIDTH));
    }
    for (let y = (Math.floor(box.minY / unit) + 1) * unit; y < box.maxY; y += unit) {
      lines.level(thicken([box.minX, y, box.maxX, y], WIDTH));
    }
    return [lines.toMesh(this.#material, STRATA.lines)];
  }

  dispose(): void {
    this.#material.dispose();
  }
}
