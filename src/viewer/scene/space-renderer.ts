import type { Scene } from "../../space/scene.ts";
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
  /** The doors on the ground, once the space has loaded. */
  readonly doors?: Scene["doors"] | undefined;
  readonly lighting: Lighting;
  /** The player's speed in m/s, if the HUD should show it. */
  readonly speed?: number;
  /** Takes the last space's map off the stage. */
  leave(): void;
  /**
   * Loads and shows the client's space. `signal` is aborted if the player leaves first, and the stage must then be left
   * alone. After a failure it is called again.
   */
  enter(signal: AbortSignal): Promise<void>;
  /** Called once per frame. `ease` is the fraction by which fades advance. */
  update(seconds: number, ease: number, labels: Labels): void;
  dispose(): void;
}
