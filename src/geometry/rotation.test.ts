import fc from "fast-check";
import { expect, test } from "vitest";
import { attitudeOf, compose, quaternionOf, rotate, type Vector } from "./rotation.ts";

const angle = fc.double({ min: -Math.PI, max: Math.PI, noNaN: true });
const pitch = fc.oneof(angle, fc.constantFrom(Math.PI / 2, -Math.PI / 2, Math.PI / 2 - 1e-9));
const attitudes = fc.record({ heading: angle, pitch, roll: angle });
const near = (vector: Vector): unknown[] => vector.map((part) => expect.closeTo(part, 9));

test("the nose and the left side point where the angles say", () => {
  const property = fc.property(attitudes, ({ heading, pitch, roll }) => {
    const turn = quaternionOf({ heading, pitch, roll });
    const level = Math.cos(pitch);
    expect(rotate(turn, [1, 0, 0])).toEqual(
      near([level * Math.cos(heading), level * Math.sin(heading), Math.sin(pitch)]),
    );
    expect(rotate(turn, [0, 1, 0])[2]).toBeCloseTo(level * Math.sin(roll), 9);
  });
  fc.assert(property, { seed: 1 });
});

test("a composed rotation survives being written as angles, also with the nose straight up", () => {
  const property = fc.property(attitudes, attitudes, (outer, inner) => {
    const [a, b] = [quaternionOf(outer), quaternionOf(inner)];
    expect(rotate(quaternionOf(attitudeOf(a)), [1, 2, 3])).toEqual(near(rotate(a, [1, 2, 3])));
    expect(rotate(quaternionOf(attitudeOf(compose(a, b))), [1, 2, 3])).toEqual(near(rotate(a, rotate(b, [1, 2, 3]))));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
