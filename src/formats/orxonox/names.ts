import { unusedName } from "../names.ts";
import type { Element } from "./element.ts";

/** Hands out names that differ from one another. */
export class Names {
  readonly #taken = new Set<string>();

  of(element: Element, fallback: string): string {
    const name = unusedName(element.text("name") || fallback, (each) => this.#taken.has(each));
    this.#taken.add(name);
    return name;
  }
}
