import Flatbush from "flatbush";
import { type Box, boxOfShape, type Shape, shapeContains } from "../../geometry/shapes.ts";
import { EdgeGrid, edgesOf } from "./edges.ts";

export interface Shaped {
  readonly shape: Shape;
}

/** A spatial index over a fixed list of shapes. Results are in the order of the list. */
export class ShapeIndex<Item extends Shaped> {
  readonly items: readonly Item[];
  readonly grid: EdgeGrid;
  #index: Flatbush | undefined;

  constructor(items: readonly Item[]) {
    this.items = items;
    this.grid = new EdgeGrid((box) => this.numbersIn(box).map((number) => edgesOf(items[number]!.shape, number)));
  }

  /** Returns the indexes of the shapes whose bounding boxes touch this box. */
  numbersIn({ minX, minY, maxX, maxY }: Box): number[] {
    if (this.items.length === 0) return [];
    if (!this.#index) {
      this.#index = new Flatbush(this.items.length);
      for (const { shape } of this.items) {
        const box = boxOfShape(shape);
        this.#index.add(box.minX, box.minY, box.maxX, box.maxY);
      }
      this.#index.finish();
    }
    return this.#index.search(minX, minY, maxX, maxY).sort((a, b) => a - b);
  }

  at(x: number, y: number): Item[] {
    const near = this.numbersIn({ minX: x, minY: y, maxX: x, maxY: y }).map((number) => this.items[number]!);
    return near.filter(({ shape }) => shapeContains(shape, x, y));
  }
}
