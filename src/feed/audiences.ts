import { type Shape, shapeContains } from "../geometry/shapes.ts";
import type { EventAudience, GameEvent, SpacePosition } from "../protocol/cluster/feed.ts";
import { type Area, isZone } from "../space/zones/area.ts";

/** What an event costs to keep or to pass on, besides its payload. */
const OVERHEAD_BYTES = 32;

/** What the audience of an event depends on, besides where each player is. */
export interface ZoneShapes {
  /** That of the space: 1 if height counts towards distance, and otherwise 0. */
  readonly depth: number;
  /** The shapes of the zones that the event is for. */
  readonly shapes: readonly Shape[];
}

export function shapesFor(zone: string, areas: readonly Area[]): Shape[] {
  return areas.flatMap((area) => (isZone(area) && area.zone.name === zone ? area.shape : []));
}

/** Whether a player at this position is of an audience that depends on position. */
export function isWithin(
  to: Extract<EventAudience, { space: string }>,
  { depth, shapes }: ZoneShapes,
  at: SpacePosition,
): boolean {
  if (at.space !== to.space) return false;
  if (to.kind === "zone") return shapes.some((shape) => shapeContains(shape, at.x, at.y));
  return to.kind === "space" || (at.x - to.x) ** 2 + (at.y - to.y) ** 2 + depth * (at.z - to.z) ** 2 <= to.radius ** 2;
}

export function bytesOf({ forms, notice = "" }: GameEvent): number {
  return OVERHEAD_BYTES + notice.length + forms.reduce((most, form) => Math.max(most, form?.length ?? 0), 0);
}
