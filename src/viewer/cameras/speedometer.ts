import { Vector3 } from "three";
import type { Pose } from "../../geometry/shapes.ts";

const SMOOTH_PER_SECOND = 8;
/** A move counts as a teleport if it is this much longer than twice the current speed would explain. */
const SLACK = { metres: 15, metresPerSecond: 200 } as const;

/** Estimates velocity and detects teleports from successive drawn positions, since clients are not sent velocities. */
export class Speedometer {
  /** In the world's axes. */
  readonly velocity = new Vector3();
  speed = 0;
  /** True if the last move was a teleport, or the first sample. */
  jumped = true;
  readonly #at = new Vector3(Infinity, 0, 0);
  #atMs = 0;

  advance({ x, y, z }: Readonly<Pick<Pose, "x" | "y" | "z">>, nowMs: number): void {
    const seconds = (nowMs - this.#atMs) / 1000;
    if (seconds <= 0) return;
    const step = new Vector3(x, y, z).sub(this.#at);
    const metres = step.length();
    this.#at.set(x, y, z);
    this.#atMs = nowMs;
    const long = metres > SLACK.metres + (2 * this.speed + SLACK.metresPerSecond) * seconds;
    // Two teleports in a row mean that the ship is faster than estimated.
    const flown = !long || (this.jumped && Number.isFinite(metres));
    this.jumped = !flown;
    if (!flown) return;
    const ease = 1 - Math.exp(-SMOOTH_PER_SECOND * seconds);
    this.speed += (metres / seconds - this.speed) * ease;
    this.velocity.lerp(step.divideScalar(seconds), ease);
  }
}
