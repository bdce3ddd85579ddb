/** Gives numbers in [0, 1). */
export type Random = () => number;

/** 32-bit FNV-1a, continued from `hash`. */
export function hashText(text: string, hash = 0x811c9dc5): number {
  let result = hash;
  for (let i = 0; i < text.length; i++) result = Math.imul(result ^ text.charCodeAt(i), 0x01000193);
  return result >>> 0;
}

/** The same seed gives the same numbers on every machine: a Weyl sequence through an integer mixer. */
export function seededRandom(seed: string | number): Random {
  let state = hashText(String(seed)) | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function pick<T>(random: Random, items: readonly T[]): T | undefined {
  return items[Math.floor(random() * items.length)];
}

export function between(random: Random, low: number, high: number): number {
  return low + random() * (high - low);
}
