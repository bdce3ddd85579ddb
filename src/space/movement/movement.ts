import { InputError, quote } from "../../base/errors.ts";
import type { Attitude } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import type { Fields, Plain, PlainFields, Values } from "../../schema/field.ts";
import type { Collider } from "../solids/collider.ts";
import type { Blockable } from "../solids/solid.ts";
import type { GroundOptions } from "./ground.ts";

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

export interface StepContext<State = Plain> {
  /** The entity's predicted fields, which the step may change. */
  readonly state: State;
  /** @internal The height of a level, in a space of rooms that can have levels. */
  readonly roomSize?: number;
  /** The length of a tick, in seconds. */
  readonly dt: number;
  /** Null in a space without terrain. */
  readonly terrain: { heightAt(x: number, y: number): number } | null;
  /** Moves the body as a disc, sliding along walls, the space's edge and what is in `blockedBy`. A fast body cannot tunnel through a wall. */
  slide(body: Body, dx: number, dy: number, radius: number): void;
  /** @internal For an entity that others block. `slide` then goes through it. */
  readonly collider?: Collider;
}

export interface Movement<Input extends PlainFields = PlainFields> {
  /** The fields of the movement's input. Each has its initial value at rest, and while a player is disconnected. */
  readonly input: Input;
  /** The entity's radius in metres: the free ground that it needs on arrival, and what rays and projectiles hit. */
  readonly radius: number;
  step(body: Body, input: Readonly<Values<Input>>, context: StepContext): void;
  /** @internal The predicted fields that the step needs. */
  readonly state?: Fields;
  /** @internal */
  readonly recipe?: Recipe;
  /** @internal Only for `projectile`. */
  readonly shot?: { readonly speed: number; readonly range: number };
}

/** A built-in movement described as data, so that a client without the game's definition can predict it too. */
export type Recipe =
  | ({
      readonly kind: "walk";
      readonly speed: number;
      readonly radius: number;
      readonly speedScale?: string;
    } & GroundOptions)
  | {
      readonly kind: "fly";
      readonly thrust: number;
      readonly drag: number;
      readonly turnRate: number;
      readonly speedScale?: string;
      readonly radius: number;
    };

export function checkedMeasure(value: number, what: string): number {
  if (typeof value === "number" && value >= 0 && value < Infinity) return value;
  throw new InputError(`${what} must be a number of 0 or more, not ${quote(value)}`);
}

/** Defines a custom movement. `step` runs once per tick, and must depend only on its arguments. */
export function movement<
  Input extends PlainFields,
  State extends Fields = Fields,
  const Blocker extends string = never,
>(definition: {
  input: Input;
  /** The predicted fields that the step uses. This gives `context.state` its type, and the entity's state must have them. */
  state?: State;
  radius?: number;
  blockedBy?: readonly Blocker[];
  step: (body: Body, input: Readonly<Values<Input>>, context: StepContext<Values<State>>) => void;
}): Movement<Input> & Blockable<NoInfer<Blocker>> {
  const { input, state, radius = 0, blockedBy, step } = definition;
  if (typeof step !== "function") throw new InputError(`a movement's step must be a function, not ${quote(step)}`);
  return {
    input,
    radius: checkedMeasure(radius, "a movement's radius"),
    state,
    blockedBy,
    step: step as Movement<Input>["step"],
  };
}
