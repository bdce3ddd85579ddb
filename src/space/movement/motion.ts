// What a movement step needs besides a body and a held input. The server and a predicting client run the same code.

import { checkWithin } from "../../schema/containers.ts";
import type { Plain, RecordMember } from "../../schema/field.ts";
import type { Body, StepContext } from "./movement.ts";

/** A displacement in metres for each of the next `ticks` steps. */
export type Push = Readonly<Record<"x" | "y" | "z" | "ticks", number>>;

/** The pushes and button presses that an entity's next steps will take. It is replaced and never changed. */
export interface Motion {
  /** A push that has just ended stays for one more step, so that a client hears of even the shortest. */
  readonly pushes: readonly Push[];
  /** The names of input fields, oldest first. */
  readonly presses: readonly string[];
}

export const NO_MOTION: Motion = { pushes: [], presses: [] };

export function isIdle({ pushes, presses }: Motion): boolean {
  return pushes.length + presses.length === 0;
}

export function applyPushes(body: Body, pushes: readonly Push[], context: StepContext, radius: number): void {
  for (const { x, y, z, ticks } of pushes) {
    if (ticks === 0) continue;
    context.slide(body, x, y, radius);
    body.z += z;
  }
}

/** The held input, with each pressed button down. */
export function withPresses(held: Readonly<Plain>, { presses }: Motion): Plain {
  const input = { ...held };
  for (const name of presses) if (input[name] === false) input[name] = true;
  return input;
}

/** What is left after one step. A step takes one press of each button, so two quick presses count as two. */
export function afterStep({ pushes, presses }: Motion): Motion {
  return {
    pushes: pushes.flatMap((push) => (push.ticks > 0 ? { ...push, ticks: push.ticks - 1 } : [])),
    presses: presses.filter((name, index) => presses.indexOf(name) < index),
  };
}

/** Rounds what a step has written as storing it would, and throws if a value does not fit its type. */
export function checkPredicted(fields: readonly RecordMember[], state: Plain): void {
  for (const { name, codec } of fields) state[name] = checkWithin(codec, state[name], `state.${name}`);
}

/** The value of a built-in movement's `speedScale` field. */
export function scaleOf({ state }: Pick<StepContext, "state">, field: string | undefined): number {
  return field === undefined ? 1 : Math.max(0, state[field] as number);
}
