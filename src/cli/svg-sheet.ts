import {
  type Box,
  boxAround,
  boxesMeet,
  boxOfShape,
  boxOutline,
  grow,
  type Outline,
  type Shape,
  shapeContains,
} from "../geometry/shapes.ts";

/** All in pixels. */
export const WIDTH = 1000;
export const MARGIN = 32;
const MOST_HEIGHT = 800;
const LEAST_HEIGHT = 240;
const PADDING = 24;
export const LETTER = 6.4;
const LINE = 14;
const MOST_LETTERS = 40;
const MOST_LABELS = 2000;
/** A label is tried at this many steps from the middle of its shape, each way. */
const SEARCH_STEPS = 6;
const MOST_SEARCHES = 1000;

/** Escapes a name, so that it stays text and the file stays valid XML. */
function escaped(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ").replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function text(x: number, y: number, style: string, words: string): string {
  return `<text class="${style}" x="${round(x)}" y="${round(y)}">${escaped(words)}</text>`;
}

function round(pixels: number): number {
  return Math.round(pixels * 100) / 100;
}

function boxOfLabel(x: number, y: number, words: string): Box {
  const half = (words.length * LETTER) / 2;
  return { minX: x - half, maxX: x + half, minY: y - LINE / 2, maxY: y + LINE / 2 - 1 };
}

/** The drawing of one space. It is given metres and writes pixels, since SVG is imprecise far from the origin. */
export class SvgSheet {
  readonly height: number;
  /** Pixels to a metre. */
  readonly scale: number;
  readonly #middle: readonly [number, number];
  readonly #down: 1 | -1;
  readonly #figures: string[] = [];
  readonly #labels: string[] = [];
  readonly #taken: Box[] = [];
  #searches = 0;

  constructor({ minX, minY, maxX, maxY }: Box, northUp: boolean) {
    this.scale = Math.min((WIDTH - 2 * (MARGIN + PADDING)) / (maxX - minX), MOST_HEIGHT / (maxY - minY));
    this.height = Math.ceil(Math.max(LEAST_HEIGHT, (maxY - minY) * this.scale)) + 2 * PADDING;
    this.#middle = [(minX + maxX) / 2, (minY + maxY) / 2];
    this.#down = northUp ? -1 : 1;
  }

  /** Each outline is closed unless `open`. The title shows under a pointer. */
  outlines(style: string, outlines: readonly Outline[], title = "", open = false): void {
    const steps = outlines.map((points) => {
      const corners = points.flatMap((x, i) => (i % 2 === 0 ? this.#at(x, points[i + 1]!).join(" ") : []));
      return `M${corners.join("L")}${open ? "" : "Z"}`;
    });
    this.#add("path", style, `d="${steps.join("")}"`, title);
  }

  shape(style: string, shape: Shape, title: string): void {
    if (shape.kind === "circle") {
      const [x, y] = this.#at(shape.x, shape.y);
      this.#add("circle", style, `cx="${x}" cy="${y}" r="${round(Math.max(3, shape.radius * this.scale))}"`, title);
    } else this.outlines(style, shape.kind === "polygon" ? [shape.points] : shape.pieces, title);
  }

  /** A dot of fixed size, with a tick the way that it faces. */
  pin(style: string, { x, y, heading = 0 }: { x: number; y: number; heading?: number }, title: string): void {
    const tick = `l${round(11 * Math.cos(heading))} ${round(11 * this.#down * Math.sin(heading))}`;
    const at = this.#at(x, y);
    const middle = at.join(" ");
    if (this.#taken.length < MOST_LABELS / 2) this.#taken.push(grow(boxAround(at), 4));
    this.#add("path", style, `d="M${middle}m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0M${middle}${tick}"`, title);
  }

  /**
   * Draws a label centred on a point, or `lines` below it. The label moves to avoid earlier labels, and is left out if
   * there is no room.
   */
  label(style: string, x: number, y: number, name: string, lines = 0): void {
    if (name === "" || this.#taken.length >= MOST_LABELS) return;
    const words = name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name;
    const half = (words.length * LETTER) / 2;
    const [wantedX, wantedY] = this.#at(x, y);
    const middle = Math.max(MARGIN + half, Math.min(wantedX, WIDTH - MARGIN - half));
    for (const shift of [0, 1, -1, 2, -2, 3, -3]) {
      const box = boxOfLabel(middle, wantedY + (lines + shift) * LINE, words);
      if (box.minY >= 0 && box.maxY <= this.height && this.#write(style, box, words)) return;
    }
  }

  /** Whether a shape is so low that a label has few places to go in it. */
  isCramped(shape: Shape): boolean {
    const { minY, maxY } = boxOfShape(shape);
    return (maxY - minY) * this.scale < 4 * LINE;
  }

  /** Draws a label wholly inside a shape, as near its middle as there is room. Returns false if there is none. */
  labelInside(style: string, shape: Shape, words: string): boolean {
    const { minX, minY, maxX, maxY } = boxOfShape(shape);
    const [x, y] = this.#at((minX + maxX) / 2, (minY + maxY) / 2);
    const spareX = ((maxX - minX) * this.scale - words.length * LETTER) / 2 - 1;
    const spareY = ((maxY - minY) * this.scale - LINE) / 2 - 1;
    if (spareX < 0 || spareY < 0 || ++this.#searches > MOST_SEARCHES) return false;
    const steps = Array.from({ length: 2 * SEARCH_STEPS + 1 }, (_, i) => i / SEARCH_STEPS - 1);
    return steps
      .flatMap((across) => steps.map((down) => [across * spareX, down * spareY] as const))
      .sort((a, b) => Math.hypot(...a) - Math.hypot(...b))
      .map(([dx, dy]) => boxOfLabel(x + dx, y + dy, words))
      .some((box) => this.#holds(shape, box) && this.#write(style, box, words));
  }

  /** Tests the corners and the middle of a box in pixels. */
  #holds(shape: Shape, box: Box): boolean {
    const points = [...boxOutline(box), (box.minX + box.maxX) / 2, (box.minY + box.maxY) / 2];
    return [0, 2, 4, 6, 8].every((i) => {
      const x = this.#middle[0] + (points[i]! - WIDTH / 2) / this.scale;
      return shapeContains(shape, x, this.#middle[1] + ((points[i + 1]! - this.height / 2) / this.scale) * this.#down);
    });
  }

  /** Returns false if the place is taken. */
  #write(style: string, box: Box, words: string): boolean {
    if (this.#taken.some((other) => boxesMeet(box, other))) return false;
    this.#taken.push(box);
    this.#labels.push(text((box.minX + box.maxX) / 2, box.maxY - 2, `name ${style}`, words));
    return true;
  }

  elements(): string[] {
    const paper = `<rect class="paper" x="${MARGIN}" width="${WIDTH - 2 * MARGIN}" height="${this.height}" rx="6"/>`;
    return [paper, ...this.#figures, ...this.#labels];
  }

  #at(x: number, y: number): [number, number] {
    const [across, down] = [x - this.#middle[0], (y - this.#middle[1]) * this.#down];
    return [round(WIDTH / 2 + across * this.scale), round(this.height / 2 + down * this.scale)];
  }

  #add(tag: string, style: string, attributes: string, title: string): void {
    this.#figures.push(
      `<${tag} class="${style}" ${attributes}>${title && `<title>${escaped(title)}</title>`}</${tag}>`,
    );
  }
}
