import { Color, Euler, MathUtils, Matrix4, SRGBColorSpace, type Vector3 } from "three";
import { pick, seededRandom } from "../../../base/random.ts";
import type { Client, Entity } from "../../../client/index.ts";
import { screenToGround, type ViewAngle } from "../../cameras/view-angle.ts";
import { fullHealthOf } from "../../conventions/conventions.ts";
import { LOOKS, type LookName, lookOf } from "../../conventions/looks.ts";
import { FIGURE_HEIGHT, type SHAPES } from "./figure-shapes.ts";

/** Seen from above, an upright figure would be hidden by its hat, so figures lean back as the houses in tile art do. */
const leanFor = ({ pitch, atEyeLevel }: ViewAngle): number => (atEyeLevel ? 0 : pitch - MathUtils.degToRad(22));
const STRIDE_RADIANS_PER_METRE = 4;
const FASTEST_STRIDE_RADIANS_PER_SECOND = 17;
const HEAP_HEIGHT = 1;
const SIZES = { least: 0.1, most: 10 };
const HIPS = [0.32, -0.4].flatMap((x) => [-0.14, 0.14].map((side) => [x, side] as const));
const TURN_PER_SECOND = 14;

const colors = (...list: string[]): Color[] => list.map((color) => new Color(color));
const SKINS = colors("#ffdcbc", "#f6c79e", "#e2a877", "#bd8154", "#94603f");
const HAIRS = colors("#3b2f38", "#5c3a28", "#8c5230", "#c4622d", "#e8bd5c", "#d9d5d6");
const FURS = colors("#8d919c", "#9a8f84", "#767b88", "#a9a49c", "#6f625c");
const PLAIN = new Color("#ffffff");
const LEATHER = new Color("#5a3c2e");
const STRAW = new Color("#ecc970");

export type FigurePart = keyof typeof SHAPES;

const body = new Matrix4();
const limb = new Matrix4();
const attitude = new Euler();

/** One entity's appearance and walk animation. The appearance is the same on every client. */
export class Figure {
  readonly entity: Entity;
  /** True for an entity with a `count` field. It is drawn as a heap, in a colour derived from its name. */
  readonly isItem: boolean;
  #outfit: [FigurePart, Color][] = [];
  #skin = SKINS[0]!;
  #name: string | undefined;
  #look: LookName | undefined;
  #size = 1;
  #highestHealth = 0;
  #height = 0;
  #x: number;
  #y: number;
  #heading: number;
  #phase = 0;
  /** From 0 at rest to 1 in full stride. */
  #swing = 0;

  constructor(entity: Entity) {
    this.entity = entity;
    this.#x = entity.x;
    this.#y = entity.y;
    this.#heading = entity.heading;
    this.isItem = !entity.player && typeof entity.state.count === "number";
  }

