import { BufferGeometry, Float32BufferAttribute, type Material, Mesh, ShapeUtils, Vector2 } from "three";
import type { Box, Outline } from "../../../geometry/shapes.ts";
import type { Side } from "./outlines.ts";

/** Returns the height of the ground at a point, or null where there is no ground. */
export type HeightSampler = (x: number, y: number) => number | null;

export const FLAT_GROUND: HeightSampler = () => 0;

/**
 * Collects triangles into one mesh for an area. They are given in world coordinates, with heights relative to the
 * ground, and may have either winding. Only their vertices follow the ground.
 */
export class MeshBuilder {
  readonly #area: Box;
  readonly #groundAt: HeightSampler;
  readonly #positions: number[] = [];

  constructor(area: Box, groundAt = FLAT_GROUND) {
    this.#groundAt = groundAt;
    this.#area = area;
  }

  addPolygon(points: Outline, z = 0): void {
    const corners = Array.from({ length: points.length / 2 }, (_, i) => new Vector2().fromArray(points, i * 2));
    for (const face of ShapeUtils.triangulateShape(corners, [])) {
      this.#add(...face.map((i) => [points[i * 2]!, points[i * 2 + 1]!, z] as const));
    }
  }

  addWall([ax, ay, bx, by]: Side, top: number, bottom = 0): void {
    this.#add([ax, ay, bottom], [bx, by, bottom], [bx, by, top]);
    this.#add([ax, ay, bottom], [bx, by, top], [ax, ay, top]);
  }

  toMesh(material: Material, renderOrder: number): Mesh {
    const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(this.#positions, 3));
    const mesh = new Mesh(geometry, material);
    mesh.renderOrder = renderOrder;
    return mesh;
  }

  #add(...corners: (readonly [x: number, y: number, z: number])[]): void {
    const { minX, minY } = this.#area;
    const face = corners.flatMap(([x, y, z]) => [x - minX, z + (this.#groundAt(x, y) ?? Number.NaN), y - minY]);
    if (face.every(Number.isFinite)) this.#positions.push(...face);
  }
}
