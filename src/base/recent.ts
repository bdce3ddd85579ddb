/** Keeps what has been asked for since the last sweep but one. */
export class Recent<Key, Value> {
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();

  get size(): number {
    return this.#young.size + this.#old.size;
  }

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    const old = young ? undefined : this.#old.get(key);
    if (old) this.set(key, old);
    return young ?? old;
  }

  set(key: Key, value: Value): Value {
    this.#old.delete(key);
    this.#young.set(key, value);
    return value;
  }

  delete(key: Key): void {
    this.#young.delete(key);
    this.#old.delete(key);
  }

  sweep(): void {
    [this.#old, this.#young] = [this.#young, new Map()];
  }
}
