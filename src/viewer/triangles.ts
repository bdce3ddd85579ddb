import { BufferGeometry, Float32BufferAttribute, type Material, Mesh, ShapeUtils, Vector2 } from "three";
import type { Box, Outline } from "../geometry/shapes.ts";
import type { Side } from "./outlines.ts";

/** Gathers faces, given in the world's coordinates, into one mesh for a chunk. They may face either way. */
export class Triangles {
  readonly #area: Box;
  readonly #positions: number[] = [];

  constructor(area: Box) {
    this.#area = area;
  }

  level(points: Outline, z = 0): void {
    const corners = Array.from({ length: points.length / 2 }, (_, i) => new Vector2().fromArray(points, i * 2));
    for (const i of ShapeUtils.triangulateShape(corners, []).flat()) this.#add(points[i * 2]!, points[i * 2 + 1]!, z);
  }

  upright([ax, ay, bx, by]: Side, height: number): void {
    this.#add(ax, ay, 0);
    this.#add(bx, by, 0);
    this.#add(bx, by, height);
    this.#add(ax, ay, 0);
    this.#add(bx, by, height);
    this.#add(ax, ay, height);
  }

  toMesh(material: Material, stratum: number): Mesh {
    const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(this.#positions, 3));
    const mesh = new Mesh(geometry, material);
    mesh.renderOrder = stratum;
    return mesh;
  }

  #add(x: number, y: number, z: number): void {
    this.#positions.push(x - this.#area.minX, z, y - this.#area.minY);
  }
}
