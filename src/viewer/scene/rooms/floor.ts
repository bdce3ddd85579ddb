import { DataTexture, DoubleSide, type Mesh, ShaderMaterial, Vector2 } from "three";
import type { Client } from "../../../client/index.ts";
import { type Box, boxOutline } from "../../../geometry/shapes.ts";
import { NO_DEPTH, PATTERN_SHADER, RENDER_ORDER } from "../graphics/materials.ts";
import { MeshBuilder } from "../graphics/mesh-builder.ts";
import type { MapLayer } from "../map/visible-area.ts";

/** How many rooms away a client knows the biomes. */
const REACH = 16;
const SIDE = 2 * REACH + 1;
/** The mottling repeats after this many metres, so that its coordinates can stay small. */
const PERIOD = 256;
/** The alpha of the texel of an open and of a closed biome. Beyond the edge of the space, it is 0. */
const [OPEN, CLOSED] = [255, 128];

const fragmentShader = /* glsl */ `
  uniform sampler2D biomes;
  uniform vec2 corner;
  uniform float size;
  varying vec2 vAt;

  float chance(vec2 square) {
    vec3 mixed = fract(square.xyx * 0.1031);
    mixed += dot(mixed, mixed.yzx + 33.33);
    return fract((mixed.x + mixed.y) * mixed.z);
  }

  float mottle(float metres) {
    vec2 at = vAt / metres;
    vec4 around = mod(floor(at).xyxy + vec4(0.0, 0.0, 1.0, 1.0), ${PERIOD}.0 / metres);
    vec2 part = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(chance(around.xy), chance(around.zy), part.x), mix(chance(around.xw), chance(around.zw), part.x), part.y);
  }

  vec4 biomeAt(vec2 metres) {
    return texture2D(biomes, (floor(metres / size) + 0.5) / ${SIDE}.0);
  }

  void main() {
    vec2 at = vAt - corner;
    float broad = mottle(4.0);
    float fine = mottle(1.0);
    vec4 own = biomeAt(at);
    // Open ground frays into its neighbour. Where a walker is stopped, the edge stays true.
    vec4 near = biomeAt(at + (vec2(broad + fine, broad - fine + 1.0) - 1.0) * min(1.3, size * 0.1));
    vec4 biome = min(own.a, near.a) > 0.9 ? near : own;
    vec2 edge = (0.5 - abs(fract(at / size) - 0.5)) * size;
    float seam = 1.0 - smoothstep(0.02, 0.09, min(edge.x, edge.y));
    float patches = smoothstep(0.49, 0.52, broad * 0.75 + fine * 0.25);
    float swell = 1.0 - smoothstep(0.0, 0.035, abs(broad * 0.9 + fine * 0.1 - 0.5));
    vec3 ground = biome.rgb * (0.95 + 0.055 * patches + 0.04 * fine - 0.1 * seam);
    vec3 barred = biome.rgb * (0.92 + 0.12 * broad + 0.14 * swell) + 0.03 * swell;
    gl_FragColor = vec4(biome.a > 0.9 ? ground : barred, step(0.1, biome.a));
  }
`;

/** The ground of a space of rooms, coloured by biome. It needs only the biome map, not the rooms. */
export class RoomFloor implements MapLayer {
  readonly #client: Client;
  readonly #texels = new Uint8Array(SIDE * SIDE * 4);
  readonly #uniforms = {
    biomes: { value: new DataTexture(this.#texels, SIDE, SIDE) },
    phase: { value: new Vector2() },
    corner: { value: new Vector2() },
    size: { value: 1 },
  };
  readonly #material = new ShaderMaterial({
    ...NO_DEPTH,
    side: DoubleSide,
    uniforms: this.#uniforms,
    vertexShader: PATTERN_SHADER,
    fragmentShader,
  });

  constructor(client: Client) {
    this.#client = client;
  }

  build(area: Box): Mesh[] {
    const { room } = this.#client;
    if (!room) return [];
    const [west, south] = [room.x - REACH, room.y - REACH];
    for (let i = 0; i < SIDE * SIDE; i++) {
      const biome = this.#client.biomeAt(west + (i % SIDE), south + Math.floor(i / SIDE));
      const color = biome?.color.map((part) => Math.round(part * 255));
      this.#texels.set(color ? [...color, biome?.closed ? CLOSED : OPEN] : [0, 0, 0, 0], i * 4);
    }
    const { biomes, phase, corner, size } = this.#uniforms;
    biomes.value.needsUpdate = true;
    size.value = room.size;
    phase.value.set(area.minX % PERIOD, area.minY % PERIOD);
    corner.value.set(west * room.size - area.minX, south * room.size - area.minY).add(phase.value);
    const floor = new MeshBuilder(area);
    floor.addPolygon(boxOutline(area));
    return [floor.toMesh(this.#material, RENDER_ORDER.ground)];
  }

  dispose(): void {
    this.#material.dispose();
    this.#uniforms.biomes.value.dispose();
  }
}
