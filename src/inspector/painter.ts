import { type Box, boxesMeet, boxOutline, type Outline, type Point, type Shape } from "../geometry/shapes.ts";
import type { Camera } from "./camera.ts";
import { INK } from "./palette.ts";

const LABEL_LENGTH = 36;
const LABELS_PER_FRAME = 200;

interface Label {
  readonly text: string;
  readonly pixel: Point;
  readonly color: string;
  readonly rank: number;
  readonly anchor: "center" | "left";
}

/**
 * Draws shapes that are given in metres. It converts points to pixels itself, since the canvas's single-precision
 * transform would jitter far from the origin.
 */
export class Painter {
  readonly context: CanvasRenderingContext2D;
  readonly camera: Camera;
  #labels: Label[] = [];

  constructor(canvas: HTMLCanvasElement, camera: Camera) {
    this.context = canvas.getContext("2d", { alpha: false })!;
    this.camera = camera;
  }

  begin(): void {
    const { context, camera } = this;
    camera.measure();
    const [width, height] = [Math.round(camera.width * devicePixelRatio), Math.round(camera.height * devicePixelRatio)];
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, { fillStyle: INK, lineJoin: "round", textBaseline: "middle" });
    context.font = "500 11px system-ui, sans-serif";
    context.fillRect(0, 0, camera.width, camera.height);
  }

  sees({ minX, minY, maxX, maxY }: Box): boolean {
    const { x, y, width, height, scale } = this.camera;
    const [across, down] = [(width / 2 + 20) / scale, (height / 2 + 20) / scale];
    return maxX >= x - across && minX <= x + across && maxY >= y - down && minY <= y + down;
  }

  outlines(outlines: readonly Outline[], closed = true): this {
    this.context.beginPath();
    for (const points of outlines) {
      for (let i = 0; i < points.length; i += 2) {
        const { x, y } = this.camera.toScreen({ x: points[i]!, y: points[i + 1]! });
        if (i === 0) this.context.moveTo(x, y);
        else this.context.lineTo(x, y);
      }
      if (closed) this.context.closePath();
    }
    return this;
  }

  box(box: Box): this {
    return this.outlines([boxOutline(box)]);
  }

  shape(shape: Shape): this {
    if (shape.kind === "circle") return this.dot(shape, shape.radius * this.camera.scale);
    return this.outlines(shape.kind === "polygon" ? [shape.points] : shape.pieces);
  }

  dot(at: Point, pixels: number): this {
    const { x, y } = this.camera.toScreen(at);
    this.context.beginPath();
    this.context.arc(x, y, pixels, 0, 2 * Math.PI);
    return this;
  }

  /** A teardrop whose tip points along a heading. */
  teardrop(at: Point, heading: number, pixels: number): this {
    const { x, y } = this.camera.toScreen(at);
    const angle = this.camera.northUp ? -heading : heading;
    this.context.beginPath();
    this.context.arc(x, y, pixels, angle + 0.9, angle - 0.9);
    this.context.lineTo(x + Math.cos(angle) * pixels * 1.7, y + Math.sin(angle) * pixels * 1.7);
    this.context.closePath();
    return this;
  }

  fill(color: string, alpha = 1): this {
    Object.assign(this.context, { fillStyle: color, globalAlpha: alpha }).fill();
    this.context.globalAlpha = 1;
    return this;
  }

  stroke(color: string, pixels = 1, alpha = 1, dashes: number[] = []): this {
    this.context.setLineDash(dashes);
    Object.assign(this.context, { strokeStyle: color, lineWidth: pixels, globalAlpha: alpha }).stroke();
    this.context.globalAlpha = 1;
    return this;
  }

  /** Draws text at once, so that later shapes may cover it. */
  drawText(text: string, { x, y }: Point, color: string): void {
    this.context.setLineDash([]);
    Object.assign(this.context, { strokeStyle: INK, lineWidth: 3, fillStyle: color }).strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }

  /** Queues a label for `finish` to draw. Where labels overlap, only the label with the highest rank is drawn. */
  label(text: string, pixel: Point, color: string, rank: number, anchor: Label["anchor"] = "center"): void {
    const short = text.length > LABEL_LENGTH ? `${text.slice(0, LABEL_LENGTH)}…` : text;
    if (text) this.#labels.push({ text: short, pixel, color, rank, anchor });
  }

  finish(): void {
    const { context } = this;
    const taken: Box[] = [];
    for (const { text, pixel, color, anchor } of this.#labels
      .sort((a, b) => b.rank - a.rank)
      .slice(0, LABELS_PER_FRAME)) {
      const width = context.measureText(text).width + 10;
      const [minX, minY] = [Math.round(pixel.x - (anchor === "center" ? width / 2 : 0)), Math.round(pixel.y - 8)];
      const box = { minX, minY, maxX: minX + width, maxY: minY + 17 };
      if (taken.some((other) => boxesMeet(box, other))) continue;
      taken.push(box);
      context.beginPath();
      context.roundRect(minX, minY, width, 17, 5);
      this.fill(INK, 0.82);
      context.fillStyle = color;
      context.fillText(text, minX + 5, minY + 9);
    }
    this.#labels = [];
  }
}
