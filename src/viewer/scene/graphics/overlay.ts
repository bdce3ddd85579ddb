import { DoubleSide, Mesh, PlaneGeometry, ShaderMaterial, type ShaderMaterialParameters } from "three";
import type { Stage } from "../stage.ts";
import { NO_DEPTH } from "./materials.ts";

const vertexShader = /* glsl */ `
  varying vec3 vRay;

  void main() {
    vec3 seen = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0);
    vRay = seen * mat3(viewMatrix);
    gl_Position = vec4(position.xy, 0.99999, 1.0);
  }
`;

export type Overlay = Mesh<PlaneGeometry, ShaderMaterial>;

/** Adds a full-screen quad at the far plane, initially hidden. Its fragment shader receives the view ray as `vRay`. */
export function addOverlay(stage: Stage, renderOrder: number, parameters: ShaderMaterialParameters): Overlay {
  const material = new ShaderMaterial({ ...NO_DEPTH, side: DoubleSide, vertexShader, ...parameters });
  const overlay = new Mesh(new PlaneGeometry(2, 2), material);
  stage.scene.add(Object.assign(overlay, { frustumCulled: false, renderOrder: renderOrder, visible: false }));
  return overlay;
}

export function removeOverlay(overlay: Overlay): void {
  overlay.removeFromParent().material.dispose();
  overlay.geometry.dispose();
}
