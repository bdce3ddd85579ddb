import { Reader } from "../base/bytes.ts";
import type { Id } from "../base/ids.ts";
import type { Box } from "../geometry/shapes.ts";
import { cellBox } from "../grid/cells.ts";
import type { FieldBytes } from "../protocol/fields.ts";
import type { Plain } from "../schema/field.ts";
import type { EntityType } from "../world/catalog.ts";

/** A cell that this member watches. */
export class WatchedCell<M extends Mirror = Mirror> {
  readonly space: string;
  readonly key: number;
  readonly box: Box;
  readonly mirrors: M[] = [];
  watchers = 0;
  /** Whether the workers have been told of it. */
  announced = false;

  constructor(space: string, key: number, column: number, row: number) {
    this.space = space;
    this.key = key;
    this.box = cellBox(column, row);
  }
}

/** What the feed has said of one entity. Only its replica changes it. */
export class Mirror {
  readonly id: Id;
  readonly type: EntityType;
  readonly space: string;
  readonly fields: FieldBytes = [];
  region = "";
  generation = 0;
  hop = 0;
  x = Number.NaN;
  y = Number.NaN;
  z = Number.NaN;
  heading = Number.NaN;
  /** Cleared by whoever uses them. */
  jumped = false;
  changedFields: FieldBytes | null = null;
  /** The slots of the feed that speaks for it, and its own among them. Null between owners. */
  feed: unknown[] | null = null;
  slot = 0;
  cell: WatchedCell | null = null;
  indexInCell = 0;
  gone = false;
  #state: Plain | null = null;

  constructor(id: Id, type: EntityType, space: string) {
    this.id = id;
    this.type = type;
    this.space = space;
  }

  /** The public fields, decoded when first asked for. Every handler that asks gets this one copy, so it is frozen. */
  get state(): Plain {
    const decode = (bytes: Uint8Array | undefined, index: number): [string, unknown] => {
      const { name, codec } = this.type.fields[index]!;
      return [name, codec.read(new Reader(bytes!))];
    };
    this.#state ??= freeze(Object.fromEntries(this.fields.map(decode)));
    return this.#state;
  }

  setField(index: number, bytes: Uint8Array): void {
    const old = this.fields[index];
    if (old?.length === bytes.length && old.every((byte, at) => byte === bytes[at])) return;
    this.changedFields ??= [];
    // A copy, or one small field would keep a whole batch in memory.
    this.changedFields[index] = this.fields[index] = new Uint8Array(bytes);
    this.#state = null;
  }
}

function refuseChange(): never {
  throw new TypeError("another entity's state is read-only");
}

function freeze<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  for (const item of value instanceof Map ? value.values() : Object.values(value)) freeze(item);
  if (value instanceof Map) {
    for (const name of ["set", "delete", "clear"]) Object.defineProperty(value, name, { value: refuseChange });
  }
  return Object.freeze(value);
}
