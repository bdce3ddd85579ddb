import { InputError } from "../../base/errors.ts";
import { checkSync } from "../../base/sync.ts";
import type { Rate } from "../audience.ts";
import type { VoiceFields } from "../voice.ts";

/** A handler as the engine calls it, without the game's types. */
export type Handler = (me: unknown, argument?: unknown) => unknown;
export const SINGLE_HANDLERS = [
  "start",
  "tick",
  "login",
  "logout",
  "refused",
  "hurt",
  "hit",
  "delivered",
  "returned",
] as const;
export const HANDLER_GROUPS = ["actions", "messages", "timers", "tasks", "requests", "answers"] as const;
/** The handlers of one entity type as the engine sees them, without the game's types. */
export type Behaviour = { readonly [Name in (typeof SINGLE_HANDLERS)[number]]?: Handler } & {
  readonly [Group in (typeof HANDLER_GROUPS)[number]]?: Readonly<Record<string, Handler | undefined>>;
} & {
  /** True if `hurt` names an integer field. Fractions of damage then accumulate until they make a whole number. */
  readonly hurtsWhole?: boolean;
  readonly rates?: Readonly<Record<string, Rate | undefined>>;
  readonly importance?: number;
  readonly spacing?: number;
  readonly voice?: VoiceFields;
  readonly visible?: (it: unknown, viewer: unknown) => unknown;
  readonly hits?: readonly string[];
  readonly lazyTimers?: readonly string[];
};

const BY_NAME: readonly string[] = [...HANDLER_GROUPS, "rates"];
/** `hurt` is left out, because it may be the name of a field, which changes how damage is counted. */
const IN_TURN: readonly string[] = SINGLE_HANDLERS.filter((name) => name !== "hurt");

/** Joins two sets of handlers for one type, so that each feature of a game can have a file of its own. */
export function mergeHandlers(type: string, first: Behaviour, second: Behaviour): Behaviour {
  const merged: Record<string, unknown> = { ...first };
  for (const [key, later] of Object.entries(second)) {
    const earlier = merged[key];
    if (earlier === undefined || later === undefined) merged[key] = earlier ?? later;
    else if (IN_TURN.includes(key)) merged[key] = inTurn(earlier as Handler, later as Handler);
    else if (BY_NAME.includes(key)) merged[key] = byName(`${type}.${key}`, earlier as object, later as object);
    else if (key === "lazyTimers") merged[key] = [...new Set([earlier, later].flat())];
    else throw givenTwice(`${type}.${key}`);
  }
  return merged;
}

const givenTwice = (name: string): InputError => new InputError(`two sets of handlers in entities both have ${name}`);

function inTurn(first: Handler, second: Handler): Handler {
  return (me, argument) => {
    checkSync(first(me, argument));
    return second(me, argument);
  };
}

function byName(group: string, first: object, second: object): object {
  const merged = new Map<string, unknown>();
  for (const [name, value] of [...Object.entries(first), ...Object.entries(second)]) {
    if (value === undefined) continue;
    if (merged.has(name)) throw givenTwice(`${group}.${name}`);
    merged.set(name, value);
  }
  return Object.fromEntries(merged);
}
