import {
  Color,
  MathUtils,
  Matrix4,
  Mesh,
  MeshLambertMaterial,
  type Object3D,
  Quaternion,
  ShaderMaterial,
  SRGBColorSpace,
  Vector3,
} from "three";
import { seededRandom } from "../../../base/random.ts";
import type { Client, Entity } from "../../../client/index.ts";
import { quaternionOf, rotate } from "../../../geometry/rotation.ts";
import { nameOf } from "../../conventions/conventions.ts";
import type { Labels } from "../../hud/labels.ts";
import { InstanceBatch } from "../graphics/instance-batch.ts";
import { ADDITIVE, RENDER_ORDER } from "../graphics/materials.ts";
import { flameShape, hullShape, NOZZLE_X, trimShape } from "./ship-shapes.ts";

const FLAME_METRES = { idle: 0.5, full: 6 } as const;
const FLARE_PER_SECOND = 8;
const LABEL_LIFT_METRES = 2.6;
const UNSCALED = new Vector3(1, 1, 1);
const WHOLE = new Color("#ffffff");
const CHARRED = new Color("#4a3c3a");

const vertexShader = /* glsl */ `
  varying float vHeat;

  void main() {
    vHeat = 1.0 + position.x;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

const fragmentShader = /* glsl */ `
  uniform float throttle;
  varying float vHeat;

  void main() {
    gl_FragColor = vec4(vec3(0.25, 0.55, 1.0) * vHeat * vHeat * (0.45 + 0.55 * throttle), 1.0);
  }
`;

/** Draws every entity as a ship, positioned relative to the player. A ship's colour is derived from its id. */
export class Ships {
  readonly #client: Client;
  readonly #colors = new WeakMap<Entity, Color>();
  readonly #hulls: InstanceBatch;
  readonly #trims: InstanceBatch;
  readonly #throttle = { value: 0 };
  readonly #flames: Mesh;

  constructor(parent: Object3D, client: Client) {
    this.#client = client;
    const material = new MeshLambertMaterial({ vertexColors: true, flatShading: true });
    this.#hulls = new InstanceBatch(parent, hullShape(), material, RENDER_ORDER.standing);
    this.#trims = new InstanceBatch(parent, trimShape(), material, RENDER_ORDER.standing);
    const fire = new ShaderMaterial({
      ...ADDITIVE,
      uniforms: { throttle: this.#throttle },
      vertexShader,
      fragmentShader,
    });
    this.#flames = Object.assign(new Mesh(flameShape(), fire), { renderOrder: RENDER_ORDER.overhead });
    parent.add(this.#flames);
  }

  /** `throttle` is the player's throttle, from 0 to 1. */
  update(seconds: number, throttle: number, labels: Labels): void {
    const { me, entities } = this.#client;
    const own = quaternionOf(me);
    const [liftX, liftY, liftZ] = rotate(own, [0, 0, LABEL_LIFT_METRES]);
    const offsetOf = ({ x, y, z }: Entity): Vector3 => new Vector3(x - me.x, y - me.y, z - me.z);
    const nearestFirst = [...entities.values()]
      .filter(({ type }) => type !== "buggy")
      .map((entity) => ({ entity, offset: offsetOf(entity) }))
      .sort((a, b) => a.offset.lengthSq() - b.offset.lengthSq());
    this.#hulls.clear();
    this.#trims.clear();
    const matrix = new Matrix4();
    for (const { entity, offset } of nearestFirst) {
      matrix.compose(offset, new Quaternion(...quaternionOf(entity)), UNSCALED);
      this.#hulls.add(matrix, isWreck(entity) ? CHARRED : WHOLE);
      this.#trims.add(matrix, isWreck(entity) ? CHARRED : this.#colorOf(entity));
      const name = nameOf(this.#client, entity);
      const kind = entity.id === me.id ? "me" : entity.player ? "player" : "npc";
      labels.show(entity, kind, name, entity.x + liftX, entity.y + liftY, entity.z + liftZ);
    }

    this.#throttle.value = MathUtils.damp(this.#throttle.value, throttle, FLARE_PER_SECOND, seconds);
    this.#flames.visible = !isWreck(me);
    this.#flames.quaternion.set(...own);
    this.#flames.position.set(...rotate(own, [NOZZLE_X, 0, 0]));
    this.#flames.scale.x = MathUtils.lerp(FLAME_METRES.idle, FLAME_METRES.full, this.#throttle.value);
  }

  #colorOf(entity: Entity): Color {
    if (!this.#colors.has(entity)) {
      const hue = seededRandom(entity.id)();
      this.#colors.set(entity, new Color().setHSL(hue, entity.player ? 0.85 : 0.3, 0.58, SRGBColorSpace));
    }
    return this.#colors.get(entity)!;
  }
}

const isWreck = ({ state: { health } }: Pick<Entity, "state">): boolean => typeof health === "number" && health <= 0;
