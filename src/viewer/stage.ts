import { Color, CustomBlending, Group, MathUtils, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from "three";
import { type Box, boxAround, clamp, type Point, type Pose } from "../geometry/shapes.ts";
import { FROM_ABOVE, type Outlook, onGround } from "./outlook.ts";

const HALF_FIELD = MathUtils.degToRad(7);
const FOLLOW_PER_SECOND = 9;
/** Further than this is a door or a teleport, and the camera cuts rather than flies. */
const CUT_METRES = 16;

/** The order of drawing. Only what is `standing` uses the depth buffer. */
export const STRATA = {
  ground: 0,
  art: 1,
  water: 2,
  lines: 3,
  shadows: 4,
  standing: 5,
  overhead: 6,
  light: 7,
  fog: 8,
} as const;

/** For a flat thing's material. three.js draws `transparent` materials last; these blend, yet keep their stratum. */
export const FLAT = { blending: CustomBlending, depthTest: false, depthWrite: false } as const;

/** For a pattern on the ground: it gives each point as `vAt`, shifted by `phase`. */
export const PATTERN_SHADER = /* glsl */ `
  uniform vec2 phase;
  varying vec2 vAt;

  void main() {
    vAt = position.xz + phase;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

export const BACKDROP = new Color("#222b36");

/**
 * The renderer, and a camera that follows the player. The world's (x, y, z) is three.js's (x, z, y).
 *
 * The camera stays at the origin and `world` moves under it. Vertices are float32, which at 5,000 km counts in half
 * metres, so each object keeps its vertices near its own position: three.js combines positions in float64.
 */
export class Stage {
  readonly scene = new Scene();
  readonly world = new Group();
  /** The point that the camera looks at, in three.js's axes. */
  readonly focus = new Vector3(Infinity, 0, 0);
  /** The ground that is on the screen lies within this. */
  view: Box = { minX: 0, minY: 0, maxX: 0, maxY: 0 };
  outlook: Outlook = FROM_ABOVE;
  /** Whether the ground is wherever the player's feet land, as it is where no art fixes it at 0. */
  groundFollows = false;
  readonly camera = new PerspectiveCamera(MathUtils.radToDeg(HALF_FIELD * 2));
  readonly #renderer: WebGLRenderer;
  readonly #scratch = new Vector3();
  #landedZ = 0;
  #width = 0;
  #height = 0;
  #zoom = 1;
  #wantedZoom = 1;

  constructor(canvas: HTMLCanvasElement) {
    // The art smooths its own edges, and under software rendering multisampling costs a third of the frames.
    this.#renderer = new WebGLRenderer({ canvas, antialias: false });
    this.scene.add(this.world);
    this.scene.background = BACKDROP;
  }

  /** The height at which the ground, and all that lies on it, is drawn. */
  get groundZ(): number {
    return this.groundFollows ? this.#landedZ : 0;
  }

  /** The next frame starts afresh from where the player is. */
  cut(): void {
    this.focus.x = Infinity;
  }

  /** Calls `prepare` before drawing each frame. */
  animate(prepare: () => void): void {
    this.#renderer.setAnimationLoop(() => {
      prepare();
      this.#renderer.render(this.scene, this.camera);
    });
  }

  zoom(factor: number): void {
    this.#wantedZoom = clamp(this.#wantedZoom * factor, 0.35, 3);
  }

  follow({ x, y, z }: Readonly<Pose>, seconds: number): void {
    const ease = 1 - Math.exp(-FOLLOW_PER_SECOND * seconds);
    const target = this.#scratch.set(x, z, y);
    const arrived = target.distanceTo(this.focus) > CUT_METRES;
    this.#landedZ = arrived ? z : Math.min(z, this.#landedZ);
    if (arrived) this.focus.copy(target);
    else this.focus.lerp(target, ease);
    this.#zoom = MathUtils.lerp(this.#zoom, this.#wantedZoom, ease);
    this.world.position.copy(this.focus).negate();
    this.scene.scale.x = this.outlook.mirrored ? -1 : 1;
    this.#fitWindow();
    this.#aim();
  }

  /** Where a point of the world is on the page, or null if it is well off it. */
  project(x: number, y: number, z: number): Point | null {
    const point = this.#scratch.set(x, z, y).sub(this.focus).multiply(this.scene.scale).project(this.camera);
    if (Math.max(Math.abs(point.x), Math.abs(point.y)) > 1.2 || Math.abs(point.z) > 1) return null;
    return { x: ((1 + point.x) * this.#width) / 2, y: ((1 - point.y) * this.#height) / 2 };
  }

  #fitWindow(): void {
    const ratio = Math.min(devicePixelRatio, 2);
    if (innerWidth === this.#width && innerHeight === this.#height && ratio === this.#renderer.getPixelRatio()) return;
    this.#width = innerWidth;
    this.#height = innerHeight;
    this.#renderer.setDrawingBufferSize(innerWidth, innerHeight, ratio);
  }

  #aim(): void {
    // A large screen shows the same ground larger, and a phone shows less of it rather than specks.
    const pixelsPerMetre = Math.max(28, Math.sqrt(this.#width * this.#height) / 28) * this.#zoom;
    const distance = this.#height / 2 / pixelsPerMetre / Math.tan(HALF_FIELD);
    const { camera } = this;
    const { pitch, yaw } = this.outlook;
    const setback = Math.cos(pitch) * distance;
    camera.position.set(Math.sin(yaw) * setback, Math.sin(pitch) * distance, Math.cos(yaw) * setback);
    camera.rotation.set(-pitch, yaw, 0, "YXZ");
    camera.aspect = this.#width / this.#height;
    camera.near = distance / 10;
    camera.far = distance * 10;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();

    const altitude = camera.position.y + Math.max(0, this.focus.y - this.groundZ);
    const reach = (altitude / Math.sin(pitch - HALF_FIELD)) * Math.sin(HALF_FIELD) * camera.aspect;
    const corners = [pitch - HALF_FIELD, pitch + HALF_FIELD].flatMap((angle) =>
      [-reach, reach].map((right) => onGround(this.outlook, right, setback - altitude / Math.tan(angle))),
    );
    this.view = boxAround(corners.flatMap(({ x, y }) => [this.focus.x + x, this.focus.z + y]));
  }
}
