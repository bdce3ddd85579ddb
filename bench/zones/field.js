// The zones and the walkers, the same for every contender.

import { seededRandom } from "../../dist/base/random.js";

export const side = 8192;
const zoneCount = 10_000;
export const tickRate = 20;

/** Stars of 8 to 32 points, each point between 40% and 100% of a radius of 10 to 60 m. */
export function makePolygons() {
  const random = seededRandom("zones");
  return Array.from({ length: zoneCount }, () => {
    const [x, y, radius, corners] = [
      random() * side,
      random() * side,
      10 + random() * 50,
      8 + Math.floor(random() * 25),
    ];
    return Array.from({ length: corners }, (_, corner) => {
      const [angle, reach] = [(2 * Math.PI * corner) / corners, radius * (0.4 + 0.6 * random())];
      return [x + Math.cos(angle) * reach, y + Math.sin(angle) * reach];
    }).flat();
  });
}

/** Each walks straight, and turns every five seconds or so and at the field's edge. */
export class Walkers {
  #random = seededRandom("walkers");

  constructor(count, speed) {
    this.stride = speed / tickRate;
    this.count = count;
    for (const name of ["x", "y", "fromX", "fromY", "dx", "dy"]) this[name] = new Float64Array(count);
    for (let i = 0; i < count; i++) {
      this.x[i] = this.#random() * side;
      this.y[i] = this.#random() * side;
      this.#turn(i);
    }
  }

  step() {
    const { x, y, dx, dy } = this;
    this.fromX.set(x);
    this.fromY.set(y);
    for (let i = 0; i < this.count; i++) {
      if (this.#random() < 0.01) this.#turn(i);
      if (x[i] + dx[i] < 0 || x[i] + dx[i] > side) dx[i] = -dx[i];
      if (y[i] + dy[i] < 0 || y[i] + dy[i] > side) dy[i] = -dy[i];
      x[i] += dx[i];
      y[i] += dy[i];
    }
  }

  #turn(i) {
    const angle = this.#random() * 2 * Math.PI;
    this.dx[i] = Math.cos(angle) * this.stride;
    this.dy[i] = Math.sin(angle) * this.stride;
  }
}
