import type { Revision, StoredType } from "../../protocol/rows/revisions.ts";
import type { Codec, Plain } from "../../schema/field.ts";
import { codecFrom, type StoredShape } from "./shape.ts";

/** The revisions of a world up to one of them, with the types that each had. */
export class RevisionHistory {
  readonly revisions: readonly Revision[];
  /** A type that has not changed is the same object in each. */
  readonly shapes: StoredShape[] = [];
  readonly #codecs = new Map<StoredType, Codec<Plain>>();

  constructor(revisions: readonly Revision[]) {
    this.revisions = revisions;
    for (const { types } of revisions) {
      const entries = Object.entries({ ...this.shapes.at(-1), ...types });
      this.shapes.push(Object.fromEntries(entries.flatMap(([path, type]) => (type ? [[path, type]] : []))));
    }
  }

  get current(): number {
    return Math.max(0, this.revisions.length - 1);
  }

  codecOf(type: StoredType): Codec<Plain> {
    if (!this.#codecs.has(type)) this.#codecs.set(type, codecFrom(type) as Codec<Plain>);
    return this.#codecs.get(type)!;
  }

  /** Whether the game lacks an entity type only because it has gone back to a definition without it. */
  isHidden(type: string): boolean {
    const last = this.revisions.findLastIndex(({ kinds }) => Object.hasOwn(kinds, type));
    return last >= 0 && (this.revisions[last + 1]?.isRollback ?? false);
  }
}
