import type { Id } from "../../base/ids.ts";
import { ReplicatedFields } from "../../feed/replicated-fields.ts";
import type { Catalog, EntityType } from "../../game/catalog.ts";
import { encodeWhole } from "../../protocol/wire/field-value.ts";
import type { Schema, TypeDescription } from "../../protocol/wire/welcome.ts";
import type { Codec } from "../../schema/field.ts";
import { type Descriptor, fieldsOfVariant, type Plain, sameValue } from "../../schema/field.ts";

/** How the entities of one of another world's types are shown here. */
export interface TypeMapping {
  readonly type: EntityType;
  /** For each of its fields that has the same name and type here, the local number. */
  readonly fields: readonly (number | undefined)[];
}

/** Puts another world's entities in this one's terms. Only this world's own codecs ever read a value. */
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
  const open = type.fields.slice(0, type.publicCount);
  const fields = foreign.fields.map(([name, descriptor]) => {
    const index = open.findIndex((field) => field.name === name && sameValue(field.codec.descriptor, descriptor));
    return index < 0 ? undefined : index;
  });
  return { type, fields };
}
