import type { EntityType } from "../game/catalog.ts";
import { wrap } from "../geometry/rotation.ts";
import { clamp, type Pose } from "../geometry/shapes.ts";
import type { PoseHistory } from "../protocol/cluster/feed.ts";
import type { History, HistoryFrame } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { COAST_TICKS } from "./ops.ts";
import { POSE_SIZE, type Table } from "./table.ts";

/** A sample is a tick, and the pose at the end of that tick. */
const SAMPLE_SIZE = 1 + POSE_SIZE;
/** An entity that has gone more than this many of its last steps between two samples has not stood still in between. */
const ONE_STEP = 1.5;
/** Another worker's history is kept for this many times the length of the own history, which has replaced it by then. */
const RECEIVED_SPANS = 3;

/** The samples of one mirror, the latest first. Only the first part is in use. */
const samples: number[] = [];

/**
 * Lag compensation: works out where clients drew a mirror at a past tick. It goes by the ticks of the workers that
 * published the poses, as clients do, so the delay of the bus does not matter.
 */
export class Rewind {
  readonly #history: History;
  readonly #table: Table;
  /** What the last holders of this worker's regions knew, by id. */
  readonly #received = new Map<string, PoseHistory>();
  #receivedTicksLeft = 0;
  /** By type, the longest step into each frame. It is worked out only when a query needs it. */
  readonly #longestSteps = new WeakMap<HistoryFrame, number[]>();

  constructor(history: History, table: Table) {
    this.#history = history;
    this.#table = table;
  }

