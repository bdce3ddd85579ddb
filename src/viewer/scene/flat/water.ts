import { DoubleSide, type Mesh, MeshBasicMaterial, ShaderMaterial, Vector2 } from "three";
import type { Scenery } from "../../../client/index.ts";
import { type Box, boxAround, boxContains, boxOutline, grow, type Outline } from "../../../geometry/shapes.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { NO_DEPTH, PATTERN_SHADER, RENDER_ORDER } from "../graphics/materials.ts";
import { MeshBuilder } from "../graphics/mesh-builder.ts";
import { outlinesOf, sidesOf, thicken } from "../graphics/outlines.ts";
import type { MapLayer } from "../map/visible-area.ts";
import type { Stage } from "../stage.ts";

/** The ripples repeat after this many metres, and as many seconds, so that their numbers can stay small. */
const PERIOD = 20 * Math.PI;
const SHORE_WIDTH = 0.7;

const fragmentShader = /* glsl */ `
  uniform float time;
  varying vec2 vAt;

  void main() {
    float swell = sin(vAt.x * 0.7 + vAt.y * 0.4 + time * 0.6);
    float ripple = sin(vAt.y * 3.1 + swell * 1.8 + time) * sin(vAt.x * 1.3 - vAt.y * 0.9 - time * 0.4);
    gl_FragColor = vec4(vec3(0.27, 0.56, 0.76) + swell * 0.015 + smoothstep(0.86, 0.96, ripple) * 0.16, 1.0);
  }
`;

/**
 * The water of a flat space. A pond is drawn on the ground whatever its height, and a sea only if it is above the
 * ground.
 */
export class FlatWater implements MapLayer {
  readonly #stage: Stage;
  readonly #phase = new Vector2();
  readonly #time = { value: 0 };
  readonly #surface = new ShaderMaterial({
    ...NO_DEPTH,
    side: DoubleSide,
    uniforms: { phase: { value: this.#phase }, time: this.#time },
    vertexShader: PATTERN_SHADER,
    fragmentShader,
  });
  readonly #shore = new MeshBasicMaterial({ ...NO_DEPTH, color: "#dccf9f", side: DoubleSide });
  readonly #ponds: readonly Outline[];
  readonly #seaLevel: number;
  readonly #search: (area: Box) => number[];

  constructor(stage: Stage, { water }: Scenery) {
    this.#stage = stage;
    this.#ponds = water.flatMap(({ shape }) => (shape ? outlinesOf(shape, 0.5) : []));
    this.#seaLevel = water.find(({ shape }) => !shape)?.height ?? -Infinity;
    this.#search = indexBoxes(this.#ponds.length, (i) => grow(boxAround(this.#ponds[i]!), SHORE_WIDTH));
  }

  advance(seconds: number): void {
    this.#time.value = (this.#time.value + seconds) % PERIOD;
  }

  build(area: Box): Mesh[] {
    const flooded = this.#seaLevel > this.#stage.groundZ;
    const outlines = flooded ? [boxOutline(area)] : this.#search(area).map((i) => this.#ponds[i]!);
    if (outlines.length === 0) return [];
    const surface = new MeshBuilder(area);
    const shore = new MeshBuilder(area);
    for (const outline of outlines) {
      surface.addPolygon(outline);
      for (const side of sidesOf(outline, true)) {
        shore.addPolygon(thicken(side, SHORE_WIDTH));
        const corner = { kind: "circle", x: side[0], y: side[1], radius: SHORE_WIDTH / 2 } as const;
        if (boxContains(area, corner.x, corner.y)) shore.addPolygon(outlinesOf(corner, SHORE_WIDTH)[0]!);
      }
    }
    this.#phase.set(area.minX % PERIOD, area.minY % PERIOD);
    // The water goes over the shore, which hides the sides where two painted pieces meet.
    return [shore.toMesh(this.#shore, RENDER_ORDER.water), surface.toMesh(this.#surface, RENDER_ORDER.water + 0.5)];
  }

  dispose(): void {
    this.#surface.dispose();
    this.#shore.dispose();
  }
}
