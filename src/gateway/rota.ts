import { enlarged } from "../base/arrays.ts";

/** When each of many things is next due, so that a pump visits no other. */
export class Rota<Item> {
  readonly #items: (Item | null)[] = [];
  readonly #free: number[] = [];
  #dueMs = new Float64Array(0);
  #pumpMs = 0;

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

  pump(nowMs: number, visit: (item: Item) => void): void {
    // The clock has been set back, so all the times are too late.
    if (nowMs < this.#pumpMs) this.#dueMs.fill(-Infinity);
    this.#pumpMs = nowMs;
    for (let place = 0; place < this.#items.length; place++) {
      const item = nowMs >= this.#dueMs[place]! ? this.#items[place]! : null;
      if (item !== null) visit(item);
    }
  }
}
