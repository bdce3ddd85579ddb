import type { Field } from "../../schema/field.ts";
import { t } from "../../schema/t.ts";
import { checkedMeasure, type Movement, movement } from "./movement.ts";

type Direction = { x: Field<number, "public">; y: Field<number, "public"> };

/** Walking on the ground, at `speed` m/s. The input is a direction vector: a length of 1 or more is full speed. */
export function walk({ speed, radius = 0.4 }: { speed: number; radius?: number }): Movement<Direction> {
  checkedMeasure(speed, "the speed of a walk");
  const walking = movement({
    input: { x: t.f32(), y: t.f32() },
    radius,
    step(body, { x, y }, context) {
      const length = Math.sqrt(x * x + y * y);
      const { x: fromX, y: fromY, z: fromZ } = body;
      if (length > 0) {
        const stride = (speed * context.dt) / Math.max(1, length);
        body.heading = Math.atan2(y, x);
        context.slide(body, x * stride, y * stride, radius);
      }
      if (context.terrain) body.z = context.terrain.heightAt(body.x, body.y);
      body.vx = (body.x - fromX) / context.dt;
      body.vy = (body.y - fromY) / context.dt;
      body.vz = (body.z - fromZ) / context.dt;
    },
  });
  return { ...walking, recipe: { kind: "walk", speed, radius } };
}
