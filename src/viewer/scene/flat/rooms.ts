import type { Client, RoomDetails } from "../../../client/index.ts";
import { type Feature, Patch } from "../patch.ts";
import type { Stage } from "../stage.ts";
import { RoomFloor } from "./room-floor.ts";
import { RoomFurniture } from "./room-furniture.ts";

/** Draws the rooms around the player as the client receives them. It draws nothing in a space without rooms. */
export class RoomScene {
  readonly #features: readonly Feature[];
  readonly #patch: Patch;
  readonly #stops: readonly (() => void)[];

  constructor(stage: Stage, client: Client) {
    const rooms = new Set<RoomDetails>();
    this.#features = [new RoomFloor(client), new RoomFurniture(client, rooms)];
    this.#patch = new Patch(stage, (area) => this.#features.flatMap((feature) => feature.build(area)));
    this.#stops = [
      client.onRoom(() => this.#patch.clear()),
      client.eachRoom((room) => {
        rooms.add(room);
        this.#patch.clear();
        return () => rooms.delete(room);
      }),
    ];
  }

  update(): void {
    this.#patch.update();
  }

  dispose(): void {
    for (const stop of this.#stops) stop();
    this.#patch.clear();
    for (const feature of this.#features) feature.dispose();
  }
}
