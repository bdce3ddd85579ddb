// The game's types as the page sees them, and the questions that several features ask of the client.
import type { Client, Entity, EventData } from "marchland/client";
import type { game } from "../game.ts";

export type Realm = Client<typeof game>;
export type Seen<Type extends keyof (typeof game)["entities"]> = Entity<typeof game, Type>;
export type EventOf<Name extends "said"> = EventData<typeof game, Name>;
export type AnswerOf<Name extends keyof Realm["me"]["requests"]> = Awaited<ReturnType<Realm["me"]["requests"][Name]>>;
export type Item = Realm["me"]["state"]["bag"][number];
export interface Point {
  readonly x: number;
  readonly y: number;
}

export const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

/** The other entities of those types within so many metres of a point, nearest first. */
export function near<Type extends keyof (typeof game)["entities"]>(
  client: Realm,
  types: Type[],
  metres: number,
  from: Point = client.me,
): Seen<Type>[] {
  return [...client.entities.values()]
    .filter((it) => it.id !== client.me.id && types.includes(it.type as Type) && distance(it, from) <= metres)
    .sort((a, b) => distance(a, from) - distance(b, from)) as Seen<Type>[];
}

/** The minutes and seconds until a time on the server's clock. */
export function countdown(client: Realm, time: number): string {
  const seconds = Math.max(0, Math.ceil(time - client.time));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
