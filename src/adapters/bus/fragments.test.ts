import { beforeEach, describe, expect, it } from "vitest";
import { Joiner, split } from "./fragments.ts";

const packetOf = (length: number, first = 1): Uint8Array => Uint8Array.from({ length }, (_, n) => first + n);

describe("pieces", () => {
  let dropped: number;
  let joiner: Joiner;
  beforeEach(() => {
    dropped = 0;
    joiner = new Joiner(() => dropped++);
  });
  const join = (messages: Uint8Array[]): Uint8Array[] => messages.flatMap((message) => joiner.add(message) ?? []);

  it("fit the limit and make the packet again, at every length", () => {
    for (let length = 1; length < 400; length++) {
      const pieces = split(packetOf(length), 40);
      expect(Math.max(...pieces.map((piece) => piece.length))).toBeLessThanOrEqual(40);
      expect(join(pieces)).toEqual([packetOf(length)]);
    }
    expect(dropped).toBe(0);
  });

  it("of two senders may alternate", () => {
    const other = split(packetOf(100, 7), 40);
    const mixed = split(packetOf(100), 40).flatMap((piece, n) => [piece, other[n]!]);
    expect(join(mixed)).toEqual([packetOf(100), packetOf(100, 7)]);
  });

  it("make nothing if one is lost", () => {
    expect(join(split(packetOf(100), 40).filter((_, n) => n !== 1))).toEqual([]);
    expect(dropped).toBe(1);
  });

  it("G10: are forgotten, oldest first, when too many packets are unfinished", () => {
    const packets = Array.from({ length: 300 }, () => split(packetOf(50), 40));
    join(packets.map(([first]) => first!));
    expect(dropped).toBe(44);
    expect(join(packets.slice(44).map(([, second]) => second!))).toHaveLength(256);
  });

  it("G10: of a packet that is too large are dropped, with nothing set aside for them", () => {
    const pieces = split(packetOf(50), 40);
    join(pieces.slice(0, 1));
    joiner.add(split(packetOf(50), 40)[0]!.fill(0xff, 11, 15));
    expect([dropped, join(pieces.slice(1))]).toEqual([1, [packetOf(50)]]);
  });

  it("G10: are forgotten when unfinished packets are too large", () => {
    const [first] = split(new Uint8Array(50 << 20), 1 << 20);
    for (let id = 0; id < 5; id++) joiner.add(first!.fill(id, 1, 7));
    expect(dropped).toBe(3);
  });
});
