import { CustomBlending, LineSegments, Mesh, type Object3D, OneFactor, Points, ZeroFactor } from "three";

/** For a material that adds its colour to the picture. Ships hide it, and it hides nothing. */
export const GLOW = {
  blending: CustomBlending,
  blendSrc: OneFactor,
  blendDst: OneFactor,
  blendSrcAlpha: ZeroFactor,
  blendDstAlpha: OneFactor,
  depthWrite: false,
} as const;

/** Takes it off the stage, and frees the shapes and materials of all that it holds. */
export function discard(root: Object3D): void {
  root.removeFromParent().traverse((part) => {
    if (!(part instanceof Mesh || part instanceof Points || part instanceof LineSegments)) return;
    part.geometry.dispose();
    part.material.dispose();
  });
}