  /**
   * Chooses the appearance. It is seeded by the name if there is one, since a name is the same in every world and an id
   * is not.
   */
  chooseAppearance(name: string): void {
    const { entity } = this;
    const look = lookOf(entity);
    const { size } = entity.state;
    this.#size = look && typeof size === "number" ? MathUtils.clamp(size, SIZES.least, SIZES.most) : 1;
    if (name === this.#name && look === this.#look) return;
    this.#name = name;
    this.#look = look;
    this.#height = look ? LOOKS[look].height : this.isItem ? HEAP_HEIGHT : FIGURE_HEIGHT + (entity.player ? 0.2 : 0);
    const random = seededRandom(name || (this.isItem ? entity.type : entity.id));
    const cloth = new Color().setHSL(random(), entity.player || this.isItem ? 0.66 : 0.34, 0.56, SRGBColorSpace);
    const hair = pick(random, HAIRS)!;
    this.#skin = pick(random, SKINS)!;
    this.#outfit = [
      ["tunic", cloth],
      ["head", this.#skin],
      ["hair", hair],
    ];
    const style = random();
    if (entity.player) this.#outfit.push(["pointedHat", cloth]);
    else if (style < 0.6) this.#outfit.push(style < 0.3 ? ["strawHat", STRAW] : ["bun", hair]);
    if (this.isItem) this.#outfit = [["heap", cloth]];
    if (look) this.#outfit = [[look, look === "beast" ? pick(random, FURS)! : PLAIN]];
  }

  /** Health from 0 to 1, if the entity has it. */
  healthIn(client: Client): number | undefined {
    const { health } = this.entity.state;
    if (typeof health !== "number") return undefined;
    return health > 0 ? health / fullHealthOf(client, this.entity, this.#highestHealth) : 0;
  }

  /** Whether the figure may be on screen while its position is well off screen. */
  get isLarge(): boolean {
    const look = lookOf(this.entity);
    return look !== undefined && LOOKS[look].height * this.#size > 2 * FIGURE_HEIGHT;
  }

  get castsShadow(): boolean {
    return this.#look !== "arrow";
  }

  /** Only people and heaps lean. */
  #lean(viewAngle: ViewAngle): number {
    return this.#look ? 0 : leanFor(viewAngle);
  }

  /** The position of the name label. */
  labelPosition(viewAngle: ViewAngle): [x: number, y: number, z: number] {
    const { x, y, z } = this.entity;
    const lean = this.#lean(viewAngle);
    const back = screenToGround(viewAngle, 0, -this.#height * Math.sin(lean));
    return [x + back.x, y + back.y, z + this.#height * this.#size * Math.cos(lean)];
  }

  advance(seconds: number): void {
    const { x, y, heading, state } = this.entity;
    if (typeof state.health === "number") this.#highestHealth = Math.max(this.#highestHealth, state.health);
    const metres = Math.hypot(x - this.#x, y - this.#y);
    this.#x = x;
    this.#y = y;
    const ease = 1 - Math.exp(-TURN_PER_SECOND * seconds);
    this.#phase += Math.min(metres * STRIDE_RADIANS_PER_METRE, seconds * FASTEST_STRIDE_RADIANS_PER_SECOND);
    this.#swing = MathUtils.lerp(this.#swing, metres > seconds * 0.2 ? 1 : 0, ease);
    this.#heading += (MathUtils.euclideanModulo(heading - this.#heading + Math.PI, 2 * Math.PI) - Math.PI) * ease;
  }

  /** Returns the body's transform, with the feet at `feet`. The next call overwrites the matrix. */
  stand(feet: Vector3, viewAngle: ViewAngle): Matrix4 {
    const step = Math.sin(this.#phase) * this.#swing;
    const flies = this.#look === "arrow";
    const tilt = flies ? this.entity.pitch : this.#look ? 0.08 * step : -0.1 * this.#swing;
    body.makeRotationFromEuler(attitude.set(-this.#lean(viewAngle), -this.#heading - viewAngle.yaw, tilt));
    body.premultiply(limb.makeRotationY(viewAngle.yaw)).multiply(limb.makeScale(this.#size, this.#size, this.#size));
    return body.setPosition(feet.x, feet.y + (flies ? 0 : Math.abs(step) * 0.12), feet.z);
  }

  /** Calls `draw` with the transform of each part, given the body's. The matrix is overwritten after each call. */
  pose(place: Matrix4, draw: (part: FigurePart, matrix: Matrix4, color: Color) => void): void {
    const step = Math.sin(this.#phase) * this.#swing;
    for (const [part, color] of this.#outfit) draw(part, place, color);
    if (this.#look === "beast") {
      for (const [x, side] of HIPS) {
        limb.makeRotationZ(Math.sign(x * side) * step * 0.7).setPosition(x, 0.5, side);
        draw("leg", limb.premultiply(place), this.#outfit[0]![1]);
      }
    }
    if (this.isItem || this.#look) return;
    for (const side of [-1, 1]) {
      draw("boot", limb.makeTranslation(side * step * 0.2, 0, side * 0.12).premultiply(place), LEATHER);
      draw("hand", limb.makeTranslation(-side * step * 0.17, 0, side * 0.3).premultiply(place), this.#skin);
    }
  }

  /** Like `pose`, but seated, with the feet and hands in front. */
  sit(seat: Matrix4, draw: (part: FigurePart, matrix: Matrix4, color: Color) => void): void {
    for (const [part, color] of this.#outfit) draw(part, seat, color);
    for (const side of [-1, 1]) {
      draw("boot", limb.makeTranslation(0.32, 0.12, side * 0.14).premultiply(seat), LEATHER);
      draw("hand", limb.makeTranslation(0.34, 0.1, side * 0.19).premultiply(seat), this.#skin);
    }
  }
}
