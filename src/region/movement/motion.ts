// Pushes, button presses and predicted fields, on the server.

import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, checkRange, choices } from "../../base/options.ts";
import { buttonsOf } from "../../game/catalog.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Plain } from "../../schema/field.ts";
import { afterStep, NO_MOTION, type Push } from "../../space/movement/motion.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

/** Throws if the push makes no sense, and otherwise gives the function that begins it. */
export function planPush(
  { context }: Region,
  entity: RegionEntity,
  by: Partial<Position>,
  seconds: number,
): () => void {
  const { name, movement } = entity.type;
  if (!movement || movement.shot) {
    throw new InputError(`${name} cannot be pushed: it ${movement ? "is a projectile" : "has no movement"}`);
  }
  checkKeys(by, ["x", "y", "z"], "a push");
  checkRange(seconds, 0, LIMITS.pushSeconds, "the seconds of a push");
  const ticks = Math.max(1, Math.round(seconds * context.rules.catalog.tickRate));
  const perTick = (axis: keyof Position): number =>
    checkRange(by[axis] === undefined ? 0 : by[axis], -LIMITS.pushMetres, LIMITS.pushMetres, `a push's ${axis}`) /
    ticks;
  const push = { x: perTick("x"), y: perTick("y"), z: perTick("z"), ticks };
  return () => {
    const { pushes, presses } = entity.motion ?? NO_MOTION;
    const isFull = pushes.length >= LIMITS.pushesPerEntity;
    entity.setMotion({ presses, pushes: isFull ? [...pushes.slice(1), merged(pushes[0]!, push)] : [...pushes, push] });
  };
}

/** One push that goes as far as both. */
function merged(a: Push, b: Push): Push {
  const ticks = Math.max(a.ticks, b.ticks);
  const perTick = (axis: keyof Position): number => (a[axis] * a.ticks + b[axis] * b.ticks) / ticks;
  return { x: perTick("x"), y: perTick("y"), z: perTick("z"), ticks };
}

export function planPress(entity: RegionEntity, button: string): () => void {
  const buttons = buttonsOf(entity.type);
  if (buttons.includes(button)) return () => entity.press(button);
  throw new InputError(`the input of ${entity.type.name} has no boolean ${quote(button)}; ${choices(buttons)}`);
}

export function endPushes(entity: RegionEntity): void {
  if (entity.motion) entity.setMotion({ ...entity.motion, pushes: [] });
}

/** A copy of the predicted fields, or null if the type has none. It is sealed, so a step that sets another field throws. */
export function predictedStateOf({ type, state }: RegionEntity): Plain | null {
  if (type.predicted.length === 0) return null;
  const copy: Plain = {};
  for (const { name } of type.predicted) copy[name] = state[name];
  return Object.seal(copy);
}

/** Uses up one step's pushes and presses, and keeps the checked values that the step has left in its predicted fields. */
export function finishMotion(entity: RegionEntity, state: Plain | null): void {
  if (entity.motion) entity.setMotion(afterStep(entity.motion));
  if (!state) return;
  const changed = entity.type.predicted.filter(({ name }) => state[name] !== entity.state[name]);
  if (changed.length > 0) entity.stepState(changed.map(({ name, index }) => ({ index, patch: { set: state[name] } })));
}

/** The driver's presses go to the vehicle. Nothing else moves a rider, so the other presses and pushes are dropped. */
export function takeRidersMotion(vehicle: RegionEntity, riders: readonly RegionEntity[], driver?: RegionEntity): void {
  for (const button of driver?.motion?.presses ?? []) if (vehicle.type.movement) vehicle.press(button);
  for (const rider of riders) if (rider.motion) rider.setMotion(NO_MOTION);
}
