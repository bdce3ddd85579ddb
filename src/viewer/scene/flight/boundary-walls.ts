import { Vector3, Vector4 } from "three";
import type { BoundaryDetails, Client } from "../../../client/index.ts";
import { clamp } from "../../../geometry/shapes.ts";
import type { Position } from "../../../geometry/spheres.ts";
import { TO_STAGE } from "../../cameras/chase-rig.ts";
import { ADDITIVE, RENDER_ORDER } from "../graphics/materials.ts";
import { addOverlay, type Overlay, removeOverlay } from "../graphics/overlay.ts";
import type { Stage } from "../stage.ts";

/** Each wall costs a full-screen pass. */
const MAX_SHOWN = 4;
const MAX_OPENINGS = 3;
const COLORS = { "keep-in": [0.2, 0.75, 1], "keep-out": [1, 0.68, 0.15], damage: [1, 0.2, 0.22] } as const;

/** Intersects each view ray with the exact sphere, so that the wall is smooth at any size. */
const fragmentShader = /* glsl */ `
  uniform vec3 center;
  uniform float radius;
  uniform float power;
  uniform vec3 nearest;
  uniform float reach;
  uniform vec3 phase;
  uniform float cell;
  uniform vec3 color;
  uniform vec4 openings[${MAX_OPENINGS}];
  varying vec3 vRay;

  float lightAt(vec3 ray, float metres) {
    vec3 point = ray * metres;
    vec3 normal = (point - center) / radius;
    vec3 at = (point + phase) / cell;
    vec3 apart = abs(fract(at + 0.5) - 0.5);
    vec3 pixel = fwidth(at) + 1e-6;
    // Three stacks of planes cut the sphere. Each fades where it grazes it, or is finer than the pixels.
    vec3 lines = (1.0 - smoothstep(0.4, 1.5, apart / pixel)) * 0.7 + 0.3 * exp(-apart * 22.0);
    lines *= (1.0 - smoothstep(0.65, 0.85, abs(normal))) * (1.0 - smoothstep(0.08, 0.35, pixel));
    float near = 1.0 - smoothstep(0.0, 1.0, distance(point, nearest) / reach);
    float rim = pow(1.0 - min(abs(dot(ray, normal)), 1.0), 3.0);
    float light = near * (0.1 + 0.16 * near * near + 0.4 * rim + max(lines.x, max(lines.y, lines.z)));
    for (int i = 0; i < ${MAX_OPENINGS}; i++) light *= step(openings[i].w, distance(point, openings[i].xyz));
    return metres > 0.0 ? light : 0.0;
  }

  void main() {
    vec3 ray = normalize(vRay);
    float middle = dot(ray, center);
    float square = middle * middle - power;
    // This form of the two roots keeps the near one exact beside a huge sphere.
    float far = middle + (middle < 0.0 ? -1.0 : 1.0) * max(sqrt(max(square, 0.0)), 1e-3);
    float light = lightAt(ray, far) + lightAt(ray, power / far);
    gl_FragColor = vec4(square > 0.0 ? color * light : vec3(0.0), 1.0);
  }
`;

/** Points are relative to the camera. `power` is the squared distance to the centre minus the squared radius. */
const newUniforms = () => ({
  center: { value: new Vector3() },
  radius: { value: 1 },
  power: { value: 0 },
  nearest: { value: new Vector3() },
  reach: { value: 1 },
  phase: { value: new Vector3() },
  cell: { value: 1 },
  color: { value: new Vector3() },
  openings: { value: Array.from({ length: MAX_OPENINGS }, () => new Vector4()) },
});

type Uniforms = ReturnType<typeof newUniforms>;

/** Draws each boundary as a grid on its sphere, lit around the point that is nearest to the player. */
export class BoundaryWalls {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #passes: readonly { readonly overlay: Overlay; readonly uniforms: Uniforms }[];

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    this.#passes = Array.from({ length: MAX_SHOWN }, newUniforms).map((uniforms) => ({
      uniforms,
      overlay: addOverlay(stage, RENDER_ORDER.surface, { ...ADDITIVE, depthTest: true, uniforms, fragmentShader }),
    }));
  }

  update(): void {
    const seen = this.#client.boundaries
      .flatMap((boundary) => {
        const { wall } = boundary;
        return wall ? [{ boundary, wall }] : [];
      })
      .sort((a, b) => b.wall.opacity - a.wall.opacity);
    for (const [index, { overlay, uniforms }] of this.#passes.entries()) {
      const visibleWall = seen[index];
      overlay.visible = visibleWall !== undefined;
      if (visibleWall) this.#place(uniforms, visibleWall.boundary, visibleWall.wall, visibleWall.wall.opacity);
    }
  }

  dispose(): void {
    for (const { overlay } of this.#passes) removeOverlay(overlay);
  }

  #place(uniforms: Uniforms, boundary: BoundaryDetails, nearest: Position, opacity: number): void {
    const { radius, showDistance, reaction } = boundary;
    const center = this.#fromCamera(...boundary.center);
    const cell = clamp(radius / 25, 2, 24);
    uniforms.center.value.copy(center);
    uniforms.radius.value = radius;
    uniforms.power.value = center.lengthSq() - radius ** 2;
    uniforms.nearest.value.copy(this.#fromCamera(nearest.x, nearest.y, nearest.z));
    uniforms.reach.value = Math.min(Math.max(showDistance * 0.8, cell * 12), radius * 1.6);
    uniforms.phase.value.set(-center.x % cell, -center.y % cell, -center.z % cell);
    uniforms.cell.value = cell;
    uniforms.color.value.fromArray(COLORS[reaction]).multiplyScalar(opacity);

    const overlapping = this.#client.boundaries
      .filter((other) => other !== boundary && other.reaction === reaction)
      .map((other) => ({ at: this.#fromCamera(...other.center), radius: other.radius }))
      .filter((other) => other.at.distanceTo(center) + other.radius > radius)
      .sort((a, b) => a.at.length() - a.radius - (b.at.length() - b.radius));
    for (const [index, opening] of uniforms.openings.value.entries()) {
      const other = overlapping[index];
      if (other) opening.set(other.at.x, other.at.y, other.at.z, other.radius);
      else opening.w = 0;
    }
  }

  #fromCamera(x: number, y: number, z: number): Vector3 {
    const { me } = this.#client;
    return new Vector3(x - me.x, y - me.y, z - me.z).applyQuaternion(TO_STAGE).sub(this.#stage.camera.position);
  }
}
