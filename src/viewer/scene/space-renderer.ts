import type { Labels } from "../hud/labels.ts";
import type { Lighting } from "./lights.ts";
import type { NearbyRegions } from "./map/regions.ts";

/**
 * Renders everything around the entities for one kind of space: flat, terrain or flight. It sets the stage's camera
 * rig, and is kept until the player enters another kind of space.
 */
export interface SpaceRenderer {
  /** Null until the space has loaded. */
  readonly regions: NearbyRegions | null;
  readonly lighting: Lighting;
  /** The player's speed in m/s, if the HUD should show it. */
  readonly speed?: number;
  /**
   * Loads and shows the client's space. `signal` is aborted if the player leaves first, and the stage must then be left
   * alone.
   */
  enter(signal: AbortSignal): Promise<void>;
  /** Called once per frame. `ease` is the fraction by which fades advance. */
  update(seconds: number, ease: number, labels: Labels): void;
  dispose(): void;
}
