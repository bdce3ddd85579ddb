import { AlwaysDepth, DoubleSide, Group, Mesh, PlaneGeometry, ShaderMaterial, Vector2 } from "three";
import type { Opening } from "../../../space/scene.ts";
import { DECAL, PATTERN_SHADER, RENDER_ORDER } from "../graphics/materials.ts";

/** x is ahead of the portal and y to its left. The test is that of `seesThrough`. */
const fragmentShader = /* glsl */ `
  uniform vec2 eye;
  uniform float halfWidth; // 0 without an opening
  uniform float radius;
  uniform float viewRadius;
  uniform float strength;
  varying vec2 vAt;

  void main() {
    float reach = length(vAt);
    float rim = min(radius - reach, viewRadius - distance(vAt, eye));
    if (halfWidth == 0.0) {
      if (rim < 0.0) discard;
      gl_FragColor = vec4(0.78, 0.9, 1.0, strength * mix(0.4, 0.1, smoothstep(0.0, 0.5, rim)));
      return;
    }
    float before = max(-eye.x, 0.001);
    float crossing = mix(eye.y, vAt.y, before / (before + vAt.x));
    // In metres from the nearer side of the cone, with a margin for the feet of one who stands on it.
    float side = (halfWidth - abs(crossing)) * (before + vAt.x) / length(vec2(before, crossing - eye.y));
    float cover = smoothstep(-min(0.6, vAt.x * 0.4) - 0.01, 0.0, side) * smoothstep(-1.5, 1.0, rim);
    if (cover < 0.02) discard;

    vec2 slab = vec2(vAt.x * 1.25, vAt.y * 0.85 + 0.5 * floor(vAt.x * 1.25));
    vec2 joint = abs(fract(slab) - 0.5);
    float mottle = fract(sin(dot(floor(slab), vec2(12.99, 78.23))) * 437.585);
    vec3 stone = vec3(0.86, 0.81, 0.69) + mottle * 0.045 - 0.075 * smoothstep(0.44, 0.48, max(joint.x, joint.y));
    vec3 color = mix(stone, vec3(0.62, 0.74, 0.84), 0.85 * smoothstep(0.1, 1.0, reach / radius));
    gl_FragColor = vec4(color, cover * strength);
  }
`;

/** Beyond the portal's radius, the ground fades out over this distance. */
const FRINGE_METRES = 1.5;

/** Placeholder paving for the visible part of a portal's far side, since clients are not sent the far map. */
export class PortalCone {
  /** The object's +x axis points through the portal. */
  readonly object = new Group();
  readonly #uniforms;
  readonly #geometry: PlaneGeometry;
  readonly #paving: ShaderMaterial;
  readonly #clearing: ShaderMaterial;

  constructor({ radius, opening }: Opening, viewRadius: number) {
    this.#uniforms = {
      phase: { value: new Vector2() },
      eye: { value: new Vector2() },
      halfWidth: { value: (opening ?? 0) / 2 },
      radius: { value: radius },
      viewRadius: { value: viewRadius },
      strength: { value: 0 },
    };
    const ahead = radius + FRINGE_METRES;
    const behind = opening === null ? ahead : 0;
    this.#geometry = new PlaneGeometry(ahead + behind, 2 * ahead)
      .rotateX(-Math.PI / 2)
      .translate((ahead - behind) / 2, 0, 0);
    const shared = {
      ...DECAL,
      side: DoubleSide,
      uniforms: this.#uniforms,
      vertexShader: PATTERN_SHADER,
      fragmentShader,
    };
    this.#paving = new ShaderMaterial(shared);
    // Takes this side's walls out of the depth buffer, so that the paving covers them.
    const erasing = { colorWrite: false, depthWrite: true, depthFunc: AlwaysDepth, polygonOffset: false };
    this.#clearing = new ShaderMaterial({ ...shared, ...erasing });
    this.object.add(Object.assign(new Mesh(this.#geometry, this.#paving), { renderOrder: RENDER_ORDER.farGround }));
    if (opening === null) return;
    this.object.add(Object.assign(new Mesh(this.#geometry, this.#clearing), { renderOrder: RENDER_ORDER.clearing }));
  }

  /**
   * The eye is in the portal's local coordinates, from `localTo`. At eye level, objects in front of the cone hide it.
   */
  update([ahead, left]: readonly [number, number], atEyeLevel: boolean, ease: number): void {
    const { eye, halfWidth, strength } = this.#uniforms;
    const looksThrough = halfWidth.value === 0 || ahead <= 0;
    if (looksThrough) eye.value.set(ahead, left);
    strength.value += (Number(looksThrough) - strength.value) * ease;
    this.object.visible = strength.value > 0.01;
    this.#clearing.visible = looksThrough && !atEyeLevel;
  }

  dispose(): void {
    for (const part of [this.#geometry, this.#paving, this.#clearing]) part.dispose();
  }
}
