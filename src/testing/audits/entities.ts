import { typeOfEntity } from "../../game/catalog.ts";
import type { Trace } from "../../ports/host.ts";
import { type EntityRecord, isStored } from "../../protocol/rows/entities.ts";
import { keyOf, regionOfIndexKey } from "../../protocol/rows/rows.ts";
import type { Cluster, OwnedEntity } from "../simulator/cluster.ts";
import { SAMPLE_MS, type Sample, type Sampler } from "./samples.ts";

/**
 * What one entity has done in one generation, between two loads from its row. A rollback starts a new generation, so
 * within one generation nothing may happen twice.
 */
interface GenerationHistory {
  session: number;
  action: number;
  readonly durableMessages: Set<string>;
  /** The last thing that it did at each zone. */
  readonly zones: Map<string, "enter" | "leave">;
}

/** For this long after a recovery, a neighbour may not have heard of it and still hand off to the dead worker. */
const RECOVERY_SPREAD_MS = 6000;

/** Follows every entity through the trace, and checks samples of the workers' memory. */
export class EntityAudit {
  readonly #cluster: Cluster;
  readonly #histories = new Map<string, GenerationHistory>();
  readonly #messages = new Set<string>();
  /** The last step that placed each transient entity that has not despawned. */
  readonly #transients = new Map<string, { step: Trace; ms: number }>();
  readonly #recoveries = new Map<string, { epoch: number; ms: number }>();

  constructor(cluster: Cluster, sampler: Sampler) {
    this.#cluster = cluster;
    cluster.tracers.add((step) => this.#traced(step));
    sampler.add((sample) => this.#checkSample(sample));
  }

  /** For a cluster at rest: each transient entity is somewhere, unless a region that had it crashed. */
  async checkNoneLost(): Promise<void> {
    const { journal, storage, timeline } = this.#cluster;
    const missing = (): string[] => {
      const present = new Set<string>(this.#cluster.residents().map(({ record }) => record.id));
      return [...this.#transients.keys()].filter((id) => !present.has(id) && !storage.rows.peek(keyOf.entity(id)));
    };
    // While a region is being released or claimed, its entities are in neither a worker nor the store.
    const suspects = missing();
    if (suspects.length > 0) await timeline.run(SAMPLE_MS);
    for (const id of missing().filter((each) => suspects.includes(each))) {
      const { step, ms } = this.#transients.get(id)!;
      const destination = step.kind === "depart" ? step.detail! : step.region;
      if ((this.#recoveries.get(step.region)?.epoch ?? 0) > step.epoch) continue;
      // A region that nobody needs is recovered only by the next periodic clean-up.
      const row = this.#cluster.regionRecord(step.region);
      const isDead = !this.#cluster.workers.some(({ address, alive }) => alive && address === row?.worker);
      if (row?.worker && row.epoch === step.epoch && isDead) continue;
      if ((this.#recoveries.get(destination)?.ms ?? 0) > ms - RECOVERY_SPREAD_MS) continue;
      journal.violate("G2", `${id} was lost, though no region that had it crashed`, id, step.region, destination);
    }
  }

  #traced(step: Trace): void {
    const { rules, timeline, journal } = this.#cluster;
    const { kind, region, epoch, id, detail = "" } = step;
    if (kind === "claim" && detail === "recovered") this.#recoveries.set(region, { epoch, ms: timeline.now });
    if (id === undefined) return;
    if (!typeOfEntity(rules.catalog, id)?.stored) {
      // A discarded copy was stored: it was a generated entity that had left its region.
      if (kind === "despawn" || kind === "discard") this.#transients.delete(id);
      else if (["spawn", "arrive", "adopt", "depart"].includes(kind))
        this.#transients.set(id, { step, ms: timeline.now });
    }
    if (kind === "adopt") this.#histories.delete(`${id} ${step.generation}`);
    if (kind === "action") this.#acted(id, this.#historyOf(step), detail);
    if (kind === "enter" || kind === "leave") this.#crossed(id, this.#historyOf(step), kind, detail);
    if (kind === "despawn" || kind === "offline") this.#left(id, this.#historyOf(step));
    if (kind === "message" && !addNew(this.#messages, detail)) {
      journal.violate("G6", `the message ${detail} reached ${id} twice`, id);
    }
    if (kind === "durable" && !addNew(this.#historyOf(step).durableMessages, detail)) {
      journal.violate("G6", `${id} handled the durable message ${detail} twice`, id, detail.split(" ")[0]!);
    }
  }

  #historyOf({ id, generation }: Trace): GenerationHistory {
    const key = `${id} ${generation}`;
    const history = this.#histories.get(key) ?? { session: 0, action: 0, durableMessages: new Set(), zones: new Map() };
    this.#histories.set(key, history);
    return history;
  }

  #acted(id: string, history: GenerationHistory, detail: string): void {
    const [session = 0, action = 0] = detail.split(".").map(Number);
    if ((session - history.session || action - history.action) <= 0) {
      this.#cluster.journal.violate(
        "G4",
        `${id} applied action ${detail} after ${history.session}.${history.action}`,
        id,
      );
    }
    Object.assign(history, { session, action });
  }

  #crossed(id: string, { zones }: GenerationHistory, kind: "enter" | "leave", detail: string): void {
    const zone = detail.slice(detail.indexOf(" ") + 1);
    if (zones.get(zone) === kind)
      this.#cluster.journal.violate("G5", `${id} has ${kind} twice in a row at ${zone}`, id);
    zones.set(zone, kind);
  }

  #left(id: string, { zones }: GenerationHistory): void {
    for (const [zone, kind] of zones) {
      if (kind === "enter") this.#cluster.journal.violate("G5", `${id} went without leaving ${zone}`, id);
    }
  }

  #checkSample({ residents }: Sample): void {
    const { journal, storage, rules } = this.#cluster;
    const seen = new Map<string, OwnedEntity>();
    for (const resident of residents) {
      const { held, region, record } = resident;
      if (held) continue;
      const { id } = record;
      const twin = seen.get(id);
      if (twin) journal.violate("G2", `${id} is in both ${twin.region} and ${region}`, id, twin.region, region);
      seen.set(id, resident);
      const row = isStored(rules.catalog, record) ? storage.rows.peek(keyOf.entity(id)) : undefined;
      if (!row || regionOfIndexKey(row.indexKey) === region) continue;
      const { generation, hop } = row.value as EntityRecord;
      journal.violate(
        "G1",
        `${region} runs ${id}, whose row is on ${row.indexKey} as ${generation}.${hop}`,
        id,
        region,
      );
    }
  }
}

function addNew(set: Set<string>, item: string): boolean {
  return set.size < set.add(item).size;
}
