import type { Id } from "../../base/ids.ts";
import { ReplicatedFields } from "../../feed/replicated-fields.ts";
import type { Catalog, EntityType } from "../../game/catalog.ts";
import { encodeWhole } from "../../protocol/wire/field-value.ts";
import type { Schema, TypeDescription } from "../../protocol/wire/welcome.ts";
import { alignType, describeFields, restrict } from "../../schema/compatibility.ts";
import { type Codec, type Descriptor, fieldsOfVariant, type Plain, partsOf, sameValue } from "../../schema/field.ts";
import { applyEncoded } from "../../schema/patch-codec.ts";
import { fieldFrom } from "../../schema/t.ts";

/** How one of another world's fields is shown here. */
export interface FieldMapping {
  /** The local field's number. */
  readonly index: number;
  /** Reads the other world's bytes. */
  readonly codec: Codec<unknown>;
  /** Set if the two types differ. It gives the local value, and throws if the local type cannot hold the value. */
  readonly convert?: (value: unknown) => unknown;
}

/** How the entities of one of another world's types are shown here. */
export interface TypeMapping {
  readonly type: EntityType;
  /** By the other world's numbers. Undefined for a field that is not shown. */
  readonly fields: readonly (FieldMapping | undefined)[];
}

/** Puts another world's entities in this one's terms. Every value that is shown has passed this world's own codecs. */
export class Translation {
  /** By the other world's numbers. Null for a type that is not shown. */
  readonly types: readonly (TypeMapping | null)[];
  readonly #digest: (id: string) => string;

  /** `digest` gives the same hexadecimal digits for an id on every member, and other ones for every other world. */
  constructor(catalog: Catalog, { types }: Schema, digest: (id: string) => string) {
    this.types = types.map((type) => mappingOf(catalog, type));
    this.#digest = digest;
  }

  /** No member has the number 0, so this is nobody's id here. */
  id(type: string, foreign: string): Id {
    return `${type}.0.${Number.parseInt(this.#digest(foreign).slice(0, 13), 16).toString(36)}` as Id;
  }

  initialFields(type: EntityType): ReplicatedFields {
    const fields = new ReplicatedFields(type);
    for (const [index, { codec }] of type.fields.slice(0, type.publicCount).entries()) {
      fields.update(index, encodeWhole(codec, codec.initial()));
    }
    return fields;
  }

  /** Encodes a checked value of the other world, with this world's ids in it. */
  field(codec: Codec<unknown>, value: unknown): Uint8Array {
    return encodeWhole(codec, this.#value(codec.descriptor, value));
  }

  #value(descriptor: Descriptor, value: unknown): unknown {
    switch (descriptor.kind) {
      case "ref":
        return value && this.id(descriptor.to, value as string);
      case "list":
        return (value as unknown[]).map((item) => this.#value(descriptor.of, item));
      case "map":
        return new Map(
          Array.from(value as Map<string, unknown>, ([key, item]) => [key, this.#value(descriptor.of, item)]),
        );
      case "record":
        return Object.fromEntries(descriptor.fields.map(([key, of]) => [key, this.#value(of, (value as Plain)[key])]));
      case "optional":
        return value === null ? null : this.#value(descriptor.of, value);
      case "union": {
        const variant = (value as Plain)[descriptor.tag];
        const fields = this.#value({ kind: "record", fields: fieldsOfVariant(descriptor, variant) }, value);
        return { [descriptor.tag]: variant, ...(fields as Plain) };
      }
      default:
        return value;
    }
  }
}

/** The type of the same name, or for a player this world's first kind of player. */
function mappingOf({ byName, types }: Catalog, foreign: TypeDescription): TypeMapping | null {
  const namesake = byName.get(foreign.name);
  const type = namesake?.player === foreign.player ? namesake : foreign.player && types.find(({ player }) => player);
  if (!type) return null;
  const names = type.fields.slice(0, type.publicCount).map(({ name }) => name);
  const open = describeFields(type.state.fields!, names);
  const foreignNames = new Set(foreign.fields.map(([name]) => name));
  const taken = new Set<number>();
  const fields = foreign.fields.map(([name, descriptor]) => {
    // Either world may be the one that has renamed the field.
    const renamed = open.findIndex(
      ([own, { was }]) => !foreignNames.has(own) && (was?.includes(name) || descriptor.was?.includes(own)),
    );
    const index = names.includes(name) ? names.indexOf(name) : renamed;
    if (index < 0 || taken.has(index)) return undefined;
    taken.add(index);
    const reader = readerOf(type.fields[index]!.codec, open[index]![1], descriptor);
    return reader && { index, ...reader };
  });
  return { type, fields };
}

/** Two types match if either has only gained things over the other. */
function readerOf(
  codec: Codec<unknown>,
  own: Descriptor,
  foreign: Descriptor,
): Omit<FieldMapping, "index"> | undefined {
  const newer = attempt(() => alignType(foreign, own, ""));
  const older = newer ? undefined : attempt(() => fieldFrom(alignType(own, foreign, "")).codec);
  const reader = (newer || older) && attempt(() => fieldFrom(newer ?? foreign).codec);
  if (sameValue(codec.descriptor, reader?.descriptor)) return { codec };
  if (!reader || hasEmptyRecord(reader.descriptor)) return undefined;
  // `older` has the local layout and the other world's names, so its bytes are those of the local value.
  const convert = (value: unknown): unknown =>
    older
      ? applyEncoded(undefined, codec, encodeWhole(older, older.check(value)))
      : codec.check(restrict(codec, value));
  return { codec: reader, convert };
}

/** An empty record takes no bytes, so with many of them a small frame could decode to a huge value. */
function hasEmptyRecord(descriptor: Descriptor): boolean {
  return (descriptor.kind === "record" && descriptor.fields.length === 0) || partsOf(descriptor).some(hasEmptyRecord);
}

export function attempt<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
}
