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
  const xs = new Creases(from.x, dx);
  const ys = new Creases(from.y, dy);
  const diagonals = new Creases(from.x - from.y, dx - dy);
  let before = 0;
  let was = above(0);
  if (was < 0) return 0;
  while (before < 1) {
    const time = Math.min(xs.time, ys.time, diagonals.time, 1);
    const is = above(time);
    if (is < 0) return before + ((time - before) * was) / (was - is);
    before = time;
    was = is;
    xs.pass(time);
    ys.pass(time);
    diagonals.pass(time);
  }
  return Infinity;
}

/** The times at which a number that begins at `start`, and changes by `change` in a time of 1, is whole. */
class Creases {
  /** The next of those times. */
  time: number;
  readonly #start: number;
  readonly #change: number;
  #whole: number;

  constructor(start: number, change: number) {
    this.#start = start;
    this.#change = change;
    this.#whole = change > 0 ? Math.floor(start) + 1 : Math.ceil(start) - 1;
    this.time = change === 0 ? Infinity : (this.#whole - start) / change;
  }

  pass(time: number): void {
    if (time < this.time) return;
    this.#whole += Math.sign(this.#change);
    this.time = (this.#whole - this.#start) / this.#change;
  }
}
