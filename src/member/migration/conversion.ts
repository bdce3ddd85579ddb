import { InputError, quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import {
  type Codec,
  type Descriptor,
  fieldsOfVariant,
  narrow,
  type Plain,
  REMOVED,
  type WithRemoved,
} from "../../schema/field.ts";
import { childrenOf } from "../../schema/removed.ts";
import { describeType, holds, presentType, renamesOf } from "./shape.ts";

/** A change to the game that would lose a stored value, and that no migration explains. */
export class Mismatch extends Error {
  /** What a migration would have to do. */
  readonly remedy: string;

  constructor(change: string, remedy: string) {
    super(change);
    this.remedy = remedy;
  }
}

/** Fits one stored value to its new type. It keeps the fields that the game has removed, and throws if data would be lost. */
export class Conversion {
  /** The paths of the fields that the game has removed with this change. */
  readonly removed = new Set<string>();
  /** The paths of the stored value's fields, or null if no migration has rewritten it. */
  readonly #storedPaths: ReadonlySet<string> | null;
  /** Going back knows every rename, so a field that it hides is never taken for one that it brings back. */
  readonly #isRollback: boolean;

  constructor(path: string, migratedFrom: Plain | null, isRollback: boolean) {
    this.#isRollback = isRollback;
    this.#storedPaths = migratedFrom && new Set(pathsIn(migratedFrom, path));
  }

  /** The result has yet to be checked. `before` is the type that it was stored with, if that is known. */
  convert(value: unknown, codec: Codec<unknown>, before: Descriptor | undefined, path: string): unknown {
    if (before && !this.#storedPaths && !holds(codec.descriptor, before)) {
      throw new Mismatch(
        `${path} was ${describeType(before)} and is now ${describeType(codec.descriptor)}`,
        "converts it",
      );
    }
    if (codec.inner)
      return value === null ? null : this.convert(value, codec.inner, before && presentType(before), path);
    const isRounded = codec.descriptor.kind === "f32" && typeof value === "number" && Math.fround(value) !== value;
    if (isRounded && (!this.#storedPaths || (before && !holds(codec.descriptor, presentType(before))))) {
      throw new Mismatch(`${path} is now f32, which cannot hold ${value}`, "rounds it with Math.fround");
    }
    const was = before && presentType(before);
    const item = (each: unknown): unknown =>
      this.convert(each, codec.item!, was && "of" in was ? was.of : undefined, `${path}[]`);
    if (codec.item && Array.isArray(value)) return value.map(item);
    if (codec.item && value instanceof Map) return new Map(Array.from(value, ([key, each]) => [key, item(each)]));
    const record = narrow(codec, value);
    if (!record?.fields || !isRecord(value)) return value;
    // A migration may have made a new variant from any of the old ones, and must not forget that one's fields.
    return this.#record(value, record, new Map(was && fieldsOfVariant(was, codec.tag && value[codec.tag])), path);
  }

  #record(value: Plain, codec: Codec<unknown>, before: ReadonlyMap<string, Descriptor>, path: string): Plain {
    const left = new Map(Object.entries(value));
    const record: WithRemoved = {};
    const added: string[] = [];
    for (const [name, given] of left) {
      if (given === undefined) throw new InputError(`it gives undefined for ${path}.${name}`);
    }
    const fields = Object.entries(codec.fields!);
    const sources = renamesOf(new Map(fields.map(([name, { formerNames }]) => [name, formerNames])), left, before);
    // A new field may have taken the name that a renamed one gave up.
    const renamed = new Set(sources.values());
    for (const [name, field] of fields) {
      const isOwn = left.has(name) && !renamed.has(name);
      const source = sources.get(name) ?? (isOwn ? name : undefined);
      if (isOwn && source !== name) {
        throw new Mismatch(
          `${path} has stored values under both ${name} and its former name ${source}`,
          "leaves out one of them",
        );
      }
      if (source !== undefined) {
        record[name] = this.convert(value[source], field.codec, before.get(source), `${path}.${source}`);
        continue;
      }
      const forgotten = [name, ...field.formerNames].find((each) => {
        const type = before.get(each);
        return (
          type && !left.has(each) && this.#storedPaths?.has(`${path}.${each}`) && holds(field.codec.descriptor, type)
        );
      });
      if (forgotten) {
        throw new InputError(
          `it leaves out ${path}.${forgotten}, which the game still has. To reset a field, give its value`,
        );
      }
      if (renamed.has(name) || !before.has(name)) added.push(name);
    }
    for (const name of [...renamed, ...Object.keys(record)]) left.delete(name);
    for (const name of left.keys()) {
      if (this.#storedPaths && !this.#storedPaths.has(`${path}.${name}`)) {
        throw new InputError(`${path} has no field ${quote(name)}; ${choices(Object.keys(codec.fields!))}`);
      }
      if (!before.has(name)) continue;
      if (added.length > 0 && !this.#isRollback) throw likelyRename(path, name, added[0]!);
      this.removed.add(`${path}.${name}`);
    }
    if (left.size > 0) record[REMOVED] = Object.fromEntries(left);
    return record;
  }
}

function likelyRename(path: string, removed: string, added: string): Mismatch {
  return new Mismatch(
    `${path} has lost ${removed} and gained ${added}. If that is a rename, write .was(${quote(removed)}) after the type of ${added}`,
    `gives a value for ${added} or leaves out ${removed}`,
  );
}

function isRecord(value: unknown): value is Plain {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Map);
}

function* pathsIn(value: unknown, path: string): Iterable<string> {
  yield path;
  for (const [key, child] of childrenOf(value)) yield* pathsIn(child, isRecord(value) ? `${path}.${key}` : `${path}[]`);
}
