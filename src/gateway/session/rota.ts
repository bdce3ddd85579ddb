import { enlarged } from "../../base/arrays.ts";

/** When each of many things is next due, so that a pump visits no other. */
export class Rota<Item> {
  readonly #items: (Item | null)[] = [];
  readonly #free: number[] = [];
  #dueMs = new Float64Array(0);

  /** Gives its place. It is due at once. */
  add(item: Item): number {
    const place = this.#free.pop() ?? this.#items.length;
    this.#items[place] = item;
    this.#dueMs = enlarged(this.#dueMs, place + 1);
    this.#dueMs[place] = -Infinity;
    return place;
  }

  remove(place: number): void {
    this.#items[place] = null;
    this.#free.push(place);
  }

  set(place: number, dueMs: number): void {
    this.#dueMs[place] = dueMs;
  }

  pump(steadyMs: number, visit: (item: Item) => void): void {
    for (let place = 0; place < this.#items.length; place++) {
      const item = steadyMs >= this.#dueMs[place]! ? this.#items[place]! : null;
      if (item !== null) visit(item);
    }
  }
}
