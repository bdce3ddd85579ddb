import { percentile } from "../harness/statistics.js";
import { tickMs } from "./plaza.js";
import { headingTolerance, positionTolerance, turn } from "./views.js";

/** A frame that the machine holds up is drawn late, whatever it holds. One turn is many of the poses that follow turns. */
const leastShareRight = 0.99;
const leastShareRightAtTurns = 0.9;
/** Turns are rare, and a server that was slow to tell of them would be wrong only for this long after each. */
const turnTicks = 4;

/** Null if there are none. */
function shareRight(poses, least, what) {
  const right = poses.filter((pose) => pose.right).length;
  if (right < least * poses.length) throw new Error(`only ${right} of ${poses.length} ${what} were drawn in place`);
  return poses.length > 0 ? right / poses.length : null;
}

/**
 * Checks what clients draw while everybody walks. The truth is the exact pose that a client who gets every tick has of
 * its own player.
 */
export class DrawingWatch {
  /** Poses by tick, by name. */
  #paths = new Map();
  /** Null outside the window. */
  #drawn = null;

  /** Returns a function to call after each of the client's frames. */
  follow(name, client) {
    const path = new Map();
    this.#paths.set(name, path);
    return (tick) => this.#drawn && path.set(tick, { ...client.position() });
  }

  /** Others are drawn in the past, so a newcomer stands at its first pose until the tick `since` which it is known. */
  take({ tick, others }) {
    if (!this.#drawn) return;
    const ticksAgo = Date.now() / tickMs - tick;
    for (const { name, since, pose } of others) {
      if (this.#paths.has(name) && tick >= since) this.#drawn.push({ name, tick, ticksAgo, ...pose() });
    }
  }

  start() {
    this.#drawn = [];
  }

  /** Ends the window, and throws if too much was drawn in the wrong place. */
  summary() {
    const poses = this.#drawn.flatMap((drawn) => this.#judge(drawn) ?? []);
    const atTurns = poses.filter((pose) => pose.turned);
    const all = (figure) => poses.map((pose) => pose[figure]);
    this.#drawn = null;
    return {
      drawnPosesChecked: poses.length,
      drawnShareRight: shareRight(poses, leastShareRight, "poses"),
      drawnTurnsChecked: atTurns.length,
      drawnShareRightAtTurns: shareRight(atTurns, leastShareRightAtTurns, "poses after a turn"),
      drawnErrorMetresP99: percentile(all("error"), 99),
      drawnTicksAgo: percentile(all("ticksAgo"), 50),
    };
  }

  #judge({ name, tick, ticksAgo, x, y, z, heading }) {
    const [before, from, to] = [1 - turnTicks, 0, 1].map((ticks) =>
      this.#paths.get(name).get(Math.floor(tick) + ticks),
    );
    if (!before || !from || !to) return null;
    const at = (axis) => from[axis] + (to[axis] - from[axis]) * (tick % 1);
    const error = Math.hypot(x - at("x"), y - at("y"), z - at("z"));
    const outsideArc = (turn(heading, from.heading) + turn(heading, to.heading) - turn(from.heading, to.heading)) / 2;
    const right = error <= positionTolerance && outsideArc <= headingTolerance;
    return { error, right, ticksAgo, turned: turn(before.heading, to.heading) > headingTolerance };
  }
}
