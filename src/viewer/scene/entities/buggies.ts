import {
  BoxGeometry,
  type BufferGeometry,
  CircleGeometry,
  Color,
  CylinderGeometry,
  MathUtils,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  SRGBColorSpace,
  TorusGeometry,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { seededRandom } from "../../../base/random.ts";
import type { Client, Entity } from "../../../client/index.ts";
import { InstanceBatch } from "../graphics/instance-batch.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import { paint } from "../graphics/paint.ts";
import { slopeAt } from "../graphics/slope.ts";
import type { Stage } from "../stage.ts";

const TURN_PER_SECOND = 10;
const WHEEL_RADIUS = 0.38;
const AXLES = [0.85, -1.05];
const HALF_TRACK = 0.68;
const IRON = "#3a3640";

const block = (length: number, height: number, width: number, color?: string): BufferGeometry =>
  paint(new BoxGeometry(length, height, width), color);

// The buggy faces +x, with the driver's seat over the origin. White parts take the buggy's colour.
const BODY = mergeGeometries([
  block(2.6, 0.3, 1).translate(-0.1, 0.46, 0),
  block(0.8, 0.26, 0.86).rotateZ(-0.2).translate(0.85, 0.66, 0),
  block(0.14, 0.12, 1.2, IRON).translate(1.28, 0.42, 0),
  block(0.14, 0.12, 1.2, IRON).translate(-1.44, 0.42, 0),
  ...[-0.36, -1.26].map((x) => block(0.12, 0.42, 0.7, "#6a5146").translate(x, 0.8, 0)),
  ...[-0.3, 0.3].map((z) => block(0.08, 0.12, 0.18, "#fff2b8").translate(1.25, 0.62, z)),
  paint(new TorusGeometry(0.19, 0.03, 4, 10), IRON)
    .rotateY(Math.PI / 2)
    .rotateZ(-0.4)
    .translate(0.4, 0.98, 0),
]);
const WHEEL = mergeGeometries([
  paint(new CylinderGeometry(WHEEL_RADIUS, WHEEL_RADIUS, 0.32, 12), IRON),
  paint(new CylinderGeometry(0.2, 0.2, 0.35, 5), "#d9d5d6"),
]).rotateX(Math.PI / 2);
const SHADOW = new CircleGeometry(1, 16)
  .rotateX(-Math.PI / 2)
  .scale(1.7, 1, 1.05)
  .translate(-0.1, 0.06, 0);

interface Buggy {
  readonly entity: Entity;
  readonly color: Color;
  /** The transform that the buggy is drawn with. */
  readonly matrix: Matrix4;
  x: number;
  y: number;
  heading: number;
  /** How far the wheels have turned, in radians. */
  roll: number;
}

/** Draws the entities of the type `buggy`, tilted to match the ground. */
export class Buggies {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #buggies = new Set<Buggy>();
  readonly #bodies: InstanceBatch;
  readonly #wheels: InstanceBatch;
  readonly #shadows: InstanceBatch;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    const painted = (): MeshLambertMaterial => new MeshLambertMaterial({ vertexColors: true, flatShading: true });
    const shade = new MeshBasicMaterial({ ...DECAL, color: "#23284a", opacity: 0.3 });
    this.#bodies = new InstanceBatch(stage.scene, BODY, painted(), RENDER_ORDER.standing);
    this.#wheels = new InstanceBatch(stage.scene, WHEEL, painted(), RENDER_ORDER.standing);
    this.#shadows = new InstanceBatch(stage.scene, SHADOW, shade, RENDER_ORDER.shadows);
  }

  /** Adds a buggy, and returns a function that removes it. */
  add(entity: Entity): () => void {
    const color = new Color().setHSL((0.92 + seededRandom(entity.id)() * 0.22) % 1, 0.8, 0.56, SRGBColorSpace);
    const { x, y, heading } = entity;
    const buggy = { entity, color, matrix: new Matrix4(), x, y, heading, roll: 0 };
    this.#buggies.add(buggy);
    return () => this.#buggies.delete(buggy);
  }

  update(seconds: number): void {
    for (const batch of [this.#bodies, this.#wheels, this.#shadows]) batch.clear();
    const { focus } = this.#stage;
    const ease = 1 - Math.exp(-TURN_PER_SECOND * seconds);
    const part = new Matrix4();
    for (const buggy of this.#buggies) {
      const { x, y, z, heading } = buggy.entity;
      buggy.roll += Math.hypot(x - buggy.x, y - buggy.y) / WHEEL_RADIUS;
      buggy.heading += (MathUtils.euclideanModulo(heading - buggy.heading + Math.PI, 2 * Math.PI) - Math.PI) * ease;
      Object.assign(buggy, { x, y });
      const slope = slopeAt((x, y) => this.#client.heightAt(x, y), x, y, 1);
      const matrix = buggy.matrix.makeRotationY(-buggy.heading).premultiply(slope);
      matrix.setPosition(x - focus.x, z - focus.y, y - focus.z);
      this.#bodies.add(matrix, buggy.color);
      this.#shadows.add(matrix);
      for (const axle of AXLES) {
        for (const side of [-HALF_TRACK, HALF_TRACK]) {
          this.#wheels.add(part.makeRotationZ(-buggy.roll).setPosition(axle, WHEEL_RADIUS, side).premultiply(matrix));
        }
      }
    }
  }

  /**
   * Returns the seat transform of an entity that is riding a buggy, or null. Clients are not told who is riding, so a
   * rider is any entity that is just above a buggy's centre line and has the same heading.
   */
  seatOf({ latest: rider }: Pick<Entity, "latest">): Matrix4 | null {
    for (const { entity, matrix } of this.#buggies) {
      const { x, y, z, heading } = entity.latest;
      const [dx, dy, up] = [rider.x - x, rider.y - y, rider.z - z];
      if (Math.abs(dx) > 1.3 || Math.abs(dy) > 1.3 || up < 0.4 || up > 0.8) continue;
      const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
      if (Math.abs(dy * cos - dx * sin) > 0.1 || Math.cos(rider.heading - heading) < 0.99) continue;
      // Poses are rounded on the wire, so snap the offset or the rider would jitter.
      const [ahead, height] = [dx * cos + dy * sin, up].map((metres) => Math.round(metres * 10) / 10);
      return new Matrix4().makeTranslation(ahead!, height!, 0).premultiply(matrix);
    }
    return null;
  }
}
