import type { Point } from "../../geometry/shapes.ts";

interface Mover {
  readonly state: { pace: number };
  random(): number;
  push(by: Point, seconds: number): void;
}

/** Now and then changes a hero's speed or pushes it. Some pushes outlast several commits and handoffs. */
export function jostle(me: Mover): void {
  if (me.random() < 0.3) me.state.pace = 0.5 + me.random() * 0.75;
  if (me.random() < 0.3) me.push({ x: me.random() * 8 - 4, y: me.random() * 8 - 4 }, me.random() * 1.5);
}
