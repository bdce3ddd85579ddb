import { isServiceId, typeOfId } from "../../base/ids.ts";
import type { Client, Entity } from "../../client/types.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { BaseRecord, EntityRecord } from "../../protocol/rows/entities.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import type { WatchRecord } from "../../protocol/rows/watches.ts";
import { type Plain, sameValue } from "../../schema/field.ts";
import type { SimulatedBot } from "../simulator/bot.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { Finding } from "./convergence.ts";

/** Once the world is frozen, each client must have exactly what its player watches and may see, as it truly is. */
export class WatchAudit {
  readonly #cluster: Cluster;
  readonly #bots: readonly Pick<SimulatedBot, "client">[];

  constructor(cluster: Cluster, bots: readonly Pick<SimulatedBot, "client">[]) {
    this.#cluster = cluster;
    this.#bots = bots;
  }

  *findings(): Iterable<Finding> {
    const live = new Map<string, EntityRecord>(this.#cluster.residents().map(({ record }) => [record.id, record]));
    for (const { client } of this.#bots) {
      const own = client?.status === "connected" && live.get((client.me as Entity).id);
      if (own) yield* this.#check(client, own, live);
    }
  }

  *#check(client: Client, own: EntityRecord, live: ReadonlyMap<string, BaseRecord>): Iterable<Finding> {
    const expected = new Map<string, Plain>();
    for (const watch of own.player?.watches ?? []) {
      const state = this.#publicState(watch, live.get(watch.id));
      if (state && this.#isVisible(watch.id, state, own)) expected.set(watch.id, state);
    }
    for (const id of new Set([...expected.keys(), ...client.watched.keys()])) {
      const [state, shown] = [expected.get(id), client.watched.get(id)?.state];
      if (state && shown && sameValue(state, { ...shown })) continue;
      const how = !state ? "still has" : shown ? "has a wrong state of" : "lacks";
      yield ["G8", `the client of ${own.id} ${how} the watched ${id}`, id, own.id];
    }
  }

  /** Null if there is nothing to show. A service's row soon has all its changes, so that stands for it. */
  #publicState({ id, existed }: WatchRecord, live: BaseRecord | undefined): Plain | null {
    const { rules, storage } = this.#cluster;
    const type = typeOfEntity(rules.catalog, id)!;
    const row = storage.rows.peek(keyOf.entity(id));
    const record = live ?? (row && this.#cluster.completed(row.value as EntityRecord));
    if (record && !record.started && rules.world.behaviours.get(type.name)?.start) return null;
    const state = record?.state ?? (isServiceId(id) && !existed ? type.state.initial() : null);
    return state && Object.fromEntries(type.fields.slice(0, type.publicCount).map(({ name }) => [name, state[name]]));
  }

  #isVisible(id: string, state: Plain, own: EntityRecord): boolean {
    const type = typeOfId(id);
    const rule = this.#cluster.rules.world.behaviours.get(type)?.visible;
    if (!rule || id === own.id) return true;
    try {
      return rule({ id, type, state, distance: Infinity }, { ...own, type: typeOfId(own.id) }) === true;
    } catch {
      // A rule that throws hides its entity, and the gateway has logged the error.
      return false;
    }
  }
}
