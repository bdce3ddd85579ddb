import type { Table } from "../../feed/table.ts";
import type { Catalog, EntityType } from "../../game/catalog.ts";
import type { OwnerUpdate } from "../../protocol/cluster/players.ts";
import type { Seat, VehicleNews } from "../../protocol/wire/motion.ts";
import { sameValue } from "../../schema/field.ts";
import type { Space } from "../../space/space.ts";

const NONE = new Uint8Array(0);

/** What a client needs for prediction besides its pose: the motion state, and the vehicle that its player steers. */
export class OwnMotion {
  /** The motion state that waits for the next own pose. */
  unsent: Uint8Array | null = null;
  #hasState = false;
  #vehicle: { readonly type: EntityType; readonly seats: readonly Seat[] } | null = null;
  #sentVehicle: VehicleNews | null = null;

  get isDriving(): boolean {
    return this.#vehicle !== null;
  }

  take({ motion, vehicle, carried, full }: OwnerUpdate, { types }: Catalog): void {
    if (!carried || vehicle === null) this.#vehicle = null;
    else if (vehicle) this.#vehicle = { type: types[vehicle.type]!, seats: vehicle.seats };
    if (motion) [this.unsent, this.#hasState] = [motion, true];
    // The update that ended a push may have been lost.
    else if (full && this.#hasState && !this.#vehicle) [this.unsent, this.#hasState] = [NONE, false];
  }

  /** Undefined if the client is up to date. `listed` are the rows in its view: it must learn of no other entity. */
  vehicleNews(space: Space, { mirrors }: Table, listed: readonly number[]): VehicleNews | null | undefined {
    const vehicle = this.#vehicle;
    const news = vehicle && {
      type: vehicle.type.index,
      movement: vehicle.type.movement?.recipe,
      boundaries: space.constraintsOf(vehicle.type).boundaries.map(({ entities: _, ...rest }) => rest),
      seats: vehicle.seats.filter(([id], index) => index === 0 || listed.some((row) => mirrors[row]?.id === id)),
    };
    if (sameValue(news, this.#sentVehicle)) return undefined;
    this.#sentVehicle = news;
    return news;
  }
}
