import { expect, test, vi } from "vitest";
import { TIMES } from "../../base/limits.ts";
import { boxOutline } from "../../geometry/shapes.ts";
import { Walls } from "../../geometry/walls.ts";
import { Obstacles } from "./obstacles.ts";
import { Paths } from "./paths.ts";

test("the graph is kept while most of it is in use, and dropped once its chasers have moved on", () => {
  const houses = Array.from({ length: 1000 }, (_, index) => 20 * index);
  const walls = houses.map((x) => ({ points: boxOutline({ minX: x, minY: -1, maxX: x + 2, maxY: 1 }), solid: true }));
  const obstacles = new Obstacles(new Walls(walls, null), null);
  const corners = vi.spyOn(obstacles, "corners");
  const paths = new Paths(obstacles);
  let steadyMs = 0;
  /** Gives how many tiles of the graph had to be built. */
  const chaseAround = (some: readonly number[]): number => {
    corners.mockClear();
    for (const x of some) expect(paths.find({ x: x - 3, y: 0, z: 0 }, { x: x + 5, y: 0 }, 0.4)).toHaveLength(3);
    steadyMs += TIMES.cacheMs;
    // As two members of one process do.
    paths.expire(steadyMs);
    paths.expire(steadyMs);
    return corners.mock.calls.length;
  };
  const built = [houses, houses, [0], [0], [0]].map(chaseAround);
  expect(built.map((tiles) => tiles > 0)).toEqual([true, false, false, true, false]);
});
