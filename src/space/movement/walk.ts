import { checkRange } from "../../base/options.ts";
import type { Field } from "../../schema/field.ts";
import { t } from "../../schema/t.ts";
import type { Blockable } from "../solids/solid.ts";
import { fall, type GroundOptions, limitClimb } from "./ground.ts";
import { scaleOf } from "./motion.ts";
import { checkedMeasure, type Movement, movement } from "./movement.ts";

type Direction = { x: Field<number, "public">; y: Field<number, "public"> };
type Jumping = Direction & { jump: Field<boolean, "public"> };

interface WalkOptions extends GroundOptions {
  readonly speed: number;
  readonly radius?: number;
  /** The name of a predicted field that multiplies the speed. */
  readonly speedScale?: string;
}

/** Walking on the ground, at `speed` m/s. The input is a direction vector: a length of 1 or more is full speed. */
export function walk<const Blocker extends string = never>(
  options: WalkOptions & Blockable<Blocker> & { readonly jumpHeight: number },
): Movement<Jumping> & Blockable<NoInfer<Blocker>>;
export function walk<const Blocker extends string = never>(
  options: WalkOptions & Blockable<Blocker>,
): Movement<Direction> & Blockable<NoInfer<Blocker>>;
export function walk(options: WalkOptions & Blockable<string>): Movement {
  const { speed, radius = 0.4, speedScale, jumpHeight, maxSlope, blockedBy } = options;
  const { gravity = jumpHeight === undefined ? undefined : 9.81 } = options;
  const ground = { gravity, jumpHeight, maxSlope };
  checkedMeasure(speed, "the speed of a walk");
  for (const [name, value] of Object.entries(ground)) {
    if (value !== undefined) checkRange(value, 0.01, name === "maxSlope" ? Math.PI / 2 : 1000, `a walk's ${name}`);
  }
  const walking = movement({
    input: { x: t.f32(), y: t.f32(), ...(jumpHeight && { jump: t.bool() }) } as Jumping,
    radius,
    blockedBy,
    step(body, { x, y, jump }, context) {
      const length = Math.sqrt(x * x + y * y);
      const { x: fromX, y: fromY, z: fromZ } = body;
      if (length > 0) {
        const stride = (speed * scaleOf(context, speedScale) * context.dt) / Math.max(1, length);
        body.heading = Math.atan2(y, x);
        context.slide(body, x * stride, y * stride, radius);
        if (maxSlope) limitClimb(body, { x: fromX, y: fromY }, context, radius, maxSlope);
      }
      if (gravity) fall(body, { x: fromX, y: fromY }, jump, context, ground);
      else if (context.terrain) body.z = context.terrain.heightAt(body.x, body.y);
      body.vx = (body.x - fromX) / context.dt;
      body.vy = (body.y - fromY) / context.dt;
      if (!gravity) body.vz = (body.z - fromZ) / context.dt;
    },
  });
  return { ...walking, recipe: { kind: "walk", speed, radius, speedScale, ...ground } };
}
