import { type Material, MeshLambertMaterial } from "three";
import { ATMOSPHERE_SHADER, type Atmosphere } from "./atmosphere.ts";
import { NOISE_SHADER, type NoiseTexture } from "./noise-texture.ts";

const VARYINGS = /* glsl */ `
  varying vec2 vAt;
  varying vec3 vPoint;
  varying float vAboveWater;
  varying float vLevelness;
`;

const PLACE = /* glsl */ `
  vAt = position.xz + phase;
  vPoint = (modelMatrix * vec4(position, 1.0)).xyz;
  vAboveWater = aboveWater;
  vLevelness = normalize(normal).y;
`;

const COLOR = /* glsl */ `
  float broad = grain(vAt, 4.0) - 0.5;
  float fine = grain(vAt.yx + vAt * vec2(1.0, -1.0), 0.5) + grain(vAt, 0.125) - 1.0;
  float height = vAboveWater;
  vec3 soil = mix(vec3(0.40, 0.60, 0.29), vec3(0.56, 0.62, 0.35), smoothstep(4.0, 60.0, height + broad * 10.0));
  soil = mix(soil, vec3(0.85, 0.78, 0.58), 1.0 - smoothstep(0.55, 0.9, height + broad * 0.25 + fine * 0.12));
  soil *= mix(0.82, 1.0, smoothstep(0.0, 0.25, height));
  float steep = 1.0 - smoothstep(0.70, 0.82, vLevelness + broad * 0.07 + fine * 0.02);
  float bare = max(steep, smoothstep(70.0, 100.0, height + broad * 14.0));
  soil = mix(soil, vec3(0.55, 0.51, 0.47) + broad * 0.05, bare);
  soil = mix(soil, vec3(0.94, 0.95, 0.97), smoothstep(112.0, 122.0, height + broad * 14.0 - steep * 25.0));
  diffuseColor.rgb = pow(soil * (1.0 + broad * 0.07 + fine * 0.08), vec3(2.2));
`;

const DISTANCE = /* glsl */ `
  vec3 seen = gl_FragColor.rgb;
  vec3 point = vPoint;
  if (submerged) seen *= vec3(0.72, 0.92, 0.95);
  else if (vAboveWater < 0.0) {
    float depth = -vAboveWater;
    seen = mix(seen, vec3(0.25, 0.66, 0.68), 1.0 - exp(-0.7 * depth));
    seen = mix(seen, DEEP, 1.0 - exp(-0.18 * depth));
    seen = mix(seen, vec3(0.95), 0.6 * smoothstep(0.0, 0.02, depth) * (1.0 - smoothstep(0.03, 0.14, depth + fine * 0.08)));
    // The air ends where the line of sight meets the water.
    point = mix(point, cameraPosition, depth / max(cameraPosition.y - point.y, depth));
  }
  gl_FragColor.rgb = throughAir(seen, point);
`;

/**
 * The terrain's material. It is lit like the figures, and coloured by slope and height above water: sand, grass, rock
 * and snow.
 */
export function terrainMaterial(atmosphere: Atmosphere, noise: NoiseTexture): Material {
  const material = new MeshLambertMaterial({ fog: false });
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, atmosphere.uniforms, noise.uniforms);
    shader.vertexShader = shader.vertexShader.replace(
      "void main() {",
      `attribute float aboveWater; uniform vec2 phase; ${VARYINGS} void main() { ${PLACE}`,
    );
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", `${VARYINGS} ${NOISE_SHADER} ${ATMOSPHERE_SHADER} void main() {`)
      .replace("#include <color_fragment>", COLOR)
      .replace("#include <fog_fragment>", DISTANCE);
  };
  return material;
}
