import type { LevelElement } from "./element.ts";

const MAX_NAME_LENGTH = 256;

/** Hands out names that differ from one another. */
export class Names {
  /** For each name that is taken, the last suffix that was tried, so that thousands of namesakes take linear time. */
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
