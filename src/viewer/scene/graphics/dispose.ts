import { LineSegments, Mesh, type Object3D, Points } from "three";

/** Removes an object from the scene, and frees the geometry and materials of all its descendants. */
export function disposeTree(root: Object3D): void {
  root.removeFromParent().traverse((part) => {
    if (!(part instanceof Mesh || part instanceof Points || part instanceof LineSegments)) return;
    part.geometry.dispose();
    part.material.dispose();
  });
}
