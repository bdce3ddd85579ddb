import type { Outline, Point } from "../../geometry/shapes.ts";
import { snap } from "../values.ts";

/** Takes (x, y) to (ax + cy + e, bx + dy + f). */
export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export function translation(x: number, y: number): Matrix {
  return [1, 0, 0, 1, x, y];
}

export function scaling(x: number, y: number): Matrix {
  return [x, 0, 0, y, 0, 0];
}

/** Clockwise on the screen, where y runs down. */
export function rotation(degrees: number): Matrix {
  const radians = ((degrees % 360) * Math.PI) / 180;
  return [Math.cos(radians), Math.sin(radians), -Math.sin(radians), Math.cos(radians), 0, 0];
}

/** The steps apply in the order given. */
export function chain(...steps: Matrix[]): Matrix {
  return steps.reduce(([a, b, c, d, e, f], [A, B, C, D, E, F]) => [
    A * a + C * b,
    B * a + D * b,
    A * c + C * d,
    B * c + D * d,
    A * e + C * f + E,
    B * e + D * f + F,
  ]);
}

export function inverse([a, b, c, d, e, f]: Matrix): Matrix {
  const area = a * d - b * c;
  return [d / area, -b / area, -c / area, a / area, (c * f - d * e) / area, (b * e - a * f) / area];
}

/** For directions, which a translation leaves alone. */
export function linear([a, b, c, d]: Matrix): Matrix {
  return [a, b, c, d, 0, 0];
}

export function apply(matrix: Matrix, x: number, y: number): Point {
  return { x: snap(matrix[0] * x + matrix[2] * y + matrix[4]), y: snap(matrix[1] * x + matrix[3] * y + matrix[5]) };
}

export function transform(matrix: Matrix, points: Outline): Outline {
  const moved = points.slice();
  for (let i = 0; i < points.length; i += 2) {
    const { x, y } = apply(matrix, points[i]!, points[i + 1]!);
    moved[i] = x;
    moved[i + 1] = y;
  }
  return moved;
}
