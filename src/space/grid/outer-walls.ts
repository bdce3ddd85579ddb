import type { Wall } from "../../geometry/walls.ts";
import type { Grid } from "./grid.ts";

/** Returns a wall for each part of a named region's side that has no neighbouring region. */
export function outerWallsOf(grid: Grid): Wall[] {
  return (grid.regions ?? []).flatMap((region) => {
    const { box } = region;
    const others = grid.neighbours(region).map((other) => other.box);
    const walls: Wall[] = [];
    for (const [side, facing] of [
      ["minX", "maxX"],
      ["maxX", "minX"],
      ["minY", "maxY"],
      ["maxY", "minY"],
    ] as const) {
      const upright = side.endsWith("X");
      const [low, high] = upright ? (["minY", "maxY"] as const) : (["minX", "maxX"] as const);
      const behind = others.filter((other) => other[facing] === box[side]).sort((a, b) => a[low] - b[low]);
      const at = box[side];
      let from = box[low];
      for (const [start, end] of [...behind.map((other) => [other[low], other[high]]), [box[high], box[high]]]) {
        const to = Math.min(start!, box[high]);
        if (to > from) walls.push({ points: upright ? [at, from, at, to] : [from, at, to, at], solid: false });
        from = Math.max(from, end!);
      }
    }
    return walls;
  });
}
