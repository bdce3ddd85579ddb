import { checkKeys } from "../../base/options.ts";
import { about, attitudeOf, compose, quaternionOf, rotate } from "../../geometry/rotation.ts";
import { clamp } from "../../geometry/shapes.ts";
import type { Field } from "../../schema/field.ts";
import { t } from "../../schema/t.ts";
import type { Blockable } from "../solids/solid.ts";
import { scaleOf } from "./motion.ts";
import { checkedMeasure, type Movement, movement } from "./movement.ts";

type Controls = Record<"forward" | "left" | "up" | "yaw" | "pitch" | "roll", Field<number, "public">>;

interface FlightOptions {
  /** In m/s², at full throttle. */
  readonly thrust: number;
  /** The rate per second at which speed decays, so the top speed is `thrust / drag`. Default: 0.5. */
  readonly drag?: number;
  /** In radians per second, about each axis. Default: 1.5. */
  readonly turnRate?: number;
  readonly radius?: number;
  /** The name of a predicted field that multiplies the thrust, and so the top speed. */
  readonly speedScale?: string;
}

/**
 * Flight in three dimensions. Each input is from -1 to 1, in the ship's own axes: `forward`, `left` and `up` push it,
 * `yaw` turns its nose left, `pitch` lifts its nose, and `roll` lifts its left side.
 */
export function fly<const Blocker extends string = never>(
  options: FlightOptions & Blockable<Blocker>,
): Movement<Controls> & Blockable<NoInfer<Blocker>> {
  checkKeys(options, ["thrust", "drag", "turnRate", "radius", "speedScale", "blockedBy"], "the options of a flight");
  const { thrust, drag = 0.5, turnRate = 1.5, radius = 1, speedScale } = options;
  for (const [name, value] of Object.entries({ thrust, drag, turnRate })) checkedMeasure(value, `a flight's ${name}`);
  const flying = movement({
    input: { forward: t.f32(), left: t.f32(), up: t.f32(), yaw: t.f32(), pitch: t.f32(), roll: t.f32() },
    radius,
    blockedBy: options.blockedBy,
    step(body, input, context) {
      const { dt, terrain } = context;
      const [roll, pitch, yaw] = [clamp(input.roll, -1, 1), clamp(input.pitch, -1, 1), clamp(input.yaw, -1, 1)];
      const spin = Math.hypot(roll, pitch, yaw);
      let midway = quaternionOf(body);
      if (spin > 0) {
        const halfTurn = about([roll / spin, -pitch / spin, yaw / spin], (spin * turnRate * dt) / 2);
        midway = compose(midway, halfTurn);
        Object.assign(body, attitudeOf(compose(midway, halfTurn)));
      }
      const scale =
        (thrust * scaleOf(context, speedScale)) / Math.max(1, Math.hypot(input.forward, input.left, input.up));
      const [ax, ay, az] = rotate(midway, [input.forward * scale, input.left * scale, input.up * scale]);

      // The exact solution for constant thrust against drag, so that the path is the same at every tick rate.
      const coast = drag > 1e-6 ? -Math.expm1(-drag * dt) / drag : dt;
      const push = drag > 1e-6 ? (dt - coast) / drag : (dt * dt) / 2;
      const kept = 1 - drag * coast;
      const [x, y] = [body.x, body.y];
      const [dx, dy] = [body.vx * coast + ax * push, body.vy * coast + ay * push];
      context.slide(body, dx, dy, radius);
      body.z += body.vz * coast + az * push;
      const blocked = Math.hypot(x + dx - body.x, y + dy - body.y) > 1e-6;
      body.vx = blocked ? (body.x - x) / dt : body.vx * kept + ax * coast;
      body.vy = blocked ? (body.y - y) / dt : body.vy * kept + ay * coast;
      body.vz = body.vz * kept + az * coast;
      const floor = terrain?.heightAt(body.x, body.y) ?? -Infinity;
      if (body.z < floor) [body.z, body.vz] = [floor, Math.max(0, body.vz)];
      // Stop completely, or a parked ship would drift forever and keep being sent to clients.
      const idle = ax === 0 && ay === 0 && az === 0 && drag > 0;
      if (idle && Math.hypot(body.vx, body.vy, body.vz) < 0.01) body.vx = body.vy = body.vz = 0;
    },
  });
  return { ...flying, recipe: { kind: "fly", thrust, drag, turnRate, radius, speedScale } };
}
