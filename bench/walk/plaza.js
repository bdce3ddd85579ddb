// The work that every contender is given. Servers and the load generator all read it from here.

import { createHash } from "node:crypto";

export const tickRate = 20;
export const tickMs = 1000 / tickRate;
export const speed = 5;
export const viewRadius = 64;

/** What a scenario changes of the plaza. The runner passes it to the processes that it starts. */
const layout = JSON.parse(process.env.BENCH_LAYOUT ?? "{}");

/** Random waypoints crowd the middle, so 420 m is the side at which 500 walkers each see about 50 others. */
export const side = layout.side ?? 420;

/** Gentle hills: 6 m from trough to crest, and never steeper than 1 in 10. */
export const heightAt = (x, y) => 4 + 3 * Math.sin(x / 30) * Math.cos(y / 40);

/** Walkers steer blind, so their waypoints leave room to drift without meeting the edge. */
const edgeMargin = 5;

/** Routes begin part-way, where evenly scattered walkers have settled into the density that they keep. */
const settlingTicks = 120 * tickRate;

const stride = speed / tickRate;

export const nameOf = (index) => `w${index}`;

/** The square that a walker keeps to. Tiles are filled in an order that keeps the filled ground nearly square. */
function groundOf(index) {
  const { tile } = layout;
  if (!tile) return { x: 0, y: 0, side };
  const number = Math.floor(index / tile.walkers);
  const ring = Math.floor(Math.sqrt(number));
  const along = number - ring ** 2;
  const [column, row] = along < ring ? [ring, along] : [along - ring, ring];
  return { x: column * tile.side, y: row * tile.side, side: tile.side };
}

/**
 * One player's route, fixed by their name. It is steered by dead reckoning and never by what a server says,
 * so that every contender gets the very same inputs.
 */
export class Walker {
  #seed;
  #ground;
  #goal;
  #course;
  #ticks;

  constructor(name) {
    this.name = name;
    this.#ticks = Number(name.slice(1));
    this.#ground = groundOf(Number(name.slice(1)));
    this.#seed = createHash("sha256").update(name).digest().readUInt32LE();
    Object.assign(this, this.#waypoint());
    this.#turn();
    for (let tick = 0; tick < settlingTicks; tick++) this.step(false);
  }

  /** Takes one tick's step and returns its direction: the same object for as long as the input is unchanged. */
  step(analog) {
    if (Math.hypot(this.#goal.x - this.x, this.#goal.y - this.y) <= stride) this.#turn();
    const direction = analog ? this.#sway() : this.#course;
    this.x += direction.x * stride;
    this.y += direction.y * stride;
    return direction;
  }

  #turn() {
    this.#goal = this.#waypoint();
    this.#course = toward(this.#bearing());
  }

  /** A thumb on a stick. Each tick's change is large enough to survive any contender's rounding of inputs. */
  #sway() {
    const triangle = Math.abs((this.#ticks++ % 12) - 6) - 3;
    return toward(this.#bearing() + triangle * 0.08);
  }

  #bearing() {
    return Math.atan2(this.#goal.y - this.y, this.#goal.x - this.x);
  }

  #waypoint() {
    const { x, y, side } = this.#ground;
    const span = side - 2 * edgeMargin;
    return { x: x + edgeMargin + this.#random() * span, y: y + edgeMargin + this.#random() * span };
  }

  #random() {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }
}

function toward(angle) {
  return { x: Math.cos(angle), y: Math.sin(angle) };
}

/** Decoding every view would load the clients' core, and through the cache the server's, more for one contender than another. */
export const decodeOneIn = layout.decodeOneIn ?? 10;

/** So many of Marchland's clients do not extrapolate. They count and time the ticks, and know where their players are in each. */
export const everyTickOneIn = 10;
