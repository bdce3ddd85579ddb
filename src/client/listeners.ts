/** A listener that throws is reported, and stops neither the others nor the decoding of frames. */
export function guarded<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    console.error(error);
    return undefined;
  }
}

export class Listeners<Arguments extends unknown[]> {
  readonly #all = new Set<{ listener: (...args: Arguments) => void }>();

  add(listener: (...args: Arguments) => void): () => void {
    const entry = { listener };
    this.#all.add(entry);
    return () => void this.#all.delete(entry);
  }

  call(...args: Arguments): void {
    if (this.#all.size > 0) for (const { listener } of [...this.#all]) guarded(() => listener(...args));
  }
}
