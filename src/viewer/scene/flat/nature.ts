import type { Scenery } from "../../../client/index.ts";
import { Patch } from "../patch.ts";
import type { Stage } from "../stage.ts";
import { Greenery } from "./plants.ts";
import { Waters } from "./water.ts";

/**
 * The water, trees and grass of a flat space's zones. They arrive over the connection, since they can change while the
 * world runs.
 */
export class Nature {
  readonly #stage: Stage;
  readonly #patch: Patch;
  #features: readonly [Waters, Greenery] | readonly [] = [];
  #groundZ = 0;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#patch = new Patch(stage, (area) => this.#features.flatMap((feature) => feature.build(area)));
  }

  set(scenery: Scenery): void {
    this.dispose();
    this.#features = [new Waters(this.#stage, scenery), new Greenery(scenery)];
  }

  update(seconds: number): void {
    // The ground has changed height, so it may now be above or below the sea.
    if (Math.abs(this.#groundZ - this.#stage.groundZ) > 0.5) {
      this.#groundZ = this.#stage.groundZ;
      this.#patch.clear();
    }
    this.#features[0]?.advance(seconds);
    this.#patch.update();
  }

  dispose(): void {
    this.#patch.clear();
    for (const feature of this.#features) feature.dispose();
  }
}
