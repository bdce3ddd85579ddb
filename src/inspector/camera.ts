import { type Box, boxAround, clamp, type Point } from "../geometry/shapes.ts";

const [FARTHEST, NEAREST] = [1e-4, 400];

/** The part of a space that the canvas shows. Pixels are CSS pixels. */
export class Camera {
  x = 0;
  y = 0;
  /** Pixels per metre. */
  scale = 8;
  northUp = false;
  readonly #canvas: HTMLCanvasElement;
  width = 1;
  height = 1;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.measure();
  }

  get scaleY(): number {
    return this.northUp ? -this.scale : this.scale;
  }

  get box(): Box {
    const [a, b] = [this.toWorld({ x: 0, y: 0 }), this.toWorld({ x: this.width, y: this.height })];
    return boxAround([a.x, a.y, b.x, b.y]);
  }

  measure(): void {
    [this.width, this.height] = [Math.max(1, this.#canvas.clientWidth), Math.max(1, this.#canvas.clientHeight)];
  }

  toScreen({ x, y }: Point): Point {
    return { x: (x - this.x) * this.scale + this.width / 2, y: (y - this.y) * this.scaleY + this.height / 2 };
  }

  toWorld({ x, y }: Point): Point {
    return { x: (x - this.width / 2) / this.scale + this.x, y: (y - this.height / 2) / this.scaleY + this.y };
  }

  /** Pans so that a point of the space is under the given pixel. */
  pin(point: Point, pixel: Point): void {
    const now = this.toWorld(pixel);
    this.x += point.x - now.x;
    this.y += point.y - now.y;
  }

  zoom(factor: number, about: Point = { x: this.width / 2, y: this.height / 2 }): void {
    const point = this.toWorld(about);
    this.scale = clamp(this.scale * factor, FARTHEST, NEAREST);
    this.pin(point, about);
  }

  fit({ minX, minY, maxX, maxY }: Box, nearest = NEAREST): void {
    this.measure();
    [this.x, this.y] = [(minX + maxX) / 2, (minY + maxY) / 2];
    this.scale = clamp(0.96 * Math.min(this.width / (maxX - minX), this.height / (maxY - minY)), FARTHEST, nearest);
  }
}
