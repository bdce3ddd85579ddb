import { percentile } from "../harness/statistics.js";
import { headingTolerance, positionTolerance, turn } from "./views.js";

/** A frame that the machine holds up is drawn late, whatever it holds. */
const leastShareRight = 0.99;

/**
 * Checks what clients draw while everybody walks. The truth is the exact pose that a client who gets every tick has of
 * its own player.
 */
export class DrawingWatch {
  /** Poses by tick, by name. */
  #paths = new Map();
  #drawn = [];

  /** Returns a function to call after each of the client's frames. */
  follow(name, client) {
    const path = new Map();
    this.#paths.set(name, path);
    return (tick) => path.set(tick, { ...client.position() });
  }

  /** Others are drawn in the past, so a newcomer stands at its first pose until the tick `since` which it is known. */
  take({ tick, others }) {
    for (const { name, since, pose } of others) {
      if (this.#paths.has(name) && tick >= since) this.#drawn.push({ name, tick, ...pose() });
    }
  }

  /** Forgets the warm-up. */
  start() {
    this.#drawn = [];
  }

  /** Throws if too much was drawn in the wrong place. */
  summary() {
    const errors = [];
    let right = 0;
    for (const { name, tick, x, y, z, heading } of this.#drawn) {
      const [from, to] = [0, 1].map((later) => this.#paths.get(name).get(Math.floor(tick) + later));
      if (!from || !to) continue;
      const at = (axis) => from[axis] + (to[axis] - from[axis]) * (tick % 1);
      errors.push(Math.hypot(x - at("x"), y - at("y"), z - at("z")));
      const facing = turn(heading, from.heading) + turn(heading, to.heading) - turn(from.heading, to.heading);
      if (errors.at(-1) <= positionTolerance && facing / 2 <= headingTolerance) right++;
    }
    const share = right / errors.length;
    if (share < leastShareRight) throw new Error(`only ${right} of ${errors.length} poses were drawn in place`);
    return { drawnPosesChecked: errors.length, drawnShareRight: share, drawnErrorMetresP99: percentile(errors, 99) };
  }
}
