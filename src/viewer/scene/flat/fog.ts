import { MathUtils, Vector2, Vector3 } from "three";
import type { Environment } from "../../../client/index.ts";
import { RENDER_ORDER } from "../graphics/materials.ts";
import { addOverlay, type Overlay, removeOverlay } from "../graphics/overlay.ts";
import type { Stage } from "../stage.ts";

/** Fog weaker than this changes no pixel. */
const UNSEEN = 1 / 512;

const fragmentShader = /* glsl */ `
  uniform vec2 range;
  uniform vec3 color;
  uniform float strength;
  varying vec3 vRay;

  void main() {
    // The player is at the origin, and this is where the line of sight meets the level of its feet.
    float metres = length(cameraPosition.xz - vRay.xz * cameraPosition.y / vRay.y);
    gl_FragColor = vec4(color, strength * clamp((metres - range.x) / max(range.y - range.x, 0.01), 0.0, 1.0));
  }
`;

/**
 * Fog for the top-down camera, by distance from the player. Measured from the distant camera, fog would hide everything
 * equally.
 */
export class FogOverlay {
  readonly #stage: Stage;
  readonly #range = new Vector2();
  readonly #color = new Vector3();
  readonly #strength = { value: 0 };
  readonly #overlay: Overlay;

  constructor(stage: Stage) {
    this.#stage = stage;
    const uniforms = { range: { value: this.#range }, color: { value: this.#color }, strength: this.#strength };
    this.#overlay = addOverlay(stage, RENDER_ORDER.fog, { uniforms, fragmentShader });
  }

  /** Fades towards `fog` by the fraction `ease`. */
  update(fog: Environment["fog"], ease: number): void {
    const { minX, minY, maxX, maxY } = this.#stage.view;
    // Fog that begins off screen counts as no fog, or a fade to it would finish in its first few frames.
    const seen = fog !== null && fog.near < Math.hypot(maxX - minX, maxY - minY);
    if (seen) {
      const step = this.#overlay.visible ? ease : 1;
      this.#range.lerp(new Vector2(fog.near, fog.far), step);
      this.#color.lerp(new Vector3(...fog.color), step);
    }
    this.#strength.value = MathUtils.lerp(this.#strength.value, seen ? 1 : 0, ease);
    this.#overlay.visible = this.#strength.value > UNSEEN;
  }

  dispose(): void {
    removeOverlay(this.#overlay);
  }
}
