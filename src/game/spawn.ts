import { InputError, quote } from "../base/errors.ts";
import { checkKeys, checkRange } from "../base/options.ts";
import type { Attitude } from "../geometry/rotation.ts";
import { checkWithin } from "../schema/containers.ts";
import type { Plain } from "../schema/field.ts";
import type { Atlas, Location } from "../space/atlas.ts";
import { checkVector } from "../space/boundaries/checks.ts";
import { Space } from "../space/space.ts";
import { clearanceOf, type EntityType } from "./catalog.ts";
import type { SpawnOptions } from "./handlers/me.ts";
import type { Scope } from "./handlers/scope.ts";

export function checkAttitude({ heading, pitch, roll }: Attitude): Attitude {
  const angle = (value: number, what: string): number => checkRange(value, -1e6, 1e6, what);
  return { heading: angle(heading, "a heading"), pitch: angle(pitch, "a pitch"), roll: angle(roll, "a roll") };
}

/** An instance opens only when a player enters it, so no other entity can be sent into one from outside. */
export function checkNotTemplate(atlas: Atlas, type: EntityType, { space }: Location): void {
  if (type.player || !atlas.space(space).isTemplate) return;
  throw new InputError(`only a player can go into an instance of ${quote(space)}: place a ${type.name} with populate`);
}

/**
 * Works out a new entity's location and state. Without `options.at`, it starts at `from`: a location, or a space's
 * default entry.
 */
export function planSpawn(
  atlas: Atlas,
  type: EntityType,
  options: SpawnOptions<Scope, string>,
  from: Location | Space,
  by: "join" | "code",
): { at: Location; state: Plain } {
  if (type.player && by === "code") throw new InputError(`${type.name} is a player, which only join can make`);
  if (!type.player && by === "join") throw new InputError(`${type.name} needs player: true`);
  const keys = ["at", "heading", "pitch", "roll", "velocity", "state", ...(by === "code" ? ["asSeen"] : [])];
  checkKeys(options, keys, `the options for a new ${type.name}`);
  const [origin, here] = from instanceof Space ? [{ space: from.name, heading: 0 }, from.template] : [from, from];
  const found = atlas.locate(options.at ?? here, clearanceOf(type), origin);
  checkNotTemplate(atlas, type, found);
  const { heading = found.heading, pitch = found.pitch ?? 0, roll = found.roll ?? 0, velocity = [0, 0, 0] } = options;
  const motion = { ...checkAttitude({ heading, pitch, roll }), velocity: checkVector(velocity, "a velocity") };
  return {
    at: { ...atlas.space(found.space).outsideKeepOut(type, found), ...motion },
    state: checkWithin(type.state, options.state ?? {}, "state"),
  };
}
