import type { Client, RoomDetails } from "../../../client/index.ts";
import { type MapLayer, VisibleArea } from "../map/visible-area.ts";
import type { Stage } from "../stage.ts";
import { RoomFloor } from "./floor.ts";
import { RoomPropMeshes } from "./prop-meshes.ts";

/** Draws the rooms around the player as the client receives them. It draws nothing in a space without rooms. */
export class RoomScene {
  readonly #layers: readonly MapLayer[];
  readonly #visibleArea: VisibleArea;
  readonly #stops: readonly (() => void)[];

  constructor(stage: Stage, client: Client) {
    const rooms = new Set<RoomDetails>();
    this.#layers = [new RoomFloor(client), new RoomPropMeshes(client, rooms)];
    this.#visibleArea = new VisibleArea(stage, (area) => this.#layers.flatMap((layer) => layer.build(area)));
    this.#stops = [
      client.onRoom(() => this.#visibleArea.clear()),
      client.eachRoom((room) => {
        rooms.add(room);
        this.#visibleArea.clear();
        return () => rooms.delete(room);
      }),
    ];
  }

  update(): void {
    this.#visibleArea.update();
  }

  dispose(): void {
    for (const stop of this.#stops) stop();
    this.#visibleArea.clear();
    for (const layer of this.#layers) layer.dispose();
  }
}
