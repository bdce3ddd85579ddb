import type { Character } from "../game/characters.ts";
import { alignedName } from "../protocol/wire/alignment.ts";
import type { Named, Schema } from "../protocol/wire/welcome.ts";
import { restrict } from "../schema/compatibility.ts";
import { type Codec, sameValue } from "../schema/field.ts";
import { fieldFrom } from "../schema/t.ts";

/** Reads one field, event or feature. */
export interface Decoder {
  readonly name: string;
  readonly codec: Codec<unknown>;
  /** Gives a value as the page's game has it. Undefined if that game lacks the field, event or feature. */
  readonly show?: (value: unknown) => unknown;
}

export type Codecs = readonly Decoder[];

export interface TypeDecoder {
  readonly name: string;
  readonly player: boolean;
  /** The page's game lacks the type, so the page is not told of its entities. They still block the player. */
  readonly isHidden: boolean;
  readonly fields: Codecs;
  readonly events: Codecs;
}

/** All that reads one schema's frames. */
export interface Decoders {
  readonly schema: Schema;
  readonly types: readonly TypeDecoder[];
  readonly features: Codecs;
}

export function codecsOf(named: Named, known: Named = []): Codecs {
  const knownTypes = new Map(known);
  return named.map(([name, descriptor]) => {
    const type = knownTypes.get(name);
    const older = type && !sameValue(type, descriptor) && fieldFrom(type).codec;
    return {
      name,
      codec: fieldFrom(descriptor).codec,
      show: type && ((value) => (older ? restrict(older, value) : value)),
    };
  });
}

/** `schema` is the server's, aligned with `known`. The page sees only what `known` has. */
export function decodersOf(schema: Schema, known: Schema): Decoders {
  const knownTypes = new Map(known.types.map((type) => [type.name, type]));
  const types = schema.types.map(({ name, player, fields, events }) => {
    const type = knownTypes.get(name);
    return {
      name,
      player,
      isHidden: !type,
      fields: codecsOf(fields, type?.fields),
      events: codecsOf(events, type?.events),
    };
  });
  return { schema, types, features: codecsOf(schema.features ?? [], known.features) };
}

/** Characters come as JSON, with the server's names for their fields. */
export function showCharacters(
  characters: readonly Character[],
  server: Schema,
  { schema, types }: Decoders,
): Character[] {
  return characters.flatMap((character) => {
    const index = types.findIndex(({ name, isHidden }) => name === character.type && !isHidden);
    if (index < 0) return [];
    const entries = Object.entries(character.state).flatMap(([key, value]) => {
      const name = alignedName(server.types[index]!.fields, schema.types[index]!.fields, key);
      const show = types[index]!.fields.find((field) => field.name === name)?.show;
      return show ? [[name, show(value)]] : [];
    });
    return { ...character, state: Object.fromEntries(entries) };
  });
}
