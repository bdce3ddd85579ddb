import type { ReplicatedFields } from "../../feed/replicated-fields.ts";
import type { EntityType } from "../../game/catalog.ts";

type Read = (index: number) => unknown;

/** A frozen object with some plain properties, and others that are getters. It has no method for a field to collide with. */
class WithGetters {
  readonly #read: Read;

  constructor(plain: object | null, getters: PropertyDescriptorMap, read: Read) {
    this.#read = read;
    Object.freeze(Object.defineProperties(Object.assign(this, plain), getters));
  }

  /** Objects that share their getters also share a hidden class, which keeps the game's rule fast. */
  static gettersOf(names: readonly string[]): PropertyDescriptorMap {
    const getterOf = (index: number): PropertyDescriptor => ({
      enumerable: true,
      get(this: WithGetters) {
        return this.#read(index);
      },
    });
    return Object.fromEntries(names.map((name, index) => [name, getterOf(index)]));
  }

  /** So that `console.log` in a rule shows values. */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return { ...this };
  }
}

/** Makes an object whose named properties call `read` with their index. */
export type RecorderFactory = (read: Read, plain?: object) => object;

export function recorderOf(names: readonly string[]): RecorderFactory {
  const getters = WithGetters.gettersOf(names);
  return (read, plain) => new WithGetters(plain ?? null, getters, read);
}

/** The names of the fields that a rule may read of one type, and the factory for them. */
export interface StateShape {
  readonly names: readonly string[];
  readonly create: RecorderFactory;
}

export function stateShapeOf({ fields }: EntityType, count: number): StateShape {
  const names = fields.slice(0, count).map(({ name }) => name);
  return { names, create: recorderOf(names) };
}

const UNREAD = Symbol("unread");

/** An entity's state for `visible` rules, which records the fields that they read. It is valid until one of those changes. */
export class RecordedState {
  readonly state: object;
  readonly #values: unknown[];

  constructor({ names, create }: StateShape, fields: ReplicatedFields) {
    const values: unknown[] = names.map(() => UNREAD);
    this.#values = values;
    this.state = create((index) => {
      if (values[index] === UNREAD) values[index] = fields.state[names[index]!];
      return values[index];
    });
  }

  /** `changed` has a hole for each field that has not changed. */
  hasRead(changed: readonly unknown[]): boolean {
    for (let index = 0; index < changed.length; index++) {
      if (changed[index] !== undefined && this.#values[index] !== UNREAD) return true;
    }
    return false;
  }
}
