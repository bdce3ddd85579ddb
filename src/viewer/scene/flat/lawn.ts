import { DoubleSide, type Mesh, ShaderMaterial, Vector2 } from "three";
import { type Box, boxOutline } from "../../../geometry/shapes.ts";
import { NO_DEPTH, PATTERN_SHADER, RENDER_ORDER } from "../graphics/materials.ts";
import { MeshBuilder } from "../graphics/mesh-builder.ts";
import type { NearbyRegions } from "../map/regions.ts";
import type { MapLayer } from "../map/visible-area.ts";

/** The pattern repeats after this many metres, so that its coordinates can stay small. */
const PERIOD = 64;

const fragmentShader = /* glsl */ `
  varying vec2 vAt;

  void main() {
    vec2 square = mod(floor(vAt), ${PERIOD}.0);
    float chequer = mod(square.x + square.y, 2.0);
    float mottle = fract(dot(square, square.yx * vec2(0.371, 0.593) + vec2(0.137, 0.719)));
    gl_FragColor = vec4(vec3(0.53, 0.70, 0.44) + chequer * 0.018 + mottle * vec3(0.026, 0.016, 0.0), 1.0);
  }
`;

/** The ground of a space without art: a lawn with a one-metre chequer, which makes movement visible. */
export class Lawn implements MapLayer {
  readonly #phase = new Vector2();
  readonly #material = new ShaderMaterial({
    ...NO_DEPTH,
    side: DoubleSide,
    uniforms: { phase: { value: this.#phase } },
    vertexShader: PATTERN_SHADER,
    fragmentShader,
  });
  readonly #regions: NearbyRegions;

  constructor(regions: NearbyRegions) {
    this.#regions = regions;
  }

  build(area: Box): Mesh[] {
    const lawn = new MeshBuilder(area);
    for (const box of this.#regions.groundIn(area)) lawn.addPolygon(boxOutline(box));
    this.#phase.set(area.minX % PERIOD, area.minY % PERIOD);
    return [lawn.toMesh(this.#material, RENDER_ORDER.ground)];
  }

  dispose(): void {
    this.#material.dispose();
  }
}
