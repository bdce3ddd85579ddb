import { DataTexture, LinearFilter, LinearMipmapLinearFilter, RedFormat, RepeatWrapping, Vector2 } from "three";
import { seededRandom } from "../../../base/random.ts";
import type { Point } from "../../../geometry/shapes.ts";

const TEXELS = 64;
/** Every pattern repeats over this distance, so that shader coordinates stay small. */
const PERIOD_METRES = 256;

/** `grain` returns noise from 0 to 1. Its feature size, `metres`, must be 4 divided by a whole number. */
export const NOISE_SHADER = /* glsl */ `
  uniform sampler2D grainMap;

  float grain(vec2 at, float metres) {
    return texture2D(grainMap, at / (metres * ${TEXELS}.0)).r;
  }
`;

/**
 * A noise texture for the ground and the water. A vertex shader adds `phase` to a position to get its texture
 * coordinate.
 */
export class NoiseTexture {
  readonly uniforms;

  constructor() {
    const random = seededRandom("grain");
    const texels = new Uint8Array(TEXELS * TEXELS).map(() => random() * 256);
    const texture = Object.assign(new DataTexture(texels, TEXELS, TEXELS, RedFormat), {
      wrapS: RepeatWrapping,
      wrapT: RepeatWrapping,
      magFilter: LinearFilter,
      minFilter: LinearMipmapLinearFilter,
      generateMipmaps: true,
      needsUpdate: true,
    });
    this.uniforms = { grainMap: { value: texture }, phase: { value: new Vector2() } };
  }

  /** Aligns the pattern for meshes whose vertices are relative to this point. */
  anchor({ x, y }: Point): void {
    this.uniforms.phase.value.set(x % PERIOD_METRES, y % PERIOD_METRES);
  }

  dispose(): void {
    this.uniforms.grainMap.value.dispose();
  }
}
