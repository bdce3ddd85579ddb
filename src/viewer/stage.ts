import {
  Color,
  CustomBlending,
  DirectionalLight,
  Group,
  HemisphereLight,
  MathUtils,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { type Box, boxAround, clamp, type Point, type Pose } from "../geometry/shapes.ts";
import { FROM_ABOVE, type Outlook, onGround } from "./outlook.ts";

const HALF_FIELD = MathUtils.degToRad(7);
const FOLLOW_PER_SECOND = 9;
/** Further than this is a door or a teleport, and the camera cuts rather than flies. */
const CUT_METRES = 16;

/** The order of drawing. Only what is `standing` uses the depth buffer. */
export const STRATA = { ground: 0, art: 1, lines: 2, shadows: 3, standing: 4, overhead: 5 } as const;

/** For a flat thing's material. three.js draws `transparent` materials last; these blend, yet keep their stratum. */
export const FLAT = { blending: CustomBlending, depthTest: false, depthWrite: false } as const;

export const BACKDROP = new Color("#222b36");

/**
 * The renderer, the lights and a camera that follows the player. The world's (x, y, z) is three.js's (x, z, y).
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
  readonly #renderer: WebGLRenderer;
  readonly #camera = new PerspectiveCamera(MathUtils.radToDeg(HALF_FIELD * 2));
  readonly #scratch = new Vector3();
  #width = 0;
  #height = 0;
  #zoom = 1;
  #wantedZoom = 1;

  constructor(canvas: HTMLCanvasElement) {
    // The art smooths its own edges, and under software rendering multisampling costs a third of the frames.
    this.#renderer = new WebGLRenderer({ canvas, antialias: false });
    const sun = new DirectionalLight("#fff3dc", 1.5);
    sun.position.set(-2, 4, 1.5);
    this.scene.add(this.world, sun, new HemisphereLight("#ffffff", "#a99cb4", 1.9));
    this.scene.background = BACKDROP;
  }

  /** Calls `prepare` before drawing each frame. */
  animate(prepare: () => void): void {
    this.#renderer.setAnimationLoop(() => {
      prepare();
      this.#renderer.render(this.scene, this.#camera);
    });
  }

  zoom(factor: number): void {
    this.#wantedZoom = clamp(this.#wantedZoom * factor, 0.35, 3);
  }

  follow({ x, y, z }: Readonly<Pose>, seconds: number): void {
    const ease = 1 - Math.exp(-FOLLOW_PER_SECOND * seconds);
    const target = this.#scratch.set(x, z, y);
    if (target.distanceTo(this.focus) > CUT_METRES) this.focus.copy(target);
    else this.focus.lerp(target, ease);
    this.#zoom = MathUtils.lerp(this.#zoom, this.#wantedZoom, ease);
    this.world.position.copy(this.focus).negate();
    this.#fitWindow();
    this.#aim();
  }

  /** Where a point of the world is on the page, or null if it is well off it. */
  project(x: number, y: number, z: number): Point | null {
    const point = this.#scratch.set(x, z, y).sub(this.focus).project(this.#camera);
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
    const camera = this.#camera;
    const { pitch, yaw } = this.outlook;
    const setback = Math.cos(pitch) * distance;
    camera.position.set(Math.sin(yaw) * setback, Math.sin(pitch) * distance, Math.cos(yaw) * setback);
    camera.rotation.set(-pitch, yaw, 0, "YXZ");
    camera.aspect = this.#width / this.#height;
    camera.near = distance / 10;
    camera.far = distance * 10;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();

    const altitude = camera.position.y + Math.max(0, this.focus.y);
    const reach = (altitude / Math.sin(pitch - HALF_FIELD)) * Math.sin(HALF_FIELD) * camera.aspect;
    const corners = [pitch - HALF_FIELD, pitch + HALF_FIELD].flatMap((angle) =>
      [-reach, reach].map((right) => onGround(this.outlook, right, setback - altitude / Math.tan(angle))),
    );
    this.view = boxAround(corners.flatMap(({ x, y }) => [this.focus.x + x, this.focus.z + y]));
  }
}
