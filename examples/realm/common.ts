// Small things that several features use.
import type { Hero, Point, Self } from "./setup.ts";
import { REACH } from "./tables.ts";

/** The answer to a request that has succeeded, and to one that has not. */
export const DONE = { problem: "" };
export const refuse = (problem: string) => ({ problem });

/** Who is told of a blow or a spell. */
export const ONLOOKERS = { radius: 24 };

export const tell = (me: Hero, text: string, tone: "info" | "loot" | "quest" = "info"): void =>
  me.emit("told", { text, tone });

export function float(me: Hero, kind: "heal" | "gold" | "xp", amount: number): void {
  if (amount > 0) me.emit("floated", { on: me.id, x: me.x, y: me.y, amount, kind });
}

/** A key for an item or a service that nobody has had before. */
export const newKey = (me: Hero): string => `${me.id}:${++me.state.serial}`;

export const isBeside = (me: Hero, role: Self<"npc">["state"]["role"]): boolean =>
  // The client draws its hero a step ahead of the server's, hence the extra metre.
  me.near("npc", REACH + 1).some(({ state }) => state.role === role);

export const apart = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
export const headingTo = (from: Point, to: Point): number => Math.atan2(to.y - from.y, to.x - from.x);

/** A vector of this length that points from one point to another. */
export function towards(from: Point, to: Point, metres: number): Point {
  const heading = headingTo(from, to);
  return { x: Math.cos(heading) * metres, y: Math.sin(heading) * metres };
}
