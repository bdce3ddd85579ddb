import { BufferGeometry, Float32BufferAttribute, LineSegments, type Object3D, ShaderMaterial, Vector3 } from "three";
import { seededRandom } from "../../../base/random.ts";
import type { Position } from "../../../geometry/spheres.ts";
import { ADDITIVE, RENDER_ORDER } from "../graphics/materials.ts";

const MOTES = 700;
/** The motes fill a cube of this side, which repeats through all of space. */
const CUBE_METRES = 200;
const STREAK = { seconds: 0.05, mostMetres: 30 } as const;

const vertexShader = /* glsl */ `
  attribute float tail;
  uniform vec3 phase;
  uniform vec3 streak;
  varying float vLight;
  const float CUBE = ${CUBE_METRES}.0;

  void main() {
    vec3 at = mod(position - phase, CUBE) - CUBE / 2.0;
    vLight = (1.0 - smoothstep(0.2, 0.5, length(at) / CUBE)) * (1.0 - 0.9 * tail);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(at + tail * (streak + 0.08), 1.0);
  }
`;

const fragmentShader = /* glsl */ `
  varying float vLight;

  void main() {
    gl_FragColor = vec4(vec3(0.5, 0.58, 0.7) * vLight, 1.0);
  }
`;

/** Stationary dust that streaks past the ship to show its speed, since the stars are too far away to show it. */
export class Dust {
  readonly #phase = new Vector3();
  readonly #streak = new Vector3();

  constructor(parent: Object3D) {
    const random = seededRandom("dust");
    const motes = Array.from({ length: MOTES }, () => [random(), random(), random()].map((at) => at * CUBE_METRES));
    const ends = motes.flatMap((mote) => [...mote, ...mote]);
    const tails = motes.flatMap(() => [0, 1]);
    const geometry = new BufferGeometry()
      .setAttribute("position", new Float32BufferAttribute(ends, 3))
      .setAttribute("tail", new Float32BufferAttribute(tails, 1));
    const uniforms = { phase: { value: this.#phase }, streak: { value: this.#streak } };
    const lines = new LineSegments(
      geometry,
      new ShaderMaterial({ ...ADDITIVE, uniforms, vertexShader, fragmentShader }),
    );
    parent.add(Object.assign(lines, { frustumCulled: false, renderOrder: RENDER_ORDER.overhead }));
  }

  update({ x, y, z }: Readonly<Position>, velocity: Vector3): void {
    this.#phase.set(x % CUBE_METRES, y % CUBE_METRES, z % CUBE_METRES);
    this.#streak.copy(velocity).multiplyScalar(STREAK.seconds).clampLength(0, STREAK.mostMetres);
  }
}
