import { Reader, Writer } from "../../base/bytes.ts";
import type { Id } from "../../base/ids.ts";
import type { Catalog, EntityType } from "../../game/catalog.ts";
import type { FieldBytes } from "../../protocol/wire/fields.ts";
import type { Schema, TypeDescription } from "../../protocol/wire/welcome.ts";
import { type Descriptor, type Plain, sameValue } from "../../schema/field.ts";

const scratch = new Writer();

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

  initialFields({ fields, publicCount }: EntityType): FieldBytes {
    return fields.slice(0, publicCount).map(({ codec }) => {
      codec.write(scratch, codec.initial());
      return scratch.take();
    });
  }

  /** Throws unless the bytes are a value of that local field. */
  field({ fields }: EntityType, index: number, bytes: Uint8Array): Uint8Array {
    const { codec } = fields[index]!;
    const value = this.#value(codec.descriptor, codec.read(new Reader(bytes)));
    codec.write(scratch, value);
    return scratch.take();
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
