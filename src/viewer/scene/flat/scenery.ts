import type { Scenery } from "../../../client/index.ts";
import { Vegetation } from "../map/vegetation.ts";
import { VisibleArea } from "../map/visible-area.ts";
import type { Stage } from "../stage.ts";
import { FlatWater } from "./water.ts";

/**
 * The water, trees and grass of a flat space's zones. They arrive over the connection, since they can change while the
 * world runs.
 */
export class FlatScenery {
  readonly #stage: Stage;
  readonly #visibleArea: VisibleArea;
  #layers: readonly [FlatWater, Vegetation] | readonly [] = [];
  #groundZ = 0;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#visibleArea = new VisibleArea(stage, (area) => this.#layers.flatMap((layer) => layer.build(area)));
  }

  set(scenery: Scenery): void {
    this.dispose();
    this.#layers = [new FlatWater(this.#stage, scenery), new Vegetation(scenery)];
  }

  update(seconds: number): void {
    // The ground has changed height, so it may now be above or below the sea.
    if (Math.abs(this.#groundZ - this.#stage.groundZ) > 0.5) {
      this.#groundZ = this.#stage.groundZ;
      this.#visibleArea.clear();
    }
    this.#layers[0]?.advance(seconds);
    this.#visibleArea.update();
  }

  dispose(): void {
    this.#visibleArea.clear();
    for (const layer of this.#layers) layer.dispose();
  }
}
