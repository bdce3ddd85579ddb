import { InputError, quote } from "../../base/errors.ts";
import type { Attitude } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import type { PlainFields, Values } from "../../schema/field.ts";

/** All that a step may read and change. It travels with its entity at full precision. */
export interface Body extends Pose, Attitude {
  /** In m/s. */
  vx: number;
  vy: number;
  vz: number;
}

export function copyBody(to: Body, from: Readonly<Body>): void {
  to.x = from.x;
  to.y = from.y;
  to.z = from.z;
  to.heading = from.heading;
  to.pitch = from.pitch;
  to.roll = from.roll;
  to.vx = from.vx;
  to.vy = from.vy;
  to.vz = from.vz;
}

export interface StepContext {
  /** The length of a tick, in seconds. */
  readonly dt: number;
  /** Null in a space without terrain. */
  readonly terrain: { heightAt(x: number, y: number): number } | null;
  /** Moves the body as a disc, sliding along walls and the space's edge. No speed passes through one. */
  slide(body: Body, dx: number, dy: number, radius: number): void;
}

export interface Movement<Input extends PlainFields = PlainFields> {
  /** The fields of an intent. At rest, and while a player is away, each has its initial value. */
  readonly input: Input;
  /** How much room the entity needs where it arrives, and its size to rays and projectiles. */
  readonly radius: number;
  step(body: Body, input: Readonly<Values<Input>>, context: StepContext): void;
  /** @internal */
  readonly recipe?: Recipe;
  /** @internal Only for `projectile`. */
  readonly shot?: { readonly speed: number; readonly range: number };
}

/** A built-in movement as data, so that a client which was given no game can make it too. */
export type Recipe =
  | { readonly kind: "walk"; readonly speed: number; readonly radius: number }
  | {
      readonly kind: "fly";
      readonly thrust: number;
      readonly drag: number;
      readonly turnRate: number;
      readonly radius: number;
    };

export function checkedMeasure(value: number, what: string): number {
  if (typeof value === "number" && value >= 0 && value < Infinity) return value;
  throw new InputError(`${what} must be a number of 0 or more, not ${quote(value)}`);
}

/** A game's own way to move. `step` runs once a tick, and must depend on its arguments alone. */
export function movement<Input extends PlainFields>(definition: {
  input: Input;
  radius?: number;
  step: (body: Body, input: Readonly<Values<Input>>, context: StepContext) => void;
}): Movement<Input> {
  const { input, radius = 0, step } = definition;
  if (typeof step !== "function") throw new InputError(`a movement's step must be a function, not ${quote(step)}`);
  return { input, radius: checkedMeasure(radius, "a movement's radius"), step };
}
