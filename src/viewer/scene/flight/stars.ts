import {
  BackSide,
  BufferGeometry,
  Float32BufferAttribute,
  Group,
  Mesh,
  type Object3D,
  Points,
  ShaderMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import { ImprovedNoise } from "three/addons/math/ImprovedNoise.js";
import { seededRandom } from "../../../base/random.ts";
import { ADDITIVE, RENDER_ORDER } from "../graphics/materials.ts";

const STARS = 7000;
/** The pole of the galaxy's band, which crosses the sky aslant. */
const POLE = new Vector3(0.18, 0.5, 0.85).normalize();
const NIGHT = new Vector3(0.012, 0.016, 0.04);
const CLOUDS = [new Vector3(0.06, 0.13, 0.27), new Vector3(0.2, 0.08, 0.24)] as const;
const TINTS = [new Vector3(0.7, 0.82, 1), new Vector3(1, 1, 1), new Vector3(1, 0.86, 0.68)] as const;

/** The stars move only when the camera rotates, and are behind everything else. */
const vertexShader = /* glsl */ `
  attribute vec4 light;
  uniform float pixelRatio;
  varying vec3 vColor;

  void main() {
    vColor = light.rgb;
    gl_PointSize = light.a * pixelRatio;
    gl_Position = projectionMatrix * vec4(mat3(modelViewMatrix) * position * 1000.0, 1.0);
    gl_Position.z = gl_Position.w * 0.99999;
  }
`;

const shaderOf = (color: string): string => `varying vec3 vColor; void main() { gl_FragColor = vec4(${color}, 1.0); }`;

/** Uses vertex colours, since per-pixel noise would be slow under software rendering. */
function nebula(): BufferGeometry {
  const geometry = new SphereGeometry(1, 128, 64);
  const positions = geometry.getAttribute("position");
  const noise = new ImprovedNoise();
  const light: number[] = [];
  for (let i = 0; i < positions.count; i++) {
    const at = new Vector3().fromBufferAttribute(positions, i);
    const wave = (scale: number): number => noise.noise(at.x * scale + 7, at.y * scale + 3, at.z * scale + scale);
    const band = Math.exp(-(((at.dot(POLE) + wave(2) * 0.2) / 0.26) ** 2));
    const density = (0.16 + band) * Math.max(0, 0.55 + wave(3) * 0.6 + wave(7) * 0.4 + wave(15) * 0.2);
    const cloud = new Vector3().lerpVectors(...CLOUDS, 0.45 + wave(1.7));
    light.push(...cloud.multiplyScalar(density).add(NIGHT), 1);
  }
  return geometry.setAttribute("light", new Float32BufferAttribute(light, 4));
}

function stars(): BufferGeometry {
  const random = seededRandom("stars");
  const positions: number[] = [];
  const light: number[] = [];
  for (let i = 0; i < STARS; i++) {
    const at = new Vector3().setFromSphericalCoords(1, Math.acos(random() * 2 - 1), random() * Math.PI * 2);
    if (i % 3 === 0) at.addScaledVector(POLE, -0.8 * at.dot(POLE)).normalize();
    const brightness = random() ** 6;
    positions.push(...at);
    light.push(...TINTS[Math.floor(random() * 3)]!.clone().multiplyScalar(0.4 + brightness), 2.2 + 3 * brightness ** 2);
  }
  return new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("light", new Float32BufferAttribute(light, 4));
}

/** The sky of open space, which is the same for everyone. */
export function starField(): Object3D {
  const shared = { vertexShader, uniforms: { pixelRatio: { value: Math.min(devicePixelRatio, 2) } } };
  const clouds = new ShaderMaterial({
    ...shared,
    fragmentShader: shaderOf("vColor"),
    side: BackSide,
    depthWrite: false,
  });
  const spot = shaderOf("vColor * (1.0 - smoothstep(0.1, 0.5, length(gl_PointCoord - 0.5)))");
  const points = new ShaderMaterial({ ...shared, ...ADDITIVE, fragmentShader: spot });
  return new Group().add(
    Object.assign(new Mesh(nebula(), clouds), { frustumCulled: false, renderOrder: RENDER_ORDER.ground }),
    Object.assign(new Points(stars(), points), { frustumCulled: false, renderOrder: RENDER_ORDER.sky }),
  );
}
