import type { Position } from "../../geometry/spheres.ts";

/** Heights are float32, so a line that lies on the ground may seem to be this far under it. */
const SLACK = 1e-3;

/**
 * Returns the fraction of a line at which it first goes below the ground, or Infinity. The ground is planar between the
 * lines on which x, y or x - y is a whole number, so testing at each of those lines is exact.
 */
export function castOnGround(
  ground: { heightAt(x: number, y: number): number },
  from: Readonly<Position>,
  to: Readonly<Position>,
): number {
  const [dx, dy, dz] = [to.x - from.x, to.y - from.y, to.z - from.z];
  const above = (time: number): number =>
    from.z + dz * time + SLACK - ground.heightAt(from.x + dx * time, from.y + dy * time);
  const times = [...creases(from.x, dx), ...creases(from.y, dy), ...creases(from.x - from.y, dx - dy), 1];
  let [before, was] = [0, above(0)];
  if (was < 0) return 0;
  for (const time of times.sort((a, b) => a - b)) {
    const is = above(time);
    if (is < 0) return before + ((time - before) * was) / (was - is);
    [before, was] = [time, is];
  }
  return Infinity;
}

function* creases(start: number, change: number): Iterable<number> {
  const end = Math.max(start, start + change);
  for (let whole = Math.floor(Math.min(start, start + change)) + 1; whole < end; whole++)
    yield (whole - start) / change;
}
