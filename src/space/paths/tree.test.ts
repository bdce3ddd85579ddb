import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import type { Point } from "../../geometry/shapes.ts";
import { metresBetween, PathTree } from "./tree.ts";

const ROOT = { x: 0, y: 0 };

test.each([1, 2, 3])("a tree that grows in steps has exactly the nodes that are that near by any path (%i)", (seed) => {
  const random = seededRandom(seed);
  const nodes = Array.from({ length: 80 }, () => ({ x: 100 * random() - 50, y: 100 * random() - 50 }));
  nodes.sort((a, b) => metresBetween(a, ROOT) - metresBetween(b, ROOT));
  const hasEdge = (a: Point, b: Point): boolean => metresBetween(a, b) < 30 && Math.sin(1e3 * (a.x + b.x)) > 0.3;
  // Bellman-Ford.
  const shortest = new Map<Point, number>([[ROOT, 0], ...nodes.map((node) => [node, Infinity] as const)]);
  for (const _ of nodes) {
    for (const node of nodes) {
      for (const [next, metres] of shortest)
        if (hasEdge(node, next)) shortest.set(node, Math.min(shortest.get(node)!, metres + metresBetween(node, next)));
    }
  }
  const lengths = [...shortest.values()].filter(Number.isFinite).sort((a, b) => a - b);

  const tree = new PathTree(ROOT, nodes, hasEdge);
  for (const metres of [0, 15, 30, 45, 60, 1e4]) {
    const reached = tree.growTo(metres);
    expect(tree.settled.map((stop) => stop.metres)).toEqual(lengths.slice(0, tree.settled.length));
    expect([reached > metres, (lengths[tree.settled.length] ?? Infinity) >= reached]).toEqual([true, true]);
    if (metres === 15) expect(tree.settled.length).toBeLessThan(lengths.length / 4);
  }
  expect(tree.settled.length).toBeGreaterThan(40);
});
