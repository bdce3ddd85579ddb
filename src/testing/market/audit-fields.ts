import { InputError } from "../../base/errors.ts";
import { type EntityRecord, locationOf } from "../../protocol/rows/entities.ts";
import { indexKeyOf, keyOf, regionOfIndexKey } from "../../protocol/rows/rows.ts";
import type { Finding } from "../audits/convergence.ts";
import { type Sample, type Sampler, storedIn } from "../audits/samples.ts";
import type { SimulatedBot } from "../simulator/bot.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { FAIR, FIELDS, hills, PEN_CAPACITY, PIT } from "./fields.ts";
import { UNIT } from "./game.ts";

/** Checks the built-in game's riders, its regions that come and go, and its terrain. */
export class FieldAudit {
  readonly #cluster: Cluster;
  readonly #bots: readonly SimulatedBot[];
  #fair = false;

  constructor(cluster: Cluster, sampler: Sampler, bots: readonly SimulatedBot[]) {
    this.#cluster = cluster;
    this.#bots = bots;
    sampler.add((sample) => this.#checkSample(sample));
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
    for (const { record, indexKey } of rows) {
      const { space, x, y } = locationOf(record);
      if (space !== "fields" || indexKey === indexKeyOf.offline) continue;
      // A rider may overhang the edge, so only its vehicle is checked.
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

  #checkSample({ stored }: Sample): void {
    const { journal, storage } = this.#cluster;
    const penned: string[] = [];
    for (const { record, indexKey } of stored) {
      const { id, whereabouts, player } = record;
      const { space, x, y } = locationOf(record);
      if (player && indexKey !== indexKeyOf.offline && space === "fields" && within(x, y)) penned.push(id);
      for (const rider of whereabouts.riders.map((id) => storage.rows.peek(keyOf.entity(id)))) {
        const seated = rider && (rider.value as EntityRecord).whereabouts.ride;
        if (
          seated?.on !== id ||
          seated.untilMs !== null ||
          regionOfIndexKey(rider!.indexKey) === regionOfIndexKey(indexKey)
        )
          continue;
        journal.violate("G2", `${id} is stored on ${indexKey}, and its rider on ${rider!.indexKey}`, id);
      }
    }
    if (penned.length > PEN_CAPACITY) journal.violate("capacity", `the pen holds ${penned.join(", ")}`, ...penned);
  }
}

function within(x: number, y: number, size = UNIT): boolean {
  return x >= 0 && y >= 0 && x < size && y < size;
}
