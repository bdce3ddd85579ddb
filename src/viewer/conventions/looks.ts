import {
  BoxGeometry,
  type BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  OctahedronGeometry,
  SphereGeometry,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Entity } from "../../client/index.ts";
import { paint } from "../scene/graphics/paint.ts";

// The shapes that an entity can choose with a public `look` field. Each stands at the origin and faces +x, with y up.

const WOOD = "#7a5638";
const STONE = "#a7a5ad";
const DARK = "#2c2026";

const box = (x: number, y: number, z: number): BufferGeometry => new BoxGeometry(x, y, z);
const ball = (x: number, y: number, z: number): BufferGeometry => new SphereGeometry(1, 8, 6).scale(x, y, z);
const rod = (radius: number, length: number): BufferGeometry => new CylinderGeometry(radius, radius, length, 8);
/** A cone that points along +x. */
const spike = (radius: number, length: number): BufferGeometry =>
  new ConeGeometry(radius, length, 6).rotateZ(-Math.PI / 2);
const pair = (make: (side: number) => BufferGeometry): BufferGeometry[] => [make(-1), make(1)];
const joined = (...parts: BufferGeometry[]): BufferGeometry =>
  mergeGeometries(parts.map((part) => (part.index ? part.toNonIndexed() : part)));

function roof(): BufferGeometry {
  const prism = new CylinderGeometry(1, 1, 6.8, 3, 1, false, Math.PI / 2).rotateZ(Math.PI / 2).scale(1, 1.5, 4.2);
  const faceted = prism.toNonIndexed();
  faceted.computeVertexNormals();
  return faceted.translate(0, 3.7, 0);
}

const coin = (x: number, z: number, count: number): BufferGeometry[] =>
  Array.from({ length: count }, (_, i) =>
    paint(rod(0.17, 0.08).translate(x + (i % 2) * 0.03, 0.06 + i * 0.08, z), i % 2 ? "#ffdf6b" : "#f2b632"),
  );

export const THINGS = {
  beast: joined(
    paint(ball(0.56, 0.25, 0.23).translate(-0.08, 0.62, 0)),
    paint(ball(0.3, 0.32, 0.28).translate(0.28, 0.68, 0)),
    paint(ball(0.24, 0.21, 0.21).translate(0.6, 0.9, 0)),
    paint(spike(0.13, 0.38).translate(0.91, 0.85, 0), "#d8d4d0"),
    paint(ball(0.05, 0.05, 0.05).translate(1.07, 0.86, 0), DARK),
    paint(ball(0.3, 0.09, 0.09).rotateZ(-0.45).translate(-0.8, 0.78, 0), "#b8b4b4"),
    ...pair((side) => paint(new ConeGeometry(0.08, 0.24, 4).translate(0.54, 1.15, side * 0.12), "#9a9696")),
    ...pair((side) => paint(ball(0.04, 0.035, 0.035).translate(0.77, 0.97, side * 0.11), "#ffe14d")),
  ),
  /** A beast's leg, which hangs from the origin. */
  leg: paint(new CylinderGeometry(0.08, 0.05, 0.52, 6).translate(0, -0.24, 0), "#c8c4c4"),
  arrow: joined(
    paint(
      rod(0.03, 1.1)
        .rotateZ(Math.PI / 2)
        .translate(-0.55, 0, 0),
      "#f0d9a8",
    ),
    paint(spike(0.08, 0.24), "#e8edf2"),
    paint(spike(0.13, 0.36).translate(-0.98, 0, 0), "#ff5a4d"),
  ),
  coins: joined(...coin(0, 0, 6), ...coin(0.28, 0.16, 3), ...coin(-0.08, -0.32, 2)),
  sack: joined(
    paint(ball(0.32, 0.3, 0.32).translate(0, 0.26, 0), "#c29a66"),
    paint(new CylinderGeometry(0.17, 0.06, 0.2, 6).translate(0, 0.64, 0), "#c29a66"),
    paint(rod(0.1, 0.05).translate(0, 0.56, 0), WOOD),
  ),
  flask: joined(
    paint(ball(0.24, 0.24, 0.24).translate(0, 0.24, 0), "#f0466a"),
    paint(rod(0.08, 0.2).translate(0, 0.54, 0), "#d9eef5"),
    paint(rod(0.06, 0.1).translate(0, 0.68, 0), WOOD),
  ),
  house: joined(
    paint(box(6, 4, 6).translate(0, 1, 0), "#f3e6c8"),
    paint(box(6.1, 1.8, 6.1).translate(0, -0.1, 0), STONE),
    paint(roof(), "#b5523f"),
    paint(box(0.7, 2, 0.7).translate(-1.4, 4.8, 1.4), STONE),
    paint(box(0.2, 2.1, 1.2).translate(3, 1.05, 0), WOOD),
    ...pair((side) => paint(box(6.12, 0.9, 0.9).translate(0, 1.8, side * 1.8), "#ffd98a")),
    ...pair((side) => paint(box(0.9, 0.9, 6.12).translate(side * 1.3, 1.8, 0), "#ffd98a")),
    ...[-3, 3].flatMap((x) => pair((side) => paint(box(0.3, 3, 0.3).translate(x, 1.5, side * 3), WOOD))),
  ),
  gate: joined(
    ...pair((side) => paint(box(0.9, 4.4, 0.8).translate(0, 1.2, side * 1.7), STONE)),
    paint(box(1.1, 0.7, 4.8).translate(0, 3.7, 0), "#8d8b96"),
    paint(box(0.1, 4.4, 2.6).translate(0, 1.2, 0), "#4b2f86"),
    paint(new OctahedronGeometry(0.35).translate(0, 4.4, 0), "#c9a2ff"),
  ),
} satisfies Record<string, BufferGeometry>;

export type LookName = Exclude<keyof typeof THINGS, "leg">;

/** The height at which each shape's name label is drawn. */
export const LOOKS: Readonly<Record<LookName, { readonly height: number }>> = {
  beast: { height: 1.4 },
  arrow: { height: 0.3 },
  coins: { height: 0.8 },
  sack: { height: 0.9 },
  flask: { height: 0.9 },
  house: { height: 6 },
  gate: { height: 5 },
};

/** The shape that an entity's public `look` field names, if the viewer has it. */
export function lookOf({ state: { look } }: Entity): LookName | undefined {
  return typeof look === "string" && Object.hasOwn(LOOKS, look) ? (look as LookName) : undefined;
}
