import { quote } from "../../base/errors.ts";
import type { Warnings } from "../warnings.ts";
import type { List, Reference, SpaceEntry } from "./schema.ts";
import type { Source } from "./source.ts";
import { type DocumentPath, formatPath, suggestion } from "./validate.ts";

/** Where an item of a loaded list comes from. A replacement has both. */
export interface ListOrigin {
  /** Its index in the included map's list. */
  readonly included?: number;
  /** Its index in the space's own list. */
  readonly own?: number;
}

type Named = { readonly name: string };

/** The shortest reference that identifies exactly this item. */
export function referenceTo(items: readonly Named[], index: number): Reference {
  const { name } = items[index]!;
  const namesakes = items.flatMap((item, at) => (item.name === name ? [at] : []));
  return namesakes.length === 1 ? name : { name, nth: namesakes.indexOf(index) + 1 };
}

/** The included items less those removed, with each replacement in its original's place, and then the additions. */
export function arrange(
  source: Source,
  at: DocumentPath,
  space: SpaceEntry,
  list: List,
  included: readonly Named[],
  warnings: Warnings,
): ListOrigin[] {
  const byName = new Map<string, number[]>();
  for (const [index, { name }] of included.entries()) byName.get(name)?.push(index) ?? byName.set(name, [index]);
  const origins: (ListOrigin | null)[] = included.map((_, index) => ({ included: index }));
  const claimed = new Set<number>();
  let misses = 0;

  const claim = (reference: Reference, path: DocumentPath, outcome: string): number | undefined => {
    if (space.include === undefined) source.fail(path, `${formatPath(path)} means nothing without include`);
    const { name, nth } = typeof reference === "string" ? { name: reference, nth: undefined } : reference;
    const namesakes = byName.get(name) ?? [];
    const have = `${namesakes.length || "none"} of the included ${list} ${namesakes.length > 1 ? "are" : "is"} named ${quote(name)}`;
    if (nth === undefined && namesakes.length > 1) {
      source.fail(path, `${have}; say which, as in { name: ${quote(name)}, nth: 1 }`);
    }
    const index = namesakes[(nth ?? 1) - 1];
    if (index === undefined) {
      // The included map is edited elsewhere, and losing an item there should not stop the world.
      const hint = namesakes.length > 0 || ++misses > 10 ? "" : `; ${suggestion(name, [...byName.keys()])}`;
      warnings.add(source.placeOf(path), `${namesakes.length > 0 ? "only " : ""}${have}, so ${outcome}${hint}`);
      return undefined;
    }
    if (claimed.has(index)) source.fail(path, `${quote(name)} is already replaced or removed`);
    claimed.add(index);
    return index;
  };

  for (const [i, reference] of (space.remove?.[list] ?? []).entries()) {
    const index = claim(reference, [...at, "remove", list, i], "nothing is removed");
    if (index !== undefined) origins[index] = null;
  }
  for (const [own, { replaces }] of space[list].entries()) {
    const index =
      replaces === undefined ? undefined : claim(replaces, [...at, list, own, "replaces"], "this one is added");
    origins[index ?? origins.length] = { included: index, own };
  }
  return origins.filter((origin) => origin !== null);
}
