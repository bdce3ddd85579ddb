import { deepStrictEqual, ok } from "node:assert";
import { t } from "marchland";
import { Joiner, split } from "../../src/adapters/bus/fragments.ts";
import { Reader as Bytes, Writer } from "../../src/base/bytes.ts";
import { BadValue, type Codec } from "../../src/schema/field.ts";
import { packTile, SAMPLES, unpackTile } from "../../src/space/terrain/tiles.ts";
import { checkFinite, type Reader, refusal } from "./run.ts";

export const EVERY_KIND = {
  small: t.i8(),
  large: t.u32(),
  single: t.f32(),
  double: t.f64(),
  flag: t.bool(),
  mood: t.enum(["calm", "cross"]),
  friend: t.ref("hero"),
  held: t.optional(t.union("kind", { coin: {}, key: { door: t.optional(t.u8()) } })),
  bag: t.map(t.list(t.record({ name: t.string(12), count: t.u16() }), 65_535), 65_535),
};
export const VALUE = {
  ...{ small: -3, large: 70_000, single: 0.5, double: -1e9, flag: true, mood: "cross", friend: "hero.1.0" },
  held: { kind: "key", door: 3 },
  bag: new Map([["__proto__", [{ name: "é😀", count: 300 }]]]),
};

export function written(write: (out: Writer) => void): Uint8Array {
  const out = new Writer();
  write(out);
  return out.take();
}

export function encoded<T>(codec: Codec<T>, value: unknown): Uint8Array {
  return written((out) => codec.write(out, codec.check(value)));
}

export function values(): Reader {
  const { codec } = t.record(EVERY_KIND);
  return {
    samples: [{ value: encoded(codec, VALUE) }],
    read(input) {
      let value: unknown;
      try {
        value = codec.read(new Bytes(input.value as Uint8Array));
      } catch (error) {
        return refusal(error, BadValue, RangeError);
      }
      deepStrictEqual(codec.read(new Bytes(encoded(codec, value))), value);
      return "valid";
    },
  };
}

export function tiles(): Reader {
  const tile = (height: (at: number) => number) => ({
    tile: packTile(
      Float32Array.from({ length: SAMPLES ** 2 }, (_, at) => height(at)),
      0,
    ),
  });
  return {
    samples: [tile(() => 3), tile(Math.sin), tile((at) => 1e6 * Math.sin(at * at))],
    read(input) {
      try {
        checkFinite(unpackTile(input.tile as Uint8Array, 0));
        return "valid";
      } catch (error) {
        return refusal(error, RangeError);
      }
    },
  };
}

export function pieces(): Reader {
  const packet = new Uint8Array(60).fill(7);
  // A fixed id, in place of the one that is drawn.
  const sample = split(packet, 40).map((piece, index) => [`piece ${index}`, piece.fill(1, 1, 7)]);
  return {
    samples: [Object.fromEntries(sample)],
    read(input) {
      const joiner = new Joiner(() => {});
      const given = Object.values(input) as Uint8Array[];
      const joined = given.flatMap((piece) => joiner.add(piece) ?? []);
      ok(Buffer.concat(joined).length <= Buffer.concat(given).length, "more came out than went in");
      deepStrictEqual(
        split(packet, 40).flatMap((piece) => joiner.add(piece) ?? []),
        [packet],
      );
      return joined.length > 0 ? "valid" : "refused";
    },
  };
}
