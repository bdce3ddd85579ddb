import type { Client, Entity } from "../client/types.ts";
import { wrap } from "../geometry/rotation.ts";
import type { Row } from "../ports/store.ts";
import {
  type EntityRecord,
  isStored,
  keyOf,
  locationOf,
  type MailRecord,
  recipientOf,
  shelfOf,
} from "../protocol/rows.ts";
import { STEPS_PER_METRE, STEPS_PER_TURN } from "../protocol/wire.ts";
import { sameValue } from "../schema/field.ts";
import { typeOfEntity } from "../world/catalog.ts";
import { nameIn } from "./audit-store.ts";
import type { Bot } from "./bot.ts";
import type { Cluster } from "./cluster.ts";

/** The guarantee, the message, and whose history to show. */
export type Finding = readonly [guarantee: string, message: string, ...subjects: string[]];

/** Distances are judged between poses that were rounded for the wire. */
const ROUNDING_METRES = 2 / STEPS_PER_METRE;

/** Says what keeps a healed and frozen world from being what it should have converged to. */
export class RestAudit {
  readonly #cluster: Cluster;
  readonly #bots: readonly Bot[];
  /** The numbers of the actions that were applied in any history, by entity and session. */
  readonly #applied = new Map<string, Set<string>>();

  constructor(cluster: Cluster, bots: readonly Bot[]) {
    this.#cluster = cluster;
    this.#bots = bots;
    cluster.tracers.add(({ kind, id, detail = "" }) => {
      if (kind !== "action") return;
      const key = `${id} ${detail.split(".")[0]}`;
      this.#applied.set(key, (this.#applied.get(key) ?? new Set<string>()).add(detail));
    });
  }

  *findings(): Iterable<Finding> {
    const residents = this.#cluster.residents();
    const records = new Map<string, EntityRecord>(residents.map(({ record }) => [record.id, record]));
    for (const { held, region, record } of residents) {
      if (held) yield ["G2", `the handoff of ${record.id} to ${region} never ended`, record.id, region];
    }
    for (const { alive, draining, address } of [...this.#cluster.workers, ...this.#cluster.gateways]) {
      if (alive && draining) yield ["G7", `${address} never finished its orderly stop`];
    }
    const awake = new Set(residents.map(({ region }) => region));
    for (const row of this.#cluster.storage.rows.rows()) {
      if (nameIn(row.key, "mail") !== null) yield* this.#mail(row);
      if (nameIn(row.key, "entity") !== null) yield* this.#row(row, records, awake);
    }
    for (const bot of this.#bots) yield* this.#player(bot, records);
  }

  *#mail({ key, shelf, value }: Row): Iterable<Finding> {
    const recipient = recipientOf(value as MailRecord);
    const [row] = this.#cluster.storage.rows.read([keyOf.entity(recipient)]);
    if (shelf === shelfOf.kept(recipient) && row?.shelf === shelfOf.offline) return;
    yield ["G6", `the durable message ${key} for ${recipient} is stuck on ${shelf}`, key, recipient];
  }

  *#row(
    { shelf, value }: Row,
    records: ReadonlyMap<string, EntityRecord>,
    awake: ReadonlySet<string>,
  ): Iterable<Finding> {
    const stored = value as EntityRecord;
    const { id } = stored;
    if (!isStored(this.#cluster.rules.catalog, stored)) return;
    const live = records.get(id);
    const region = [...awake].find((each) => shelf === shelfOf.residents(each) || shelf === shelfOf.arrivals(each));
    if (!live && region) yield ["G2", `${id} is stored on ${shelf}, but that region does not have it`, id, region];
    if (live && !(sameValue(live.state, stored.state) && sameValue(locationOf(live), locationOf(stored)))) {
      yield ["G7", `the row of ${id} never caught up with it`, id];
    }
  }

  *#player({ client, refusal, actionsSent }: Bot, records: ReadonlyMap<string, EntityRecord>): Iterable<Finding> {
    if (client?.status !== "connected") {
      yield ["G7", `a client cannot get back in${refusal ? `: ${refusal}` : ""}`, ...(client ? [idOf(client)] : [])];
      return;
    }
    const id = idOf(client);
    const own = records.get(id);
    if (!own) {
      yield ["G7", `${id} has a client, but no region runs it`, id];
      return;
    }
    const applied = this.#applied.get(`${id} ${own.player?.session}`)?.size ?? 0;
    if (applied > actionsSent || applied < actionsSent - this.#cluster.counters.commands_dropped)
      yield ["G4", `${id} applied ${applied} of the ${actionsSent} actions of its session`, id];
    yield* this.#view(client, own, records);
  }

  /** By brute force: no cells, no regions. */
  *#view(client: Client, own: EntityRecord, records: ReadonlyMap<string, EntityRecord>): Iterable<Finding> {
    const { atlas, catalog } = this.#cluster.rules;
    const eye = locationOf(own);
    const { viewRadius, depth } = atlas.space(eye.space);
    const wrong = (id: string, how: string): Finding => ["G8", `the client of ${own.id} ${how}`, id, own.id];
    for (const id of client.entities.keys()) if (!records.has(id)) yield wrong(id, `shows ${id}, which is nowhere`);
    for (const [id, record] of records) {
      const at = locationOf(record);
      const height = Math.sqrt(depth) * (at.z - eye.z);
      const distance = at.space === eye.space ? Math.hypot(at.x - eye.x, at.y - eye.y, height) : Infinity;
      const shown = client.entities.get(id);
      if (!shown) {
        if (distance < viewRadius - ROUNDING_METRES) yield wrong(id, `lacks ${id}, ${distance.toFixed(2)} m away`);
        continue;
      }
      if (distance > viewRadius + ROUNDING_METRES) yield wrong(id, `shows ${id}, ${distance.toFixed(2)} m away`);
      const { x, y, z } = shown.latest;
      const error = Math.hypot(x - at.x, y - at.y, z - at.z);
      if (error > (record === own ? 0 : ROUNDING_METRES)) yield wrong(id, `has ${id} ${error} m from where it is`);
      const twist = Math.hypot(wrap(shown.latest.pitch - at.pitch!), wrap(shown.latest.roll - at.roll!));
      if (twist > (2 * Math.PI) / STEPS_PER_TURN) yield wrong(id, `has ${id} tilted by ${twist} too much`);
      const { fields, publicCount, ownCount } = typeOfEntity(catalog, id)!;
      for (const { name } of fields.slice(0, record === own ? ownCount : publicCount)) {
        if (!sameValue(record.state[name], shown.state[name])) yield wrong(id, `has an outdated ${name} of ${id}`);
      }
    }
  }
}

function idOf(client: Client): string {
  return (client.me as Entity).id;
}
