import { InputError, quote } from "../../base/errors.ts";
import { freeze } from "../../base/freeze.ts";
import { keyOfService, nobodyOf, typeOfId } from "../../base/ids.ts";
import { choices } from "../../base/options.ts";
import { requestNamesOf } from "../../game/catalog.ts";
import type { SavedEntity, SavedMessage, SavedService, SavedWorld } from "../../game/invariants.ts";
import type { SavedRequest } from "../../game/requests.ts";
import type { Row } from "../../ports/store.ts";
import { type BaseRecord, type EntityRecord, isStored, locationOf } from "../../protocol/rows/entities.ts";
import { type DurableRecord, indexKeyOf, nameIn } from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import { copyValue } from "../../schema/patch.ts";
import type { Cluster } from "../simulator/cluster.ts";

/** The rows of one entity type or one message name. It converts a row only when an invariant asks, and only once. */
class RowGroup<T> {
  readonly #convert: (row: Row) => T;
  readonly #items = new Map<string, { readonly row: Row; converted?: T }>();
  #list: readonly T[] | null = null;

  constructor(convert: (row: Row) => T) {
    this.#convert = convert;
  }

  get list(): readonly T[] {
    this.#list ??= Object.freeze(
      Array.from(this.#items.values(), (item) => {
        item.converted ??= this.#convert(item.row);
        return item.converted;
      }),
    );
    return this.#list;
  }

  set(key: string, row: Row | undefined): void {
    if (row) this.#items.set(key, { row });
    else if (!this.#items.delete(key)) return;
    this.#list = null;
  }
}

/** Follows the store's entities, services and durable messages, and shows them to invariants. */
export class SavedRows {
  readonly world: SavedWorld = {
    entities: (type) => listOf(this.#entities, type, "player or persistent type") as never,
    services: (type) => listOf(this.#services, type, "service") as never,
    messages: (name) => listOf(this.#messages, name, "durable message") as never,
    requests: (name) => listOf(this.#requests, name, "request").flat() as never,
  };
  readonly #cluster: Cluster;
  readonly #entities = new Map<string, RowGroup<SavedEntity>>();
  readonly #services = new Map<string, RowGroup<SavedService>>();
  readonly #messages = new Map<string, RowGroup<SavedMessage>>();
  readonly #requests = new Map<string, RowGroup<SavedRequest[]>>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    for (const { name, stored, isService, durable } of cluster.rules.catalog.types) {
      if (isService) this.#services.set(name, new RowGroup((row) => this.#serviceOf(row)));
      else if (stored) this.#entities.set(name, new RowGroup((row) => this.#entityOf(row)));
      for (const message of durable.keys()) this.#messages.set(message, new RowGroup(messageIn));
    }
    for (const name of requestNamesOf(cluster.rules.catalog)) {
      this.#requests.set(name, new RowGroup(({ value }) => requestsIn(value as DurableRecord, name)));
    }
    for (const { key } of cluster.storage.rows.peekAll()) this.refresh(key);
  }

  /** Reads a row that has changed. Returns whether it is of a kind that invariants can see. */
  refresh(key: string): boolean {
    const { storage, rules } = this.#cluster;
    if (nameIn(key, "durable") !== null) {
      const row = storage.rows.peek(key) as Row<DurableRecord> | undefined;
      for (const group of this.#requests.values()) group.set(key, row?.value.request && row);
      // A message that has been delivered stays only as a receipt, and its target has the goods.
      const inFlight = row?.value.stage === "delivered" || row?.value.request ? undefined : row;
      for (const [name, group] of this.#messages) group.set(key, inFlight?.value.name === name ? inFlight : undefined);
      return true;
    }
    const id = nameIn(key, "entity");
    const group = id !== null && (this.#entities.get(typeOfId(id)) ?? this.#services.get(typeOfId(id)));
    if (!group) return false;
    const row = storage.rows.peek(key);
    // An unmodified entity of a room has a row only while its region moves or sleeps.
    group.set(key, row && isStored(rules.catalog, row.value as EntityRecord) ? row : undefined);
    return true;
  }

  #entityOf({ value, indexKey }: Row): SavedEntity {
    const record = value as EntityRecord;
    const { id, started } = record;
    const { space, x, y, z } = locationOf(record);
    const offline = indexKey === indexKeyOf.offline;
    const entity = { id, type: typeOfId(id), space, x, y, z, state: this.#stateOf(record), started, offline };
    return Object.freeze(entity) as never;
  }

  #serviceOf({ value }: Row): SavedService {
    const record = value as BaseRecord;
    const { id } = record;
    return Object.freeze({ id, type: typeOfId(id), key: keyOfService(id), state: this.#stateOf(record) }) as never;
  }

  #stateOf(record: BaseRecord): Plain {
    const state = { ...freeze(copyValue(record.state)) };
    // Replaying a large field's log is costly, and most invariants never read that field.
    let whole: Plain | undefined;
    for (const field of Object.keys(record.logs ?? {})) {
      const get = (): unknown => {
        whole ??= freeze(copyValue(this.#cluster.completed(record).state));
        return whole[field];
      };
      Object.defineProperty(state, field, { enumerable: true, get });
    }
    return Object.freeze(state);
  }
}

function messageIn({ value }: Row): SavedMessage {
  const { from, to, payload } = value as DurableRecord;
  return freeze({ from, to: to === nobodyOf(typeOfId(to)) ? null : to, payload: copyValue(payload) }) as never;
}

/** A request's row also holds the requests that were forwarded to make it. */
function requestsIn({ from, to, name, payload, request }: DurableRecord, wanted: string): SavedRequest[] {
  const { caller, outcome = null } = request!;
  const own = name === wanted ? [freeze(copyValue({ from, to, payload, outcome })) as never] : [];
  return caller?.kind === "durable" ? [...own, ...requestsIn(caller.message, wanted)] : own;
}

/** An empty list for an unknown name would make an invariant hold without checking anything. */
function listOf<T>(groups: ReadonlyMap<string, RowGroup<T>>, name: string, kind: string): readonly T[] {
  const group = groups.get(name);
  if (group) return group.list;
  throw new InputError(
    `an invariant sees only what is saved, and the game has no ${kind} ${quote(name)}; ${choices(groups.keys())}`,
  );
}
