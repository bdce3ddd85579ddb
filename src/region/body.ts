import type { Body } from "../space/movement/movement.ts";

/**
 * A body that changes on every tick. A class has a shape of its own, whose fields only ever hold numbers, so V8 overwrites
 * them in place. An object literal shares its shape with others, and each write may allocate.
 */
export class MutableBody implements Body {
  x = 0;
  y = 0;
  z = 0;
  heading = 0;
  pitch = 0;
  roll = 0;
  vx = 0;
  vy = 0;
  vz = 0;
}
