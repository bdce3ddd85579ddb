import { type BufferGeometry, type Color, InstancedMesh, type Material, type Matrix4, type Object3D } from "three";

/** Draws any number of instances of one geometry in one draw call. Clear it and add the instances in each frame. */
export class InstanceBatch {
  #mesh: InstancedMesh;

  constructor(parent: Object3D, geometry: BufferGeometry, material: Material, renderOrder: number) {
    this.#mesh = new InstancedMesh(geometry, material, 0);
    this.#mesh.frustumCulled = false;
    this.#mesh.renderOrder = renderOrder;
    parent.add(this.#mesh);
    this.clear();
  }

  clear(): void {
    this.#mesh.count = 0;
    this.#mesh.visible = false;
  }

  add(matrix: Matrix4, color?: Color): void {
    if (this.#mesh.count === this.#mesh.instanceMatrix.count) this.#grow(color);
    const mesh = this.#mesh;
    mesh.setMatrixAt(mesh.count, matrix);
    mesh.instanceMatrix.needsUpdate = true;
    if (color) {
      mesh.setColorAt(mesh.count, color);
      mesh.instanceColor!.needsUpdate = true;
    }
    mesh.count++;
    mesh.visible = true;
  }

  /** An `InstancedMesh` cannot be resized, so replace it with a larger one. */
  #grow(color: Color | undefined): void {
    const old = this.#mesh;
    const mesh = new InstancedMesh(old.geometry, old.material, Math.max(32, old.count * 2));
    mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    if (color) mesh.setColorAt(0, color);
    mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
    this.#mesh = Object.assign(mesh, { count: old.count, frustumCulled: false, renderOrder: old.renderOrder });
    old.parent!.add(mesh);
    old.removeFromParent().dispose();
  }
}
