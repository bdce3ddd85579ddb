import { InputError } from "../base/errors.ts";
import { type EntityRecord, locationOf } from "../protocol/entity-rows.ts";
import { keyOf, regionOfShelf, shelfOf } from "../protocol/rows.ts";
import type { Finding } from "./audit-rest.ts";
import type { Bot } from "./bot.ts";
import { type Census, type Count, storedIn } from "./census.ts";
import type { Cluster } from "./cluster.ts";
import { FAIR, FIELDS, hills, PEN_CAPACITY, PIT } from "./market-fields.ts";
import { UNIT } from "./market-game.ts";

/** Checks the built-in game's riders, its regions that come and go, and its terrain. */
export class FieldAudit {
  readonly #cluster: Cluster;
  readonly #bots: readonly Bot[];
  #fair = false;

  constructor(cluster: Cluster, census: Census, bots: readonly Bot[]) {
    this.#cluster = cluster;
    this.#bots = bots;
    census.add((count) => this.#counted(count));
  }

  /** Adds the fair, or removes it. */
  async toggleFair(): Promise<void> {
    const regions = await this.#cluster.regions();
    try {
      await (this.#fair ? regions.removeRegion("fields", FAIR.name) : regions.addRegion("fields", FAIR));
      this.#fair = !this.#fair;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }

  /** For a world at rest. */
  *findings(): Iterable<Finding> {
    const records = new Map(this.#cluster.residents().map(({ record }) => [record.id, record]));
    for (const { id, whereabouts } of records.values()) {
      const { ride, riders } = whereabouts;
      if (ride && !records.get(ride.on)?.whereabouts.riders.includes(id)) yield ["G2", `${id} rides on nothing`, id];
      const lost = riders.find((rider) => records.get(rider)?.whereabouts.ride?.on !== id);
      if (lost) yield ["G2", `${id} still waits for its rider ${lost}`, id, lost];
    }

    const rows = storedIn(this.#cluster);
    const squares = this.#fair ? [...FIELDS, FAIR] : FIELDS;
    for (const { record, shelf } of rows) {
      const { space, x, y } = locationOf(record);
      if (space !== "fields" || shelf === shelfOf.offline) continue;
      // A seat may overhang the edge. Its vehicle is checked in its place.
      if (record.whereabouts.ride?.untilMs === null) continue;
      if (squares.some((at) => within(x - at.x, y - at.y, at.size))) continue;
      yield ["G2", `${record.id} is left at (${x}, ${y}), where there is no region`, record.id];
    }

    const spadefuls = rows.reduce((sum, { record }) => sum + Number(record.state.spadefuls ?? 0), 0);
    for (const { client } of this.#bots) {
      const error = client?.space.name === "fields" && client.heightAt(PIT.x, PIT.y)! + spadefuls - hills(PIT.x, PIT.y);
      if (error) yield ["G8", `after ${spadefuls} spadefuls, a client has the pit ${error} m too high`];
    }
  }

  #counted({ stored }: Count): void {
    const { journal, storage } = this.#cluster;
    const penned: string[] = [];
    for (const { record, shelf } of stored) {
      const { id, whereabouts, player } = record;
      const { space, x, y } = locationOf(record);
      if (player && shelf !== shelfOf.offline && space === "fields" && within(x, y)) penned.push(id);
      for (const rider of whereabouts.riders.map((id) => storage.rows.peek(keyOf.entity(id)))) {
        const seated = rider && (rider.value as EntityRecord).whereabouts.ride;
        if (seated?.on !== id || seated.untilMs !== null || regionOfShelf(rider!.shelf) === regionOfShelf(shelf))
          continue;
        journal.violate("G2", `${id} is stored on ${shelf}, and its rider on ${rider!.shelf}`, id);
      }
    }
    if (penned.length > PEN_CAPACITY) journal.violate("capacity", `the pen holds ${penned.join(", ")}`, ...penned);
  }
}

function within(x: number, y: number, size = UNIT): boolean {
  return x >= 0 && y >= 0 && x < size && y < size;
}
