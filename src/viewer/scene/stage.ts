import { Color, Group, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from "three";
import type { Box, Point, Pose } from "../../geometry/shapes.ts";
import { OverheadRig } from "../cameras/overhead-rig.ts";
import type { Rig } from "../cameras/rig.ts";
import type { ViewAngle } from "../cameras/view-angle.ts";

const FOLLOW_PER_SECOND = 9;
/** A move longer than this is a teleport, so the camera cuts to the new position instead of gliding. */
const CUT_METRES = 16;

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
  /** A box around the ground that is on screen. */
  view: Box = { minX: 0, minY: 0, maxX: 0, maxY: 0 };
  rig: Rig = new OverheadRig();
  /** Whether the ground is drawn at the player's height. It is true where no tile art fixes the ground at 0. */
  groundFollows = false;
  readonly camera = new PerspectiveCamera();
  readonly #renderer: WebGLRenderer;
  readonly #scratch = new Vector3();
  #landedZ = 0;
  #width = 0;
  #height = 0;

  constructor(canvas: HTMLCanvasElement) {
    // The art smooths its own edges, and under software rendering multisampling costs a third of the frames.
    this.#renderer = new WebGLRenderer({ canvas, antialias: false });
    this.scene.add(this.world);
    this.scene.background = BACKDROP;
  }

  get viewAngle(): ViewAngle {
    return this.rig.viewAngle;
  }

  /** The height at which the ground, and all that lies on it, is drawn. */
  get groundZ(): number {
    return this.groundFollows ? this.#landedZ : 0;
  }

  /** Makes the camera jump to the player in the next frame. */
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

  follow({ x, y, z }: Readonly<Pose>, seconds: number, nowMs: number): void {
    const ease = 1 - Math.exp(-FOLLOW_PER_SECOND * seconds);
    const target = this.#scratch.set(x, z, y);
    const arrived = target.distanceTo(this.focus) > (this.rig.rigid ? Number.MAX_VALUE : CUT_METRES);
    this.#landedZ = arrived ? z : Math.min(z, this.#landedZ);
    if (arrived || this.rig.rigid) this.focus.copy(target);
    else this.focus.lerp(target, ease);
    this.world.position.copy(this.focus).negate();
    this.scene.scale.x = this.viewAngle.mirrored ? -1 : 1;
    this.#fitWindow();
    const { camera, focus, groundZ } = this;
    camera.aspect = this.#width / this.#height;
    const frame = { focus, groundZ, width: this.#width, height: this.#height, ease, cut: arrived, nowMs };
    this.view = this.rig.aim(camera, frame);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  /** Returns the screen position of a point in the world, or null if it is well off screen. */
  project(x: number, y: number, z: number): Point | null {
    const point = this.#scratch.set(x, z, y).sub(this.focus).multiply(this.scene.scale).project(this.camera);
    if (Math.max(Math.abs(point.x), Math.abs(point.y)) > 1.2 || Math.abs(point.z) > 1) return null;
    return { x: ((1 + point.x) * this.#width) / 2, y: ((1 - point.y) * this.#height) / 2 };
  }

  /**
   * Returns the point at height `z` under a screen position. Above the horizon, it returns a distant point in that
   * direction.
   */
  unproject({ x, y }: Point, z: number): Point {
    const { camera, focus, scene } = this;
    const ray = this.#scratch.set((2 * x) / this.#width - 1, 1 - (2 * y) / this.#height, 0.5).unproject(camera);
    ray.sub(camera.position).normalize();
    const metres = (z - focus.y - camera.position.y) / ray.y;
    ray.multiplyScalar(metres > 0 ? Math.min(metres, camera.far) : camera.far);
    ray.add(camera.position).multiply(scene.scale).add(focus);
    return { x: ray.x, y: ray.z };
  }

  #fitWindow(): void {
    const ratio = Math.min(devicePixelRatio, 2);
    if (innerWidth === this.#width && innerHeight === this.#height && ratio === this.#renderer.getPixelRatio()) return;
    this.#width = innerWidth;
    this.#height = innerHeight;
    this.#renderer.setDrawingBufferSize(innerWidth, innerHeight, ratio);
  }
}
