import type { Client, Entity, Player } from "../../client/index.ts";
import type { Named } from "../../protocol/wire/welcome.ts";
import { type Descriptor, partsOf } from "../../schema/field.ts";
import { compass, type Direction } from "../../space/rooms/compass.ts";

// The viewer works with any game. It infers its controls from the names and payloads of the game's actions.

type Described = Pick<Player, "payloads">;

function fieldOf({ payloads }: Described, action: string, field: string): Descriptor | undefined {
  const payload = payloads.actions.find(([name]) => name === action)?.[1];
  return payload?.kind === "record" ? payload.fields.find(([name]) => name === field)?.[1] : undefined;
}

/** The directions that the game's `step` action accepts. Empty if it has no such action. */
export function stepsOf(me: Described): readonly Direction[] {
  const direction = fieldOf(me, "step", "direction");
  if (direction?.kind === "string") return compass.filter((way) => way.length <= direction.max);
  return direction?.kind === "enum" ? compass.filter((way) => direction.values.includes(way)) : [];
}

/** The longest text that the game's `say` action accepts, or 0 if it has no such action. */
export function longestSpeechOf(me: Described): number {
  const text = fieldOf(me, "say", "text");
  return text?.kind === "string" ? text.max : 0;
}

/** The action that the use key and the use button send. */
export function usageOf({ actions }: Pick<Player, "actions">): "drive" | "use" | "take" | undefined {
  return (["drive", "use", "take"] as const).find((name) => name in actions);
}

/** Whether the player has an action and can use it now. A game says that it cannot with a field such as `canUse`. */
export function isOffered({ actions, state }: Pick<Player, "actions" | "state">, action: string): boolean {
  return action in actions && state[`can${action.charAt(0).toUpperCase()}${action.slice(1)}`] !== false;
}

/** The health that fills an entity's bar: its `maxHealth`, or else the larger of `highest` and the field's initial value. */
export function fullHealthOf(client: Client, { type, state }: Entity, highest: number): number {
  if (typeof state.maxHealth === "number") return Math.max(state.maxHealth, Number(state.health));
  const initial = client.fieldsOf(type).find(([name]) => name === "health")?.[1].initial;
  return Math.max(highest, Number(initial ?? 0));
}

/** An action that has no dedicated control, and so appears in the action bar. */
export interface Ability {
  readonly name: string;
  readonly fields: Named;
  /** True if the payload has only a `heading`, which the player then aims. */
  readonly aimed: boolean;
}

/**
 * The abilities in the game's order. An action whose payload has a list, a map or a record is skipped, since the form
 * cannot ask for those.
 */
export function abilitiesOf(me: Described & Pick<Player, "actions">): Ability[] {
  const taken = [usageOf(me), "drop", longestSpeechOf(me) > 0 && "say", stepsOf(me).length > 0 && "step"];
  return me.payloads.actions.flatMap(([name, payload]) => {
    const fields = payload.kind === "record" ? payload.fields : [];
    if (taken.includes(name) || !partsOf(payload).every(fitsForm)) return [];
    const aimed = fields.length === 1 && ["f32", "f64"].includes(fieldOf(me, name, "heading")?.kind ?? "");
    return [{ name, fields, aimed }];
  });
}

function fitsForm(type: Descriptor): boolean {
  return !["list", "map", "record"].includes(type.kind) && partsOf(type).every(fitsForm);
}

/** A name from a game's definition as a caption: `joinParty` and `join_party` are "Join party". */
export function captionOf(name: string): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** An entity's public `name` field, or else a player's name in the directory. Empty if it has neither. */
export function nameOf(client: Client, { id, player, state }: Entity): string {
  const name: unknown = (typeof state.name === "string" && state.name) || (player && client.profile(id)?.name);
  return typeof name === "string" ? name : "";
}

/** Lists the contents of a `bag` field, which is a list of names, or a map or record from names to counts. */
export function contentsOf(bag: unknown): string[] {
  if (typeof bag !== "object" || bag === null) return [];
  if (Array.isArray(bag)) return bag.filter((item) => typeof item === "string");
  const counts: [unknown, unknown][] = bag instanceof Map ? [...bag] : Object.entries(bag);
  return counts.flatMap(([name, count]) => (typeof count === "number" && count > 0 ? counted(`${name}`, count) : []));
}

export function counted(name: string, count: number): string {
  return count > 1 ? `${name} × ${count}` : name;
}
