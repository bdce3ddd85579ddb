import {
  type BufferGeometry,
  CircleGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  InstancedMesh,
  type Material,
  Matrix4,
  type Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  SRGBColorSpace,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { hashText } from "../../../base/random.ts";
import type { Scenery } from "../../../client/index.ts";
import { type Box, clamp, grow } from "../../../geometry/shapes.ts";
import type { Grass, Plants } from "../../../space/map.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import { FLAT_GROUND, type HeightSampler } from "../graphics/mesh-builder.ts";
import { slopeAt } from "../graphics/slope.ts";
import { type Plant, PlantScatter } from "./scatter.ts";
import type { MapLayer } from "./visible-area.ts";

/** `densest` is the most plants per square metre of a zone, and `most` is the limit for the visible area. */
const TREES = { densest: 0.05, most: 800, tallest: 30 };
const TUFTS = { densest: 1.5, most: 6000, tallest: 3 };
/** A tree this far outside the visible area can still lean or cast its shadow into it. */
const OVERHANG_METRES = 16;
const LEAF = new Color("#8fc560");

// Each shape is 1 m high, and is scaled to the plant's height.
const TRUNK = new CylinderGeometry(0.018, 0.035, 0.6, 5, 1, true).translate(0, 0.3, 0);
const CROWN = mergeGeometries([
  new IcosahedronGeometry(0.22, 1).translate(0, 0.78, 0),
  ...[0, 2.2, 4.3].map((turn) => new IcosahedronGeometry(0.15).translate(0.15, 0.62, 0).rotateY(turn)),
]);
const SHADE = new CircleGeometry(0.22, 12).rotateX(-Math.PI / 2);
const TUFT = mergeGeometries(
  [0, 2.1, 4.2].map((turn) => new ConeGeometry(0.07, 1, 3, 1, true).translate(0, 0.5, 0).rotateZ(0.35).rotateY(turn)),
);

/** Cuts a hole with a dithered edge in whatever is between the camera and the player. */
function seeThrough(material: Material, atEyeLevel: boolean): Material {
  material.defines = { AT_EYE_LEVEL: atEyeLevel };
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      "void main() {",
      /* glsl */ `void main() {
        float grain = fract(dot(floor(gl_FragCoord.xy), vec2(0.7549, 0.5698)));
        #ifdef AT_EYE_LEVEL
          if (vViewPosition.z < length(cameraPosition))
        #endif
        if (length(vViewPosition.xy + vec2(0.0, 0.6)) < 1.6 + 1.4 * grain) discard;`,
    );
  };
  return material;
}

function nearest<Kind extends Plants>(scatters: readonly PlantScatter<Kind>[], area: Box, most: number): Plant<Kind>[] {
  const budget = { tries: most * 8 };
  const away = ({ x, y }: Plant): number => (2 * x - area.minX - area.maxX) ** 2 + (2 * y - area.minY - area.maxY) ** 2;
  const plants = scatters.flatMap((scatter) => scatter.within(area, budget));
  return plants.length > most ? plants.sort((a, b) => away(a) - away(b)).slice(0, most) : plants;
}

/** Trees and grass, in four draw calls. */
export class Vegetation implements MapLayer {
  readonly #bark = new MeshLambertMaterial({ color: "#7a5638", flatShading: true });
  readonly #foliage: Material;
  readonly #blades = new MeshLambertMaterial();
  readonly #shade = new MeshBasicMaterial({ ...DECAL, color: "#23284a", opacity: 0.2 });
  readonly #groundAt: HeightSampler;
  readonly #forests: readonly PlantScatter<Plants>[];
  readonly #meadows: readonly PlantScatter<Grass["plants"][number]>[];

  constructor({ forests, grass }: Scenery, groundAt?: HeightSampler) {
    this.#groundAt = groundAt ?? FLAT_GROUND;
    this.#foliage = seeThrough(new MeshLambertMaterial({ flatShading: true }), groundAt !== undefined);
    // From above, a trunk hides nobody.
    if (groundAt) seeThrough(this.#bark, true);
    this.#forests = forests.map(
      ({ name, seed, shape, trees }) => new PlantScatter(`${name} ${seed}`, shape, trees, TREES.densest),
    );
    this.#meadows = grass.map(
      ({ name, seed, shape, plants }) => new PlantScatter(`${seed} ${name}`, shape, plants, TUFTS.densest),
    );
  }

  build(area: Box): Mesh[] {
    const instancesOf = (
      shape: BufferGeometry,
      material: Material,
      plants: readonly Plant[],
      tallest: number,
    ): InstancedMesh => {
      // Clone the geometry, since `VisibleArea` disposes of it with the mesh.
      const mesh = new InstancedMesh(shape.clone(), material, plants.length);
      const matrix = new Matrix4();
      const size = new Vector3();
      for (const [i, { x, y, height, variety }] of plants.entries()) {
        matrix.makeRotationY(variety * 100).scale(size.setScalar(clamp(height, 0.01, tallest)));
        if (material === this.#shade) matrix.premultiply(slopeAt(this.#groundAt, x, y, size.x / 5));
        mesh.setMatrixAt(i, matrix.setPosition(x - area.minX, this.#groundAt(x, y)!, y - area.minY));
      }
      mesh.renderOrder = material === this.#shade ? RENDER_ORDER.shadows : RENDER_ORDER.standing;
      return mesh;
    };
    const color = new Color();
    const rooted = ({ x, y }: Plant): boolean => this.#groundAt(x, y) !== null;
    const trees = nearest(this.#forests, grow(area, OVERHANG_METRES), TREES.most).filter(rooted);
    const crowns = instancesOf(CROWN, this.#foliage, trees, TREES.tallest);
    for (const [i, { kind, variety }] of trees.entries()) {
      const hue = 0.2 + (hashText(kind.name) / 2 ** 32) * 0.16 + variety * 0.04;
      crowns.setColorAt(i, color.setHSL(hue, 0.45, 0.34 + variety * 0.1, SRGBColorSpace));
    }
    const grass = nearest(this.#meadows, area, TUFTS.most).filter(rooted);
    const tufts = instancesOf(TUFT, this.#blades, grass, TUFTS.tallest);
    for (const [i, { kind, variety }] of grass.entries()) {
      color.setRGB(...kind.color, SRGBColorSpace);
      // In formats that have grass textures, white means untinted, so use a leaf colour.
      if (Math.min(...kind.color) > 0.9) color.multiply(LEAF);
      tufts.setColorAt(i, color.multiplyScalar(0.75 + variety * 0.4));
    }
    const under = [
      instancesOf(TRUNK, this.#bark, trees, TREES.tallest),
      instancesOf(SHADE, this.#shade, trees, TREES.tallest),
    ];
    return [crowns, tufts, ...under].filter(({ count }) => count > 0);
  }

  dispose(): void {
    for (const material of [this.#bark, this.#foliage, this.#blades, this.#shade]) material.dispose();
  }
}
