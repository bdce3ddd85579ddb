import type { LevelElement } from "./element.ts";

const MAX_NAME_LENGTH = 256;

/** Hands out names that differ from one another. */
export class Names {
  /** The last suffix tried for each taken name, so that thousands of duplicates take linear time. */
  readonly #suffixes = new Map<string, number>();

  of(element: LevelElement, fallback: string): string {
    const wanted = element.text("name") || fallback;
    if (wanted.length > MAX_NAME_LENGTH) element.reject("name", `at most ${MAX_NAME_LENGTH} characters long`);
    let name = wanted;
    while (this.#suffixes.has(name)) {
      const suffix = this.#suffixes.get(wanted)! + 1;
      this.#suffixes.set(wanted, suffix);
      name = `${wanted}-${suffix}`;
    }
    this.#suffixes.set(name, 1);
    return name;
  }
}
