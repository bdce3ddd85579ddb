import type { Reader } from "../base/bytes.ts";
import { InputError, quote } from "../base/errors.ts";
import {
  BadValue,
  type Codec,
  type Descriptor,
  Field,
  type Fields,
  isContainer,
  type Plain,
  REMOVED,
  type WithRemoved,
} from "./field.ts";
import { checkedMax, stringCodec } from "./scalars.ts";

export const mapKey = stringCodec(128, "");

/** Names become object keys and parts of ids, so only simple identifiers are allowed. */
export function checkName(name: string, what: string): void {
  if (/^[A-Za-z]\w{0,31}$/.test(name) && !(name in Object.prototype)) return;
  throw new InputError(`${quote(name)} cannot name ${what}: use a letter, then up to 31 letters, digits or _`);
}

export function codecOf<T>(field: Field<T>, where: string): Codec<T> {
  if (!(field instanceof Field)) throw new InputError(`${where} must be a type such as t.u32(), not ${quote(field)}`);
  return field.codec;
}

export function plainCodecOf<T>(field: Field<T>, where: string): Codec<T> {
  const codec = codecOf(field, where);
  const mark = field.isPredicted ? "predicted" : field.visibility;
  if (mark === "public") return codec;
  throw new InputError(`${where} cannot be ${mark}: only a top-level field of a state can`);
}

export function checkWithin<T>(codec: Codec<T>, value: unknown, step: string | number, lenient?: boolean): T {
  try {
    return codec.check(value, lenient);
  } catch (error) {
    throw BadValue.within(error, step);
  }
}

export function checkIsRecord(value: unknown): asserts value is Plain {
  if (typeof value === "object" && value && !Array.isArray(value) && !(value instanceof Map)) return;
  throw new BadValue(`must be an object, not ${quote(value)}`);
}

function readCount(from: Reader, max: number): number {
  const count = from.uint();
  if (count > max) throw new BadValue(`must hold at most ${max} items, not ${count}`);
  return count;
}

function takesBytes(descriptor: Descriptor): boolean {
  return descriptor.kind !== "record" || descriptor.fields.some(([, field]) => takesBytes(field));
}

export function listCodec<T>(item: Codec<T>, max: number): Codec<T[]> {
  // Otherwise three bytes could decode to 65,535 objects, and one frame of such lists to hundreds of millions.
  if (!takesBytes(item.descriptor)) throw new InputError("a list's item must hold a value, and not only empty records");
  return {
    descriptor: { kind: "list", of: item.descriptor, max: checkedMax(max, "t.list") },
    item,
    initial: () => [],
    check(value, lenient) {
      if (!Array.isArray(value)) throw new BadValue(`must be a list, not ${quote(value)}`);
      if (value.length > max) throw new BadValue(`must hold at most ${max} items, not ${value.length}`);
      return Array.from(value, (each, index) => checkWithin(item, each, index, lenient));
    },
    write(out, value) {
      out.uint(value.length);
      for (const each of value) item.write(out, each);
    },
    read: (from) => Array.from({ length: readCount(from, max) }, () => item.read(from)),
  };
}

export function mapCodec<T>(item: Codec<T>, max: number): Codec<Map<string, T>> {
  return {
    descriptor: { kind: "map", of: item.descriptor, max: checkedMax(max, "t.map") },
    item,
    initial: () => new Map(),
    check(value, lenient) {
      if (!(value instanceof Map)) throw new BadValue(`must be a Map, not ${quote(value)}`);
      if (value.size > max) throw new BadValue(`must hold at most ${max} items, not ${value.size}`);
      const copy = new Map<string, T>();
      for (const [key, each] of value)
        copy.set(checkWithin(mapKey, key, "key"), checkWithin(item, each, quote(key), lenient));
      return copy;
    },
    write(out, value) {
      out.uint(value.size);
      for (const [key, each] of value) {
        out.string(key);
        item.write(out, each);
      }
    },
    read: (from) => new Map(Array.from({ length: readCount(from, max) }, () => [mapKey.read(from), item.read(from)])),
  };
}

/** A missing field takes its initial value. An unknown field is an error, except in a lenient check, which drops it. */
export function recordCodec(fields: Fields, where: string, unwrap = plainCodecOf): Codec<Plain> {
  const entries = Object.entries(fields).map(([name, field]) => {
    checkName(name, `a field of ${where}`);
    return { name, codec: unwrap(field, `${where}.${name}`) };
  });
  const build = (valueFor: (codec: Codec<unknown>, name: string) => unknown): Plain => {
    const record: Plain = {};
    for (const { name, codec } of entries) record[name] = valueFor(codec, name);
    return record;
  };
  return {
    descriptor: { kind: "record", fields: entries.map(({ name, codec }) => [name, codec.descriptor]) },
    fields,
    members: entries,
    containers: entries.filter(({ codec }) => isContainer(codec)),
    initial: () => build((codec) => codec.initial()),
    check(value, lenient) {
      checkIsRecord(value);
      // Plain loops, since this runs for every input, message and timer.
      for (const name of lenient ? [] : Object.keys(value)) {
        if (!Object.hasOwn(fields, name)) throw new BadValue(`has no field ${quote(name)}`);
      }
      const record: WithRemoved = {};
      for (const { name, codec } of entries) {
        const given = value[name];
        record[name] = given === undefined ? codec.initial() : checkWithin(codec, given, name, lenient);
      }
      if (REMOVED in value) record[REMOVED] = (value as WithRemoved)[REMOVED];
      return record;
    },
    write(out, value) {
      for (const { name, codec } of entries) codec.write(out, value[name]);
    },
    read: (from) => build((codec) => codec.read(from)),
  };
}
