import { Writer } from "../base/bytes.ts";
import { freeze } from "../base/freeze.ts";
import type { EntityType } from "../game/catalog.ts";
import { FieldValue } from "../protocol/wire/field-value.ts";
import type { FieldBytes } from "../protocol/wire/fields.ts";
import { diff } from "../schema/diff.ts";
import { isContainer, type Plain } from "../schema/field.ts";
import { isWhole, writePatch } from "../schema/patch-codec.ts";

/** A field of up to this many bytes is cheaper to send again than to compare. */
const SMALL_BYTES = 64;

const scratch = new Writer();

/** A member's copy of an entity's fields, and the changes that it has yet to pass on to clients. */
export class ReplicatedFields {
  /** By index, a whole value or patches. Whoever passes them on sets this to null. */
  changes: FieldBytes | null = null;
  readonly #type: EntityType;
  readonly #values: FieldValue[] = [];
  #state: Plain | null = null;

  constructor(type: EntityType) {
    this.#type = type;
  }

  /** Every handler and rule that asks gets this one object, so it is frozen. A change replaces it. */
  get state(): Plain {
    if (this.#state) return this.#state;
    const state: Plain = {};
    this.#values.forEach((value, index) => {
      value.exposeIn(state, this.#type.fields[index]!.name, freeze);
    });
    this.#state = Object.freeze(state);
    return state;
  }

  /** Whole values reveal nothing of what a field was earlier, as a run of patches would. */
  whole(): FieldBytes {
    return this.#values.map(({ whole }) => whole);
  }

  /** Takes a whole value or patches, and returns whether the field has changed. */
  update(index: number, given: Uint8Array): boolean {
    const value = this.#values[index];
    if (value?.equals(given)) return false;
    // A copy, or one small field would keep a whole batch in memory.
    const bytes = new Uint8Array(given);
    this.#state = null;
    this.changes ??= [];
    if (!value) {
      this.#values[index] = new FieldValue(this.#type.fields[index]!.codec, bytes);
      this.changes[index] = bytes;
      return true;
    }
    const change = isWhole(value.codec, bytes) ? shortened(value, bytes) : bytes;
    value.update(bytes);
    this.changes[index] = combined(value, this.changes[index], change);
    return true;
  }
}

/** An entity that enters a cell or a region comes with whole values, of which clients need only what differs. */
function shortened(old: FieldValue, whole: Uint8Array): Uint8Array {
  const { codec } = old;
  const patch =
    isContainer(codec) && whole.length > SMALL_BYTES && diff(codec, old.value, new FieldValue(codec, whole).value);
  if (!patch) return whole;
  writePatch(scratch, codec, patch);
  const bytes = scratch.take();
  return bytes.length < whole.length ? bytes : whole;
}

/** One change with the effect of two. `value` has taken both. */
function combined(value: FieldValue, first: Uint8Array | undefined, second: Uint8Array): Uint8Array {
  if (!first || isWhole(value.codec, second)) return second;
  if (isWhole(value.codec, first) || first.length + second.length > value.size) return value.whole;
  scratch.raw(first);
  scratch.raw(second);
  return scratch.take();
}
