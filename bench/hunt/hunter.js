import { createHash } from "node:crypto";
import { tickRate } from "../walk/plaza.js";
import { anywhere, strikesPerSecond } from "./rules.js";

const directions = Array.from({ length: 8 }, (_, index) => {
  const angle = (index * Math.PI) / 4;
  return { x: Math.cos(angle), y: Math.sin(angle) };
});
const ticksPerStrike = tickRate / strikesPerSecond;

/** What one player does, fixed by their name, so that every contender gets the very same inputs. */
export class Hunter {
  #seed;
  #ticks;

  constructor(name) {
    this.#seed = createHash("sha256").update(name).digest().readUInt32LE();
    this.start = anywhere(() => this.#random());
    this.#ticks = Math.floor(this.#random() * ticksPerStrike);
    this.#turn();
  }

  /** Moves on by one tick, and says whether the player strikes in it. */
  step() {
    if (this.#random() < 1 / tickRate) this.#turn();
    return ++this.#ticks % ticksPerStrike === 0;
  }

  #turn() {
    this.direction = directions[Math.floor(this.#random() * directions.length)];
  }

  #random() {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }
}
