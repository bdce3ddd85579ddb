import { DoubleSide, Matrix4, type Object3D, ShaderMaterial, SphereGeometry } from "three";
import type { Position } from "../../../geometry/spheres.ts";
import type { Scene } from "../../../space/scene.ts";
import { InstanceBatch } from "../graphics/instance-batch.ts";
import { ADDITIVE, RENDER_ORDER } from "../graphics/materials.ts";

const MAX_SHOWN = 32;

const vertexShader = /* glsl */ `
  varying vec3 vPoint;
  varying vec3 vNormal;

  void main() {
    vPoint = (modelViewMatrix * instanceMatrix * vec4(position, 1.0)).xyz;
    vNormal = normalMatrix * normal;
    gl_Position = projectionMatrix * vec4(vPoint, 1.0);
  }
`;

const fragmentShader = /* glsl */ `
  varying vec3 vPoint;
  varying vec3 vNormal;

  void main() {
    float facing = min(abs(dot(normalize(vPoint), normalize(vNormal))), 1.0);
    float rim = pow(1.0 - facing, 2.0) * smoothstep(0.0, 0.15, facing);
    vec3 light = vec3(0.6, 0.3, 1.0) * (0.1 + rim) + vec3(0.4, 0.34, 0.45) * pow(facing, 30.0);
    // It thins near the camera, or a ship that arrives in one would see nothing else.
    gl_FragColor = vec4(light * smoothstep(0.0, 160.0, length(vPoint) + 20.0), 1.0);
  }
`;

/** Spherical doors, as balls of light. */
export class DoorSpheres {
  readonly #batch: InstanceBatch;

  constructor(parent: Object3D) {
    const material = new ShaderMaterial({ ...ADDITIVE, side: DoubleSide, vertexShader, fragmentShader });
    this.#batch = new InstanceBatch(parent, new SphereGeometry(1, 48, 24), material, RENDER_ORDER.surface);
  }

  update(nearestFirst: Scene["sphericalDoors"], me: Readonly<Position>): void {
    this.#batch.clear();
    for (const { center, radius } of nearestFirst.slice(0, MAX_SHOWN)) {
      const matrix = new Matrix4().makeScale(radius, radius, radius);
      this.#batch.add(matrix.setPosition(center[0] - me.x, center[1] - me.y, center[2] - me.z));
    }
  }
}
