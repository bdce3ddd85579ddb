import { expect, test } from "vitest";
import { seededRandom } from "../base/random.ts";
import type { Marker } from "./map.ts";
import { Markers } from "./markers.ts";

test("the markers within a radius are those that a scan of them all finds, in the same order", () => {
  const random = seededRandom(1);
  // On a lattice, so that many are equally far away, or exactly at the radius.
  const step = (): number => Math.floor(random() * 20) / 10;
  const all = Array.from({ length: 500 }, (_, number) => ({ name: `m${number}`, x: step(), y: step() }) as Marker);
  const markers = new Markers(all);
  for (const radius of [0, -1, Number.NaN, Infinity, ...Array.from({ length: 200 }, step)]) {
    const [x, y] = [step(), step()];
    const distance = (marker: Marker): number => Math.hypot(marker.x - x, marker.y - y);
    const scanned = all.filter((marker) => distance(marker) <= radius).sort((a, b) => distance(a) - distance(b));
    expect(markers.within(x, y, radius).map(({ name }) => name)).toEqual(scanned.map(({ name }) => name));
  }
  expect(new Markers([]).within(0, 0, 1)).toEqual([]);
});
