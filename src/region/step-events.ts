import type { Hit } from "../game/acting.ts";
import type { Scope } from "../game/handlers/scope.ts";
import type { Refusal } from "../game/triggers.ts";
import type { Position } from "../geometry/spheres.ts";
import type { Damage } from "../space/boundaries/damage.ts";
import type { Area } from "../space/zones/area.ts";
import type { Crossing } from "../space/zones/tracker.ts";
import type { RegionEntity } from "./entity.ts";

/** How a projectile's flight ends: by a hit, or at the end of its range. */
export type FlightEnd = Hit<Scope, string> | "spent";

/**
 * Something that game code should hear of. Movement and admission only queue these, and `tick.ts` hands them out when the
 * step is over, so no handler ever sees an entity in the middle of a step.
 */
export type StepEvent = { readonly entity: RegionEntity } & (
  | { readonly kind: "crossed"; readonly crossings: readonly Crossing<Area>[] }
  | { readonly kind: "refused"; readonly refusal: Refusal }
  | { readonly kind: "hurt"; readonly damage: Damage }
  /** The points that it passed, from first to last. */
  | { readonly kind: "flew"; readonly path: readonly Readonly<Position>[]; readonly end: FlightEnd | null }
);
