import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import { Patches } from "./patches.ts";
import { SAMPLES } from "./tiles.ts";

const SIZE = SAMPLES * SAMPLES;
const KEYS = 30;

test("each patch keeps its own heights while others come and go, and their room is used again", () => {
  const random = seededRandom(1);
  const patches = new Patches();
  const heights = new Map<number, number>();
  let kept = 0;
  for (let turn = 0; turn < 3000; turn++) {
    const key = Math.floor(random() * KEYS);
    if (random() < 0.05) patches.starts.sweep();
    if (random() < 0.1) patches.starts.delete(key);
    const start = patches.starts.get(key);
    if (start === undefined) {
      heights.set(key, turn);
      patches.add(key, new Float32Array(SIZE).fill(turn));
    } else {
      kept++;
      expect(new Set(patches.heights.subarray(start, start + SIZE))).toEqual(new Set([heights.get(key)]));
    }
  }
  expect(kept).toBeGreaterThan(1000);
  expect(patches.heights.length).toBeLessThanOrEqual(2 * KEYS * SIZE);
});
