import { Fog, MathUtils, SRGBColorSpace, Vector2, Vector3 } from "three";
import type { Environment } from "../../../client/index.ts";
import { RENDER_ORDER } from "../graphics/materials.ts";
import { addOverlay, type Overlay, removeOverlay } from "../graphics/overlay.ts";
import type { Stage } from "../stage.ts";
import { REACH_METRES, STRIDE_METRES } from "./lod-grid.ts";
import type { WaterSurfaces } from "./water.ts";

/** The haze is opaque from this distance, which is just short of the edge of the terrain mesh. */
const HIDDEN_METRES = REACH_METRES - 3 * STRIDE_METRES;
const UNDER_WATER = { near: -70, far: 190, color: [0.16, 0.47, 0.6] } as const;
const HORIZON = new Vector3(0.81, 0.88, 0.94);

/** Colours are in screen (sRGB) space. Points and rays are relative to the player, like `cameraPosition`. */
export const ATMOSPHERE_SHADER = /* glsl */ `
  uniform vec2 mistRange;
  uniform vec3 mistColor;
  uniform float mistStrength;
  uniform bool submerged;
  const vec3 DEEP = vec3(0.09, 0.33, 0.49);

  vec3 skyAlong(vec3 ray) {
    float up = max(normalize(ray).y, 0.0);
    vec3 clear = mix(vec3(${HORIZON.toArray().join()}), vec3(0.33, 0.56, 0.87), 1.0 - exp(-3.5 * up));
    return mix(clear, mistColor, mistStrength * smoothstep(mistRange.x, mistRange.y, ${HIDDEN_METRES}.0));
  }

  // A colour as it is seen from afar. It ends as the sky behind it, so that the far edge does not show.
  vec3 throughAir(vec3 color, vec3 point) {
    float metres = length(point.xz);
    float far = min(metres / ${HIDDEN_METRES}.0, 1.0);
    color = mix(color, mistColor, mistStrength * smoothstep(mistRange.x, mistRange.y, metres));
    return mix(color, skyAlong(point - cameraPosition), mix(0.55 * far, 1.0, smoothstep(0.55, 1.0, far)));
  }
`;

const fragmentShader = /* glsl */ `
  uniform float seaBelow;
  varying vec3 vRay;
  ${ATMOSPHERE_SHADER}

  void main() {
    // The depths, for where the sea has no bed. Its surface is drawn over them.
    bool sea = seaBelow > 0.0 && vRay.y < -1e-5;
    gl_FragColor = vec4(sea ? throughAir(DEEP, cameraPosition - vRay * seaBelow / vRay.y) : skyAlong(vRay), 1.0);
  }
`;

/** The sky, the distance haze and the zones' fog. The uniforms say "mist" because three.js reserves the fog names. */
export class Atmosphere {
  readonly uniforms = {
    mistRange: { value: new Vector2(0, 1) },
    mistColor: { value: new Vector3() },
    mistStrength: { value: 0 },
    submerged: { value: false },
  };
  readonly #stage: Stage;
  readonly #seaBelow = { value: 0 };
  readonly #sky: Overlay;
  /** The fog for figures and plants, which use the built-in materials of three.js. */
  readonly #fog = new Fog("#ffffff");

  constructor(stage: Stage) {
    this.#stage = stage;
    const uniforms = { ...this.uniforms, seaBelow: this.#seaBelow };
    this.#sky = Object.assign(addOverlay(stage, RENDER_ORDER.sky, { uniforms, fragmentShader, depthTest: true }), {
      visible: true,
    });
    stage.scene.fog = this.#fog;
  }

  /** Fades towards the zones' fog by the fraction `fade`. Under water, an underwater fog is used instead. */
  update(zoneFog: Environment["fog"], waterSurfaces: WaterSurfaces, fade: number): void {
    const { camera, focus, scene } = this.#stage;
    const { mistRange: range, mistColor: color, mistStrength: strength, submerged } = this.uniforms;
    const eye = camera.position.clone().multiply(scene.scale).add(focus);
    const under = eye.y < (waterSurfaces.levelAt(eye.x, eye.z) ?? -Infinity);
    const [fog, ease] = [under ? UNDER_WATER : zoneFog, under === submerged.value ? fade : 1];
    submerged.value = under;
    this.#seaBelow.value = under || waterSurfaces.level === null ? 0 : eye.y - waterSurfaces.level;
    if (fog) {
      const step = strength.value > 1 / 512 ? ease : 1;
      range.value.lerp(new Vector2(fog.near, Math.max(fog.far, fog.near + 0.01)), step);
      color.value.lerp(new Vector3(...fog.color), step);
    }
    strength.value = MathUtils.lerp(strength.value, fog ? 1 : 0, ease);

    const share = range.value.x < HIDDEN_METRES ? strength.value : 0;
    const boom = camera.position.length();
    this.#fog.color.setRGB(...HORIZON.clone().lerp(color.value, share).toArray(), SRGBColorSpace);
    this.#fog.near = boom + MathUtils.lerp(0, range.value.x, share);
    this.#fog.far = boom + MathUtils.lerp(HIDDEN_METRES, range.value.y, share);
  }

  dispose(): void {
    removeOverlay(this.#sky);
    this.#stage.scene.fog = null;
  }
}
