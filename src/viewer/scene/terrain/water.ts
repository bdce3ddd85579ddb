import { BufferGeometry, DoubleSide, Float32BufferAttribute, Mesh, ShaderMaterial, ShapeUtils, Vector2 } from "three";
import type { Scenery } from "../../../client/index.ts";
import {
  type Box,
  boxAround,
  boxOutline,
  grow,
  type Outline,
  type Point,
  polygonContains,
} from "../../../geometry/shapes.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import type { HeightSampler } from "../graphics/mesh-builder.ts";
import { outlinesOf } from "../graphics/outlines.ts";
import type { Stage } from "../stage.ts";
import { ATMOSPHERE_SHADER, type Atmosphere } from "./atmosphere.ts";
import { REACH_METRES } from "./lod-grid.ts";
import { NOISE_SHADER, type NoiseTexture } from "./noise-texture.ts";

/** In this time, the ripples drift by a whole number of periods of the noise texture. */
const PERIOD_SECONDS = 512;
/** Water is drawn this much lower, so that ground at the same height is dry and does not z-fight. */
const SINK_METRES = 0.02;

const vertexShader = /* glsl */ `
  uniform vec2 phase;
  varying vec2 vAt;
  varying vec3 vPoint;

  void main() {
    vAt = position.xz + phase;
    vPoint = (modelMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

const fragmentShader = /* glsl */ `
  uniform float time;
  varying vec2 vAt;
  varying vec3 vPoint;
  ${NOISE_SHADER}
  ${ATMOSPHERE_SHADER}

  void main() {
    vec2 skewed = vAt + vAt.yx * vec2(1.0, -1.0);
    float ripple = grain(vAt + time * 0.5, 4.0) + grain(skewed - time * vec2(0.5, 0.25), 1.0) - 1.0;
    vec3 ray = normalize(vPoint - cameraPosition);
    float glancing = pow(1.0 - clamp(abs(ray.y) + ripple * 0.09, 0.0, 1.0), 4.0);
    vec3 mirrored = mix(vec3(0.24, 0.55, 0.74), skyAlong(vec3(ray.x, 0.25, ray.z)), glancing);
    if (submerged) mirrored = vec3(0.62, 0.86, 0.92) + ripple * 0.3;
    gl_FragColor = vec4(throughAir(mirrored + ripple * 0.1, vPoint), 0.25 + 0.5 * glancing);
  }
`;

interface Pond {
  readonly outline: Outline;
  readonly height: number;
}

/** The surfaces of the sea and the ponds. They are translucent: the terrain's material supplies the colour of depth. */
export class WaterSurfaces {
  /** The sea level, or null if there is no sea. */
  level: number | null = null;
  readonly #time = { value: 0 };
  readonly #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  readonly #mesh: Mesh<BufferGeometry, ShaderMaterial>;
  #ponds: readonly Pond[] = [];
  #search: (area: Box) => number[] = () => [];

  constructor(stage: Stage, atmosphere: Atmosphere, noise: NoiseTexture) {
    const uniforms = { ...atmosphere.uniforms, ...noise.uniforms, time: this.#time };
    const behind = { ...DECAL, polygonOffsetFactor: 0.5, polygonOffsetUnits: 4 };
    const material = new ShaderMaterial({
      ...behind,

      side: DoubleSide,
      uniforms,
      vertexShader,
      fragmentShader,
    });
    this.#mesh = Object.assign(new Mesh(new BufferGeometry(), material), {
      frustumCulled: false,
      renderOrder: RENDER_ORDER.surface,
    });
    stage.world.add(this.#mesh);
  }

  set({ water }: Scenery): void {
    this.level = water.find(({ shape }) => !shape)?.height ?? null;
    this.#ponds = water.flatMap(({ shape, height }) =>
      shape ? outlinesOf(shape, 2).map((outline) => ({ outline, height })) : [],
    );
    this.#search = indexBoxes(this.#ponds.length, (i) => boxAround(this.#ponds[i]!.outline));
  }

  readonly levelAt: HeightSampler = (x, y) => {
    if (this.#ponds.length === 0) return this.level;
    const near = this.#search({ minX: x, minY: y, maxX: x, maxY: y }).map((i) => this.#ponds[i]!);
    return near.find(({ outline }) => polygonContains(outline, x, y))?.height ?? this.level;
  };

  advance(seconds: number): void {
    if (!this.#reducedMotion.matches) this.#time.value = (this.#time.value + seconds) % PERIOD_SECONDS;
  }

  /** Builds the water that is visible from a point, with vertices relative to that point. */
  build({ x, y }: Point): void {
    const area = grow(boxAround([x, y]), REACH_METRES);
    const ponds = this.#search(area).map((i) => this.#ponds[i]!);
    const positions: number[] = [];
    const relative = (outline: Outline): Vector2[] =>
      Array.from({ length: outline.length / 2 }, (_, i) => new Vector2(outline[i * 2]! - x, outline[i * 2 + 1]! - y));
    const fill = (outline: Outline, height: number, holes: readonly Outline[]): void => {
      const [outer, inner] = [relative(outline), holes.map(relative)];
      const faces = ShapeUtils.triangulateShape(outer, inner);
      const corners = [outer, ...inner].flat();
      for (const i of faces.flat()) positions.push(corners[i]!.x, height - SINK_METRES, corners[i]!.y);
    };
    for (const { outline, height } of ponds) fill(outline, height, []);
    const { level } = this;
    if (level !== null) {
      // A region may keep its water lower than the sea's.
      const holes = ponds.filter(({ height }) => height <= level).map(({ outline }) => outline);
      fill(boxOutline(grow(boxAround([boxOutline(area), ...holes].flat()), 1)), level, holes);
    }
    this.#mesh.geometry.dispose();
    this.#mesh.geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3));
    this.#mesh.position.set(x, 0, y);
  }

  dispose(): void {
    this.#mesh.removeFromParent().geometry.dispose();
    this.#mesh.material.dispose();
  }
}
