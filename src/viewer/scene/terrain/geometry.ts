import { BufferAttribute, BufferGeometry } from "three";
import type { Point } from "../../../geometry/shapes.ts";
import type { HeightSampler } from "../graphics/mesh-builder.ts";
import type { LodGrid } from "./lod-grid.ts";

/** Where the terrain ends, a skirt goes this far below the ground and the water, so that it looks solid. */
const SKIRT_METRES = 40;
/** Without water, all ground is coloured as if it were this high above the water. */
const LOWLAND_METRES = 12;

export interface HeightSource {
  readonly ground: HeightSampler;
  readonly water: HeightSampler;
  covers(x: number, y: number): boolean;
}

/** Builds the terrain's geometry around `centre`, with vertices relative to it and an `aboveWater` attribute. */
export function buildTerrainGeometry(
  { points, squares }: LodGrid,
  centre: Point,
  terrain: HeightSource,
): BufferGeometry {
  const count = points.length / 2;
  // A height is Infinity until it is sampled, and NaN if its tile has not arrived.
  const heights = new Float32Array(count).fill(Infinity);
  const known = (point: number): boolean => {
    if (heights[point] === Infinity) {
      heights[point] = terrain.ground(centre.x + points[point * 2]!, centre.y + points[point * 2 + 1]!) ?? Number.NaN;
    }
    return !Number.isNaN(heights[point]);
  };
  const onRim = new Uint8Array(count);
  const loops: (readonly number[])[] = [];
  for (const { x, y, loop } of squares) {
    if (terrain.covers(centre.x + x, centre.y + y) && loop.every(known)) loops.push(loop);
    else for (const point of loop) onRim[point] = 1;
  }
  const rim: [number, number][] = [];
  let triangles = 0;
  for (const loop of loops) {
    triangles += loop.length - 2;
    for (let i = 0, from = loop.at(-1)!; i < loop.length; from = loop[i++]!) {
      if (onRim[from] && onRim[loop[i]!]) rim.push([from, loop[i]!]);
    }
  }

  const shape = new GeometryWriter(count + rim.length * 4, triangles + rim.length * 2);
  const place = (point: number, sunk: boolean): number => {
    const [x, y] = [points[point * 2]!, points[point * 2 + 1]!];
    if (!Number.isFinite(heights[point])) return shape.point(x, y, 0, 0);
    const water = terrain.water(centre.x + x, centre.y + y);
    const z = sunk ? Math.min(heights[point]!, water ?? Infinity) - SKIRT_METRES : heights[point]!;
    return shape.point(x, y, z, water === null ? LOWLAND_METRES : z - water);
  };
  for (let point = 0; point < count; point++) place(point, false);
  for (const loop of loops) for (let i = 2; i < loop.length; i++) shape.face(loop[0]!, loop[i - 1]!, loop[i]!);
  for (const [from, to] of rim) {
    const [a, b, underA, underB] = [place(from, false), place(to, false), place(from, true), place(to, true)];
    shape.face(a, underA, underB);
    shape.face(a, underB, b);
  }
  return shape.toGeometry();
}

/** Writes straight into typed arrays, since the mesh is rebuilt several times a second while tiles arrive. */
class GeometryWriter {
  readonly #positions: Float32Array;
  readonly #normals: Float32Array;
  readonly #aboveWater: Float32Array;
  readonly #index: Uint32Array;
  #points = 0;
  #corners = 0;

  constructor(points: number, faces: number) {
    this.#positions = new Float32Array(points * 3);
    this.#normals = new Float32Array(points * 3);
    this.#aboveWater = new Float32Array(points);
    this.#index = new Uint32Array(faces * 3);
  }

  point(x: number, y: number, z: number, aboveWater: number): number {
    const at = this.#points * 3;
    this.#positions[at] = x;
    this.#positions[at + 1] = z;
    this.#positions[at + 2] = y;
    this.#aboveWater[this.#points] = aboveWater;
    return this.#points++;
  }

  /** Adds a triangle. A vertex normal is the sum of its faces' normals, which the shader normalizes. */
  face(a: number, b: number, c: number): void {
    const p = this.#positions;
    const ux = p[b * 3]! - p[a * 3]!;
    const uy = p[b * 3 + 1]! - p[a * 3 + 1]!;
    const uz = p[b * 3 + 2]! - p[a * 3 + 2]!;
    const vx = p[c * 3]! - p[a * 3]!;
    const vy = p[c * 3 + 1]! - p[a * 3 + 1]!;
    const vz = p[c * 3 + 2]! - p[a * 3 + 2]!;
    for (let i = 0; i < 3; i++) {
      const point = i === 0 ? a : i === 1 ? b : c;
      this.#index[this.#corners++] = point;
      this.#normals[point * 3]! += uy * vz - uz * vy;
      this.#normals[point * 3 + 1]! += uz * vx - ux * vz;
      this.#normals[point * 3 + 2]! += ux * vy - uy * vx;
    }
  }

  toGeometry(): BufferGeometry {
    return new BufferGeometry()
      .setIndex(new BufferAttribute(this.#index, 1))
      .setAttribute("position", new BufferAttribute(this.#positions, 3))
      .setAttribute("normal", new BufferAttribute(this.#normals, 3))
      .setAttribute("aboveWater", new BufferAttribute(this.#aboveWater, 1));
  }
}
