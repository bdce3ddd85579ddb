import { CustomBlending, LineSegments, Mesh, type Object3D, OneFactor, Points, ZeroFactor } from "three";

/** Material options for additive blending, with a depth test but no depth writes. */
export const GLOW = {
  blending: CustomBlending,
  blendSrc: OneFactor,
  blendDst: OneFactor,
  blendSrcAlpha: ZeroFactor,
  blendDstAlpha: OneFactor,
  depthWrite: false,
} as const;

/** Removes an object from the scene, and frees the geometry and materials of all its descendants. */
export function discard(root: Object3D): void {
  root.removeFromParent().traverse((part) => {
    if (!(part instanceof Mesh || part instanceof Points || part instanceof LineSegments)) return;
    part.geometry.dispose();
    part.material.dispose();
  });
}
