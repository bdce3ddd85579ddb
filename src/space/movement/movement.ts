import { InputError, quote } from "../../base/errors.ts";
import type { Attitude } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import type { PlainFields, Values } from "../../schema/field.ts";

/** Everything that a movement step may read and change. It is handed off with its entity at full precision. */
export interface Body extends Pose, Attitude {
  /** The velocity, in m/s. */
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
  /** Moves the body as a disc, sliding along walls and the space's edge. A fast body cannot tunnel through a wall. */
  slide(body: Body, dx: number, dy: number, radius: number): void;
}

export interface Movement<Input extends PlainFields = PlainFields> {
  /** The fields of the movement's input. Each has its initial value at rest, and while a player is disconnected. */
  readonly input: Input;
  /** The entity's radius in metres: the free ground that it needs on arrival, and what rays and projectiles hit. */
  readonly radius: number;
  step(body: Body, input: Readonly<Values<Input>>, context: StepContext): void;
  /** @internal */
  readonly recipe?: Recipe;
  /** @internal Only for `projectile`. */
  readonly shot?: { readonly speed: number; readonly range: number };
}

/** A built-in movement described as data, so that a client without the game's definition can predict it too. */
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

/** Defines a custom movement. `step` runs once per tick, and must depend only on its arguments. */
export function movement<Input extends PlainFields>(definition: {
  input: Input;
  radius?: number;
  step: (body: Body, input: Readonly<Values<Input>>, context: StepContext) => void;
}): Movement<Input> {
  const { input, radius = 0, step } = definition;
  if (typeof step !== "function") throw new InputError(`a movement's step must be a function, not ${quote(step)}`);
  return { input, radius: checkedMeasure(radius, "a movement's radius"), step };
}
