import { describe, expect, it } from "vitest";
import { decode, encode } from "./encoding.ts";

describe("encoding", () => {
  it("gives back plain data, Maps, bytes and keys with no value", () => {
    const value = {
      missing: undefined,
      list: [null, true, "", "é🙂\0", [], {}],
      numbers: [0.1, -(2 ** 31) - 1, 2 ** 32, 2 ** 53, 6_378_137.000000001, 5e-324, Number.NaN, -Infinity],
      bag: new Map<string, unknown>([
        ["__proto__", { count: 1 }],
        ["inner", new Map()],
      ]),
      bytes: new Uint8Array([0, 255]),
    };
    expect(decode(encode(value))).toStrictEqual(value);
  });

  it("makes each record readable alone", () => {
    const first = encode({ x: 1, y: 2 });
    expect(encode({ x: 1, y: 2 })).toEqual(first);
    expect([...first]).toEqual([0xa2, 0x61, 0x78, 1, 0x61, 0x79, 2]);
  });

  it("never changes bytes that it has given out", () => {
    const encoded = Array.from({ length: 3000 }, (_, n) => encode({ n, text: "x".repeat(n % 100) }));
    expect(encoded.every((bytes, n) => (decode(bytes) as { n: number }).n === n)).toBe(true);
  });

  it("shares no memory with its source", () => {
    const source = Buffer.from(encode([new Uint8Array([1, 2, 3])]));
    const value = decode(source);
    source.fill(0);
    expect(value).toStrictEqual([new Uint8Array([1, 2, 3])]);
  });

  it("refuses a value that is cut short or has more after it, and then works again", () => {
    const bytes = encode({ bag: new Map([["gold", 5]]) });
    for (let end = 0; end < bytes.length; end++) expect(() => decode(bytes.subarray(0, end))).toThrow();
    expect(() => decode(new Uint8Array([...bytes, 0]))).toThrow();
    expect(decode(bytes)).toStrictEqual({ bag: new Map([["gold", 5]]) });
  });
});
