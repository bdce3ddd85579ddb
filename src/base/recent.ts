/** A cache of what has been used lately. Each `expire` drops the entries that have not been used since the one before. */
export class Recent<Key, Value> {
  readonly #maxSize: number;
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();

  /** It also expires whenever `maxSize` entries have been used, so it never holds more than twice as many. */
  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  get size(): number {
    return this.#young.size + this.#old.size;
  }

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    if (old !== undefined) this.set(key, old);
    return old;
  }

  set(key: Key, value: Value): void {
    this.#old.delete(key);
    if (this.#young.set(key, value).size >= this.#maxSize) this.expire();
  }

  delete(key: Key): void {
    this.#young.delete(key);
    this.#old.delete(key);
  }

  expire(): void {
    [this.#old, this.#young] = [this.#young, new Map()];
  }
}
