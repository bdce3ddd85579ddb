import { Group, InstancedMesh, type Mesh } from "three";
import { type Box, boxContains, grow } from "../../../geometry/shapes.ts";
import type { Stage } from "../stage.ts";

const MARGIN_METRES = 8;

/**
 * Holds the meshes for the part of a space that is on screen, plus a margin, and rebuilds them when the view leaves
 * that area. A frame therefore costs the same on a map of any size. Vertices are relative to the area's minimum corner.
 */
export class VisibleArea {
  readonly #stage: Stage;
  readonly #build: (area: Box) => Mesh[];
  readonly #group = new Group();
  #meshes: Mesh[] = [];
  #area: Box | null = null;

  constructor(stage: Stage, build: (area: Box) => Mesh[]) {
    this.#stage = stage;
    this.#build = build;
  }

  update(): void {
    const { view, world, groundZ } = this.#stage;
    this.#group.position.y = groundZ;
    const built = this.#area;
    if (built && boxContains(built, view.minX, view.minY) && boxContains(built, view.maxX, view.maxY)) return;
    this.clear();
    const { minX, minY, maxX, maxY } = grow(view, MARGIN_METRES);
    this.#area = { minX: Math.floor(minX), minY: Math.floor(minY), maxX: Math.ceil(maxX), maxY: Math.ceil(maxY) };
    this.#meshes = this.#build(this.#area);
    for (const mesh of this.#meshes) {
      mesh.frustumCulled = false;
      this.#group.add(mesh);
    }
    this.#group.position.set(this.#area.minX, groundZ, this.#area.minY);
    world.add(this.#group);
  }

  /** Disposes of the meshes' geometry. Their materials belong to the layers, and are reused. */
  clear(): void {
    for (const mesh of this.#meshes) {
      mesh.geometry.dispose();
      if (mesh instanceof InstancedMesh) mesh.dispose();
    }
    this.#group.clear().removeFromParent();
    this.#meshes = [];
    this.#area = null;
  }
}

/** One kind of thing on a map, such as walls or zone outlines. `build` returns its meshes for an area. */
export interface MapLayer {
  build(area: Box): Mesh[];
  dispose(): void;
}
