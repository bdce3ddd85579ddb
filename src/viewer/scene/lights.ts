import { Color, DirectionalLight, HemisphereLight, type Mesh, SrcColorFactor, Vector3, ZeroFactor } from "three";
import type { Environment } from "../../client/index.ts";
import type { Color as Rgb } from "../../space/map.ts";
import { screenToGround } from "../cameras/view-angle.ts";
import { RENDER_ORDER } from "./graphics/materials.ts";
import { addOverlay } from "./graphics/overlay.ts";
import type { Stage } from "./stage.ts";

export type Lighting = Pick<Environment, "ambientLight" | "directionalLight">;

// Together these give level ground a light of 1, so that art keeps its own colours.
const USUAL_AMBIENT: Rgb = [0.6, 0.6, 0.6];
const USUAL_DIFFUSE: Rgb = [0.48, 0.48, 0.48];
const WARMTH = new Color("#fff3dc");
const UNDERSIDE = new Color("#a99cb4");
const DARKEST = new Vector3().setScalar(0.01);
const WHITE = new Vector3(1, 1, 1);

const fragmentShader = /* glsl */ `
  uniform vec3 tint;

  void main() {
    gl_FragColor = vec4(tint, 1.0);
  }
`;

/**
 * Ambient and directional light. Flat art has no normals, so an overlay tints the whole screen with the light that
 * falls on level ground. The three.js lights then add only the difference for upright objects.
 */
export class Lights {
  readonly #stage: Stage;
  readonly #sky = new HemisphereLight("#ffffff", "#ffffff", Math.PI);
  readonly #sun = new DirectionalLight("#ffffff", Math.PI);
  readonly #ambient = new Vector3();
  readonly #diffuse = new Vector3();
  readonly #tint = new Vector3();
  readonly #overlay: Mesh;
  #lit = false;

  constructor(stage: Stage) {
    this.#stage = stage;
    stage.scene.add(this.#sky, this.#sun);
    this.#overlay = addOverlay(stage, RENDER_ORDER.light, {
      uniforms: { tint: { value: this.#tint } },
      fragmentShader,
      blendSrc: ZeroFactor,
      blendDst: SrcColorFactor,
    });
  }

  /** Fades towards these lights by the fraction `ease`. */
  update({ ambientLight, directionalLight }: Lighting, ease: number): void {
    const step = this.#lit ? ease : 1;
    this.#lit = true;
    const overShoulder = screenToGround(this.#stage.viewAngle, 2, -1.5);
    const [x, y, z] = directionalLight?.direction ?? [overShoulder.x, overShoulder.y, -4];
    this.#sun.position.lerp(new Vector3(-x, -z, -y).normalize(), step);
    this.#ambient.lerp(new Vector3(...(ambientLight?.color ?? USUAL_AMBIENT)), step);
    this.#diffuse.lerp(new Vector3(...(directionalLight?.diffuse ?? USUAL_DIFFUSE)), step);

    const level = this.#ambient.clone().addScaledVector(this.#diffuse, Math.max(0, this.#sun.position.y)).max(DARKEST);
    this.#tint.copy(level).min(WHITE);
    this.#overlay.visible = this.#tint.distanceTo(WHITE) > 1 / 512;
    this.#sky.color.setFromVector3(this.#ambient.clone().divide(level));
    this.#sky.groundColor.copy(this.#sky.color).multiply(UNDERSIDE);
    this.#sun.color.setFromVector3(this.#diffuse.clone().divide(level)).multiply(WARMTH);
  }
}
