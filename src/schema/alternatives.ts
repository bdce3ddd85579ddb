// The types whose values have one of several forms.

import { InputError, quote } from "../base/errors.ts";
import { checkIsRecord, checkName, checkWithin, recordCodec } from "./containers.ts";
import { type Codec, Field, type Fields, fieldsOfVariant, type Plain } from "./field.ts";
import { choiceCodec } from "./scalars.ts";

const isPresent = choiceCodec({ kind: "bool" }, [false, true], false);

export function optionalCodec<T>(inner: Codec<T>): Codec<T | null> {
  return {
    descriptor: { kind: "optional", of: inner.descriptor },
    inner,
    initial: () => null,
    check: (value, lenient) => (value === null || value === undefined ? null : inner.check(value, lenient)),
    write(out, value) {
      isPresent.write(out, value !== null);
      if (value !== null) inner.write(out, value);
    },
    read: (from) => (isPresent.read(from) ? inner.read(from) : null),
  };
}

export function unionCodec(tag: string, given: Readonly<Record<string, Fields>>): Codec<Plain> {
  const names = Object.keys(given ?? {});
  if (names.length === 0) throw new InputError("t.union needs the name of its tag, and at least one variant");
  const variants = names.map((name) => ({ name, codec: variantCodec(tag, name, given[name]!) }));
  const tags = choiceCodec({ kind: "enum", values: names }, names, names[0]!);
  const named = (name: unknown): Codec<Plain> => variants[names.indexOf(name as string)]!.codec;
  return {
    descriptor: {
      kind: "union",
      tag,
      variants: variants.map(({ name, codec }) => [name, fieldsOfVariant(codec.descriptor).slice(1)]),
    },
    tag,
    variants,
    initial: variants[0]!.codec.initial,
    check(value, lenient) {
      checkIsRecord(value);
      return named(checkWithin(tags, value[tag], tag)).check(value, lenient);
    },
    write(out, value) {
      tags.write(out, value[tag] as string);
      named(value[tag]).write(out, value);
    },
    read: (from) => named(tags.read(from)).read(from),
  };
}

function variantCodec(tag: string, name: string, fields: Fields): Codec<Plain> {
  checkName(name, "a variant");
  if (typeof fields !== "object" || !fields || fields instanceof Field || Object.hasOwn(fields, tag)) {
    throw new InputError(`the variant ${name} must be an object of fields, without the tag ${quote(tag)}`);
  }
  // The union has written the tag already.
  const constant = { ...choiceCodec({ kind: "enum", values: [name] }, [name], name), write() {}, read: () => name };
  return recordCodec({ [tag]: new Field(constant, "public"), ...fields }, `the variant ${name}`);
}
