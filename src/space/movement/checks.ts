import { InputError, quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import type { EntityType } from "../../game/catalog.ts";
import { isContainer, sameValue } from "../../schema/field.ts";

/** Throws unless the type's predicted fields are valid, and include those that its movement needs. */
export function checkPredictedFields({ name, predicted, movement }: EntityType): void {
  for (const { path, visibility, codec } of predicted) {
    if (visibility === "server") throw new InputError(`${name}.${path} cannot be both predicted and a server field`);
    if (isContainer(codec)) throw new InputError(`${name}.${path} cannot be predicted: it must hold a single value`);
    if (movement?.shot) throw new InputError(`${name}.${path} cannot be predicted: ${name} is a projectile`);
  }
  const scale = movement?.recipe?.speedScale;
  const numbers = predicted.flatMap((field) => (typeof field.codec.initial() === "number" ? field.name : []));
  if (scale !== undefined && !numbers.includes(scale)) {
    throw new InputError(
      `the speedScale of ${name} is ${quote(scale)}, but ${name} has no such number with .predicted(); ${choices(numbers)}`,
    );
  }
  for (const [needed, { codec }] of Object.entries(movement?.state ?? {})) {
    if (sameValue(codec.descriptor, predicted.find((field) => field.name === needed)?.codec.descriptor)) continue;
    throw new InputError(`the movement of ${name} needs state.${needed} to be a predicted ${codec.descriptor.kind}`);
  }
}
