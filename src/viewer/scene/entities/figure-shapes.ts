import {
  type BufferGeometry,
  CircleGeometry,
  LatheGeometry,
  OctahedronGeometry,
  RingGeometry,
  SphereGeometry,
  Vector2,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { THINGS } from "../../conventions/looks.ts";
import { paint } from "../graphics/paint.ts";

// A figure stands at the origin and faces +x. White parts take the figure's colour.

export const FIGURE_HEIGHT = 1.5;
const HEAD_Y = 0.92;

/** A surface of revolution, from pairs of a radius and a height, bottom first. */
function turned(...profile: [number, number][]): BufferGeometry {
  return new LatheGeometry(
    profile.map((point) => new Vector2(...point)),
    10,
  );
}

const bead = (radius: number): BufferGeometry => new SphereGeometry(radius, 6, 4);

/** A spot on each side of the face, `turn` radians from its middle. */
function spots(radius: number, stretch: number, turn: number, drop: number, color: string): BufferGeometry[] {
  return [-turn, turn].map((angle) =>
    paint(new CircleGeometry(radius, 6).scale(1, stretch, 1), color)
      .translate(0, 0, 0.345)
      .rotateX(drop)
      .rotateY(Math.PI / 2 + angle)
      .translate(0, HEAD_Y, 0),
  );
}

const WORN = {
  tunic: paint(turned([0, 0.14], [0.27, 0.16], [0.25, 0.38], [0.16, 0.66])),
  head: mergeGeometries([
    paint(new SphereGeometry(0.34, 10, 7).translate(0, HEAD_Y, 0)),
    ...spots(0.045, 1.5, 0.38, 0.03, "#2c2026"),
    ...spots(0.055, 0.7, 0.68, 0.27, "#ffa8a0"),
  ]),
  hair: paint(new SphereGeometry(0.375, 10, 4, 0, Math.PI * 2, 0, 1.68).rotateZ(0.78).translate(0, HEAD_Y, 0)),
  bun: paint(bead(0.15).translate(-0.17, HEAD_Y + 0.4, 0)),
  /** Only players wear one. */
  pointedHat: mergeGeometries([
    paint(turned([0, 0], [0.46, 0], [0.3, 0.07], [0.15, 0.33], [0, 0.56])),
    paint(turned([0.315, 0.06], [0.26, 0.16]), "#8a8088"),
  ])
    .translate(0, 0.21, 0)
    .rotateZ(0.42)
    .translate(0, HEAD_Y, 0),
  strawHat: paint(turned([0, 0], [0.48, 0], [0.28, 0.06], [0.22, 0.2], [0, 0.23]))
    .translate(0, 0.22, 0)
    .rotateZ(0.4)
    .translate(0, HEAD_Y, 0),
  /** The whole shape of an item. */
  heap: paint(
    mergeGeometries([
      new OctahedronGeometry(0.36).scale(1, 1.35, 1).translate(0, 0.42, 0),
      new OctahedronGeometry(0.22).rotateX(0.5).translate(0.06, 0.2, 0.34),
      new OctahedronGeometry(0.18).rotateX(-0.6).translate(0.1, 0.16, -0.32),
    ]),
  ),
  hand: paint(bead(0.085).translate(0, 0.4, 0)),
  boot: paint(bead(0.1).scale(1.4, 0.9, 1).translate(0.03, 0.07, 0)),
} satisfies Record<string, BufferGeometry>;

export const SHAPES = { ...WORN, ...THINGS };

export const SHADOW = new CircleGeometry(0.4, 14).rotateX(-Math.PI / 2);
export const HALO = new RingGeometry(0.48, 0.58, 24).rotateX(-Math.PI / 2);
