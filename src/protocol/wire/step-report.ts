// One real step of a custom movement, with all that went into it. A client runs its own code on the same values, so
// the results differ only if the code does, whatever the lag and whatever stood in the way.

import type { Body, Movement, StepContext } from "../../space/movement/movement.ts";

/** The parts of a step's context that are plain data. */
type ContextData = Omit<StepContext, "slide" | "terrain">;

export interface StepStart {
  readonly body: Body;
  readonly input: Parameters<Movement["step"]>[1];
  readonly data: ContextData;
}

export interface StepResult {
  readonly body: Body;
  readonly data: ContextData;
  /** Each call of `slide`: the body's x and y with the other arguments, and where the body got to. */
  readonly slides: [call: number[], x: number, y: number][];
  /** Each call of `heightAt`, or null without terrain. */
  readonly heights: [call: number[], height: number][] | null;
}

export interface StepReport {
  /** The index of the type whose movement it is. */
  readonly type: number;
  /** A `StepStart` and a `StepResult`, as `toExactJson` gives them. */
  readonly start: string;
  readonly result: string;
}

/** Plain JSON has no maps, and loses the sign of a zero, which turns `atan2` around. */
export function toExactJson(value: unknown): string {
  return JSON.stringify(value, (_, part) => {
    if (part instanceof Map) return { $: [...part] };
    if (Object.is(part, -0)) return { $: "-0" };
    return typeof part === "number" && !Number.isFinite(part) ? { $: String(part) } : part;
  });
}

export function fromExactJson<T>(json: string): T {
  return JSON.parse(json, (_, part) => (part?.$ ? (Array.isArray(part.$) ? new Map(part.$) : Number(part.$)) : part));
}
