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

  get size(): number {
    return this.#all.size;
  }

  add(listener: (...args: Arguments) => void): () => void {
    const entry = { listener };
    this.#all.add(entry);
    return () => void this.#all.delete(entry);
  }

  call(...args: Arguments): void {
    if (this.#all.size > 0) for (const { listener } of [...this.#all]) guarded(() => listener(...args));
  }
}

/** Calls `appear` for each item, now and later, and what it returns when that item goes or the caller stops. */
export function eachOf<Item, Reason extends unknown[] = []>(
  present: Iterable<Item>,
  appeared: Listeners<[Item]>,
  gone: Listeners<[Item, ...Reason]>,
  appear: (item: Item) => unknown,
): () => void {
  const cleanUps = new Map<Item, unknown>();
  const add = (item: Item): void => {
    if (cleanUps.has(item)) return;
    const cleanUp = guarded(() => appear(item));
    cleanUps.set(item, cleanUp);
  };
  const remove = (item: Item, ...reason: Reason | []): void => {
    const cleanUp = cleanUps.get(item);
    cleanUps.delete(item);
    if (typeof cleanUp === "function") guarded(() => cleanUp(...reason));
  };
  const stops = [appeared.add(add), gone.add(remove)];
  for (const item of present) add(item);
  return () => {
    for (const stop of stops) stop();
    for (const item of [...cleanUps.keys()]) remove(item);
  };
}
