import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  DodecahedronGeometry,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  type Mesh,
  MeshLambertMaterial,
  SRGBColorSpace,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Client, RoomDetails } from "../../../client/index.ts";
import { type Box, boxAround, boxContains } from "../../../geometry/shapes.ts";
import { RENDER_ORDER } from "../graphics/materials.ts";
import { overlapOf } from "../graphics/outlines.ts";
import { paint } from "../graphics/paint.ts";
import type { MapLayer } from "../map/visible-area.ts";
import { type PropKind, propsOf } from "./props.ts";

const slab = (width: number, height: number, depth: number, color?: string): BufferGeometry =>
  paint(new BoxGeometry(width, height, depth).translate(0, height / 2, 0), color);
const blade = (turn: number): BufferGeometry =>
  new ConeGeometry(0.13, 0.75, 3, 1, true).translate(0, 0.35, 0).rotateZ(0.45).rotateY(turn);
const STEPS = [0, 1, 2, 3];

const SHAPES: Readonly<Record<PropKind, BufferGeometry>> = {
  block: slab(0.96, 1.1, 0.6),
  boulder: paint(new DodecahedronGeometry(0.6).scale(1.1, 0.8, 0.9).translate(0, 0.2, 0)),
  crag: paint(new ConeGeometry(0.95, 2.4, 5, 1, true).rotateZ(0.12).translate(0, 1.1, 0)),
  crown: paint(
    mergeGeometries([
      new IcosahedronGeometry(1.05).translate(0, 2.5, 0),
      new IcosahedronGeometry(0.7).translate(0.65, 2, 0.2),
    ]),
  ),
  trunk: paint(new CylinderGeometry(0.14, 0.24, 2, 5, 1, true).translate(0, 1, 0)),
  tuft: paint(mergeGeometries([0, 2.1, 4.2].map(blade))),
  stairs: mergeGeometries(
    STEPS.map((i) => slab(1.5, 0.35 * (i + 1), 0.45, i % 2 ? "#fff6e3" : "#e2d6bf").translate(0, 0, 0.45 * i - 0.7)),
  ),
  pit: mergeGeometries([
    slab(1.8, 0.1, 2.1, "#e2d6bf"),
    ...["#9a8f7e", "#665d54", "#3a3435", "#16131a"].map((color, i) =>
      slab(1.4, 0.14, 0.43, color).translate(0, 0, 0.43 * i - 0.64),
    ),
  ]),
};

/** The walls, stairs and ground cover of the rooms in view, in one draw call for each kind. */
export class RoomPropMeshes implements MapLayer {
  readonly #client: Client;
  readonly #rooms: ReadonlySet<RoomDetails>;
  readonly #material = new MeshLambertMaterial({ vertexColors: true, flatShading: true });

  constructor(client: Client, rooms: ReadonlySet<RoomDetails>) {
    this.#client = client;
    this.#rooms = rooms;
  }

  build(area: Box): Mesh[] {
    const props = [...this.#rooms]
      .filter(({ x, y, size }) => overlapOf(area, boxAround([x * size, y * size, (x + 1) * size, (y + 1) * size])))
      .flatMap((room) => propsOf(room, (x, y) => this.#client.biomeAt(x, y)))
      .filter(({ x, y }) => boxContains(area, x, y));
    const [matrix, size, tint] = [new Matrix4(), new Vector3(), new Color()];
    return Object.entries(SHAPES).flatMap(([kind, shape]) => {
      const alike = props.filter((prop) => prop.kind === kind);
      if (alike.length === 0) return [];
      const mesh = new InstancedMesh(shape, this.#material, alike.length);
      for (const [i, { x, y, heading, scale, color }] of alike.entries()) {
        matrix.makeRotationY(-heading).scale(size.setScalar(scale));
        mesh.setMatrixAt(i, matrix.setPosition(x - area.minX, 0, y - area.minY));
        mesh.setColorAt(i, tint.setRGB(...color, SRGBColorSpace));
      }
      mesh.renderOrder = RENDER_ORDER.standing;
      return [mesh];
    });
  }

  dispose(): void {
    this.#material.dispose();
  }
}
