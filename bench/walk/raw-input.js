// Inputs for the contenders that have no input format of their own, at the rate that Marchland's client keeps.

import { tickRate } from "./plaza.js";

const scale = 32767;

/**
 * Returns a function to call with each tick's direction. It sends when that changes, else once a second.
 * `index` spreads the repeats of different clients over the second.
 */
export function inputSender(index, send) {
  let last;
  let ticks = index;
  return (direction) => {
    if (++ticks % tickRate !== 0 && direction === last) return;
    if (last) ticks = 0;
    last = direction;
    const bytes = Buffer.allocUnsafe(4);
    bytes.writeInt16LE(Math.round(direction.x * scale), 0);
    bytes.writeInt16LE(Math.round(direction.y * scale), 2);
    send(bytes);
  };
}

export function readInput(bytes, into) {
  into.inputX = bytes.readInt16LE(0) / scale;
  into.inputY = bytes.readInt16LE(2) / scale;
}
