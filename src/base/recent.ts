/** Keeps what has been asked for since the last sweep but one. */
export class Recent<Key, Value> {
  readonly #dropped: (value: Value) => void;
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();

  /** `dropped` is given each value that is deleted or swept away. */
  constructor(dropped: (value: Value) => void = () => {}) {
    this.#dropped = dropped;
  }

  get size(): number {
    return this.#young.size + this.#old.size;
  }

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    return old === undefined ? old : this.set(key, old);
  }

  set(key: Key, value: Value): Value {
    this.#old.delete(key);
    this.#young.set(key, value);
    return value;
  }

  delete(key: Key): void {
    const value = this.get(key);
    if (value !== undefined) this.#dropped(value);
    this.#young.delete(key);
  }

  sweep(): void {
    for (const value of this.#old.values()) this.#dropped(value);
    [this.#old, this.#young] = [this.#young, new Map()];
  }
}
