import {
  Box3,
  Group,
  InstancedMesh,
  Light,
  Line,
  LoadingManager,
  type Material,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  Points,
  SkinnedMesh,
  Texture,
  Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { FIGURE_HEIGHT } from "./figure-shapes.ts";
import { fetchModel, type ModelFiles } from "./model-files.ts";

const HEIGHT = FIGURE_HEIGHT + 0.2;
const WIDEST = 2;
const MAX_TRIANGLES = 100_000;
const MAX_MESHES = 64;
const LARGEST_TEXTURE_PIXELS = 4096;

/** An avatar that stands at the origin and faces +x, as a figure does. */
export interface Model {
  copy(): Object3D;
  /** Frees the geometry and textures, which the copies share. */
  dispose(): void;
}

async function parse({ main, parts }: ModelFiles): Promise<Object3D> {
  const urls = new Map([...parts].map(([uri, blob]) => [uri, URL.createObjectURL(blob)]));
  const manager = new LoadingManager().setURLModifier((uri) => {
    // The parser makes its own blob URLs for the images inside a buffer.
    const url = urls.get(uri) ?? uri;
    if (!url.startsWith("blob:")) throw new Error("it refers to a file that it does not list");
    return url;
  });
  try {
    return (await new GLTFLoader(manager).parseAsync(main, "")).scene;
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}

function fitted(scene: Object3D): Object3D {
  const box = new Box3().setFromObject(scene, true);
  const [size, middle] = [box.getSize(new Vector3()), box.getCenter(new Vector3())];
  const scale = Math.min(HEIGHT / size.y, WIDEST / Math.max(size.x, size.z));
  if (!(scale > 0 && scale < Infinity)) throw new Error("it has no size");
  const centred = new Group().add(scene);
  centred.position.set(-middle.x, -box.min.y, -middle.z);
  const turned = new Group().add(centred).rotateY(Math.PI / 2);
  turned.scale.setScalar(scale);
  return new Group().add(turned);
}

function trianglesOf(mesh: Mesh): number {
  const corners = (mesh.geometry.index ?? mesh.geometry.getAttribute("position")).count;
  return (corners / 3) * (mesh instanceof InstancedMesh ? mesh.count : 1);
}

function simplifyMaterial(material: Material): void {
  // Transparent materials would be drawn after the fog, and there is no environment map for metal to reflect.
  if (material.transparent) Object.assign(material, { transparent: false, depthWrite: true, alphaTest: 0.5 });
  if (material instanceof MeshStandardMaterial) material.metalness = 0;
  if ("transmission" in material) material.transmission = 0;
}

export async function loadModel(url: string, hosts: readonly string[], signal: AbortSignal): Promise<Model> {
  const scene = await parse(await fetchModel(url, hosts, signal));
  const objects: Object3D[] = [];
  scene.traverse((object) => objects.push(object));
  // A light in a model would light the whole scene.
  for (const object of objects)
    if ([Light, Line, Points].some((Kind) => object instanceof Kind)) object.layers.disableAll();
  const meshes = objects.filter((object): object is Mesh => object instanceof Mesh);
  const materials = meshes.flatMap(({ material }) => material);
  const textures = materials.flatMap(Object.values).filter((value): value is Texture => value instanceof Texture);
  if (
    meshes.length > MAX_MESHES ||
    meshes.reduce((sum, mesh) => sum + trianglesOf(mesh), 0) > MAX_TRIANGLES ||
    textures.some(({ width, height }) => Math.max(width, height) > LARGEST_TEXTURE_PIXELS)
  ) {
    throw new Error("it is too intricate");
  }
  for (const material of materials) simplifyMaterial(material);
  for (const mesh of meshes) mesh.frustumCulled = !(mesh instanceof SkinnedMesh);
  const whole = fitted(scene);
  return {
    copy: () => clone(whole),
    dispose(): void {
      for (const part of [...meshes.map(({ geometry }) => geometry), ...materials, ...textures]) part.dispose();
    },
  };
}