  /** Sets `out` to the mirror's pose at a tick, which need not be whole. Returns false if it has teleported since. */
  read(mirror: Mirror, tick: number, out: Pose): boolean {
    // The second test keeps a worker whose clock is far ahead from making its entities untouchable.
    if (this.#jumpTickOf(mirror) > tick && this.#history.since[mirror.row]! > tick) return false;
    const end = this.#gather(mirror, tick);
    let at = 0;
    while (at + SAMPLE_SIZE < end && samples[at]! > tick) at += SAMPLE_SIZE;
    const [older, newer] = [at + SAMPLE_SIZE < end ? at + SAMPLE_SIZE : at, Math.max(0, at - SAMPLE_SIZE)];
    const stepTicks = samples[at]! - samples[older]! || 1;
    // No pose is published for an entity that stands still, or that is between owners. Gateways extrapolate the latter.
    const coasts =
      newer === at
        ? mirror.feed === null
        : metresBetween(at, newer) > (ONE_STEP * metresBetween(older, at)) / stepTicks;
    const lastStepTick = newer === at ? Infinity : samples[newer]! - 1;
    const coasted = coasts ? clamp(Math.min(tick, lastStepTick) - samples[at]!, 0, COAST_TICKS) / stepTicks : 0;
    const share = Math.max(0, tick - lastStepTick);
    out.x = blend(older + 1, at + 1, newer + 1, coasted, share);
    out.y = blend(older + 2, at + 2, newer + 2, coasted, share);
    out.z = blend(older + 3, at + 3, newer + 3, coasted, share);
    out.heading = wrap(samples[at + 4]! + wrap(samples[newer + 4]! - samples[at + 4]!) * share);
    return true;
  }

  /** How far from its present position `read` may put a mirror of this type, in a space whose cells have this side. */
  driftMetres({ index }: EntityType, cellMetres: number): number {
    const { frames } = this.#history;
    let [sum, longest] = [0, 0];
    for (let at = 0; at + 1 < frames.length; at++) {
      const step = this.#longestStepsInto(frames[at]!, frames[at + 1]!)[index] ?? 0;
      sum += step;
      longest = Math.max(longest, step);
    }
    const unmeasured = this.#received.size > 0 ? cellMetres / 2 : 0;
    return Math.min(sum + COAST_TICKS * longest + unmeasured, 2 * cellMetres);
  }

  /** All that is known of a mirror's past, for the worker that takes over a region. */
  historyOf(mirror: Mirror): PoseHistory {
    const end = this.#gather(mirror, -Infinity);
    return { id: mirror.id, jumpTick: this.#jumpTickOf(mirror), samples: samples.slice(0, end) };
  }

  receive(histories: readonly PoseHistory[]): void {
    for (const history of histories) this.#received.set(history.id, history);
    this.#receivedTicksLeft = RECEIVED_SPANS * this.#history.capacity;
  }

  /** Call it once a tick. */
  expire(): void {
    if (this.#received.size > 0 && --this.#receivedTicksLeft <= 0) this.#received.clear();
  }

  #jumpTickOf({ id, row }: Mirror): number {
    return Math.max(this.#table.jumpTicks[row]!, this.#received.get(id)?.jumpTick ?? 0);
  }

  /** Fills `samples` back to the second that is no later than `tick`, and returns where they end. */
  #gather(mirror: Mirror, tick: number): number {
    const { frames, since } = this.#history;
    const { row } = mirror;
    let end = 0;
    for (const { tick: frameTick, poses, poseTicks } of frames) {
      const poseTick = poseTicks[row]!;
      if (frameTick < since[row]! || isEnough(end, tick)) break;
      // Only a clock that is ahead gives such a pose, and that must not carry a query beyond the limit of the rewind.
      if (end > 0 && frameTick < Math.floor(tick) && poseTick > tick) return end;
      end = append(end, poseTick, poses, row * POSE_SIZE);
    }
    const received = this.#received.get(mirror.id)?.samples;
    for (let at = 0; received && at < received.length && !isEnough(end, tick); at += SAMPLE_SIZE) {
      if (received[at]! >= this.#table.jumpTicks[row]!) end = append(end, received[at]!, received, at + 1);
    }
    return end;
  }

  #longestStepsInto(frame: HistoryFrame, before: HistoryFrame): number[] {
    let steps = this.#longestSteps.get(frame);
    if (steps) return steps;
    const { mirrors } = this.#table;
    const [a, b, { since }] = [before.poses, frame.poses, this.#history];
    steps = [];
    for (let row = 0; row < mirrors.length; row++) {
      if (since[row]! > before.tick || frame.poseTicks[row] === before.poseTicks[row] || !mirrors[row]) continue;
      const at = row * POSE_SIZE;
      const { index } = mirrors[row]!.type;
      const step = Math.sqrt((b[at]! - a[at]!) ** 2 + (b[at + 1]! - a[at + 1]!) ** 2 + (b[at + 2]! - a[at + 2]!) ** 2);
      if (step > (steps[index] ?? 0)) steps[index] = step;
    }
    this.#longestSteps.set(frame, steps);
    return steps;
  }
}

function isEnough(end: number, tick: number): boolean {
  return end >= 2 * SAMPLE_SIZE && samples[end - 2 * SAMPLE_SIZE]! <= tick;
}

/** Adds a sample if it is older than the last, and returns the new end. */
function append(end: number, tick: number, poses: ArrayLike<number>, at: number): number {
  if (end > 0 && tick >= samples[end - SAMPLE_SIZE]!) return end;
  samples[end] = tick;
  for (let part = 0; part < POSE_SIZE; part++) samples[end + 1 + part] = poses[at + part]!;
  return end + SAMPLE_SIZE;
}

function metresBetween(a: number, b: number): number {
  let sum = 0;
  for (let axis = 1; axis <= 3; axis++) sum += (samples[a + axis]! - samples[b + axis]!) ** 2;
  return Math.sqrt(sum);
}

/** One coordinate: carried on from `at` by `coasted` times the way from `older`, and then a `share` of the way to `newer`. */
function blend(older: number, at: number, newer: number, coasted: number, share: number): number {
  const from = samples[at]! + (samples[at]! - samples[older]!) * coasted;
  return from + (samples[newer]! - from) * share;
}
