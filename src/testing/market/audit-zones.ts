import { shapeContains } from "../../geometry/shapes.ts";
import { byKey } from "../../ports/store.ts";
import { type EntityRecord, locationOf } from "../../protocol/rows/entities.ts";
import { type CapacityRecord, indexKeyOf, type ZoneEdit } from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import type { Zone } from "../../space/map.ts";
import type { Finding } from "../audits/convergence.ts";
import type { Sample, Sampler } from "../audits/samples.ts";
import type { SimulatedBot } from "../simulator/bot.ts";
import type { Cluster } from "../simulator/cluster.ts";

const insideOf = ({ state }: EntityRecord): string[] | undefined => state.inside as string[] | undefined;

/** Checks the built-in game's zones and instances, by what its triggers wrote and by brute force. */
export class ZoneAudit {
  readonly #cluster: Cluster;
  readonly #bots: readonly SimulatedBot[];

  constructor(cluster: Cluster, sampler: Sampler, bots: readonly SimulatedBot[]) {
    this.#cluster = cluster;
    this.#bots = bots;
    sampler.add((sample) => this.#checkSample(sample));
  }

  /** For a world at rest. */
  *findings(): Iterable<Finding> {
    const records = this.#cluster.residents().map(({ record }) => record);
    for (const record of records) {
      const zones = this.#zonesAt(record);
      const [told, truth] = [insideOf(record)?.toSorted(), zones.map(({ name }) => name).sort()];
      if (told && `${told}` !== `${truth}`)
        yield ["G5", `${record.id} is in [${truth}], and was told [${told}]`, record.id];
      const client = this.#bots.find((bot) => (bot.client?.me as Plain | undefined)?.id === record.id)?.client;
      const tolls = zones
        .sort((a, b) => b.priority - a.priority)
        .flatMap(({ features }) => (features as Plain).toll ?? []);
      const shown = (client?.environment as Plain | undefined)?.toll;
      if (client && shown !== (tolls[0] ?? 0))
        yield ["G8", `the client of ${record.id} has the toll ${shown}`, record.id];
    }
    const rows = this.#cluster.storage.rows.peekAll();
    const occupied = new Set(records.filter(({ player }) => player).map(({ space }) => space));
    for (const { key, indexKey, value } of rows) {
      const space =
        indexKey === indexKeyOf.instances
          ? (value as CapacityRecord).space
          : /vault#\d#\w+\.\w+/.exec(`${key} ${indexKey}`)?.[0];
      if (space && !occupied.has(space)) yield ["instances", `${key} is left over from the empty ${space}`, space];
    }
  }

  #checkSample({ stored }: Sample): void {
    const { journal } = this.#cluster;
    for (const { record, indexKey } of stored) {
      if (indexKey === indexKeyOf.offline && insideOf(record)?.length) {
        journal.violate("G5", `${record.id} went offline inside a zone`, record.id);
      }
    }
  }

  #zonesAt(record: EntityRecord): Zone[] {
    const { rules, storage } = this.#cluster;
    const { space, x, y } = locationOf(record);
    const rows = storage.rows.list([indexKeyOf.zoneEdits(space)]).sort(byKey);
    const edits = rows.map(({ value }) => value as ZoneEdit).sort((a, b) => a.ms - b.ms);
    const painted = [...new Map(edits.map(({ name, zone }) => [name, zone]))].sort(([a], [b]) => (a < b ? -1 : 1));
    const zones = [...rules.atlas.space(space).map.zones, ...painted.flatMap(([, zone]) => zone ?? [])];
    return zones.filter(({ shape }) => shapeContains(shape, x, y));
  }
}
