import type { Labels } from "../hud/labels.ts";
import type { Lighting } from "./lights.ts";
import type { NearbyRegions } from "./regions.ts";

/** All that surrounds the entities in one kind of space. It gives the stage its rig, and lasts until the kind changes. */
export interface Setting {
  /** Null until the space has loaded. */
  readonly regions: NearbyRegions | null;
  readonly lighting: Lighting;
  /** The player's, in metres a second, where it is worth showing. */
  readonly speed?: number;
  /** Shows the client's space. Leaves the stage untouched once `signal` is aborted, as it is when the player moves on. */
  enter(signal: AbortSignal): Promise<void>;
  /** Whatever fades goes the fraction `ease` of its way. */
  update(seconds: number, ease: number, labels: Labels): void;
  dispose(): void;
}
