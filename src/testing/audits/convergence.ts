import type { Client, Entity } from "../../client/types.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import { wrap } from "../../geometry/rotation.ts";
import type { Row } from "../../ports/store.ts";
import { type BaseRecord, type EntityRecord, isStored, locationOf } from "../../protocol/rows/entities.ts";
import { type DurableRecord, indexKeyOf, keyOf, nameIn, recipientOf } from "../../protocol/rows/rows.ts";
import { STEPS_PER_TURN } from "../../protocol/wire/constants.ts";
import { type Descriptor, sameValue } from "../../schema/field.ts";
import type { SimulatedBot } from "../simulator/bot.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { type Appearance, expectedViewOf, ROUNDING_METRES } from "./expected-view.ts";

/** The guarantee, the message, and whose history to show. */
export type Finding = readonly [guarantee: string, message: string, ...subjects: string[]];

const SOON_MS = 8000;

/** Finds what is still wrong in a world whose faults have ended and whose game code is frozen. */
export class ConvergenceAudit {
  readonly #cluster: Cluster;
  readonly #bots: readonly SimulatedBot[];
  /** The numbers of the actions that were applied in any history, by entity and session. */
  readonly #applied = new Map<string, Set<string>>();
  #timersDueByMs = Infinity;

  constructor(cluster: Cluster, bots: readonly SimulatedBot[]) {
    this.#cluster = cluster;
    this.#bots = bots;
    cluster.tracers.add(({ kind, id, detail = "" }) => {
      if (kind !== "action") return;
      const key = `${id} ${detail.split(".")[0]}`;
      this.#applied.set(key, (this.#applied.get(key) ?? new Set<string>()).add(detail));
    });
  }

  *findings(): Iterable<Finding> {
    this.#timersDueByMs = Math.min(this.#timersDueByMs, this.#cluster.timeline.now + SOON_MS);
    const residents = this.#cluster.residents();
    const records = new Map<string, EntityRecord>(residents.map(({ record }) => [record.id, record]));
    for (const { held, region, record } of residents) {
      if (held) yield ["G2", `the handoff of ${record.id} to ${region} never ended`, record.id, region];
    }
    for (const { alive, draining, address } of [...this.#cluster.workers, ...this.#cluster.gateways]) {
      if (alive && draining) yield ["G7", `${address} never finished its orderly stop`];
    }
    for (const { alive, address, member } of this.#cluster.workers) {
      const stuck = alive && member?.gauges().queued_link_items;
      if (stuck) yield ["G2", `${address} has ${stuck} handoffs and messages that no other region ever took`];
    }
    const awake = new Set(residents.map(({ region }) => region));
    for (const row of this.#cluster.storage.rows.peekAll()) {
      if (nameIn(row.key, "durable") !== null) yield* this.#durableMessage(row);
      if (nameIn(row.key, "entity") !== null) yield* this.#row(row, records, awake);
    }
    for (const bot of this.#bots) yield* this.#player(bot, records);
    for (const { requests } of this.#bots) yield* requests.findings();
    yield* this.#presence(records);
    yield* this.#services();
  }

  /** The timers of services are checked with their rows, since most services are not in memory. */
  *#services(): Iterable<Finding> {
    const { workers, storage } = this.#cluster;
    const holders = new Map<string, string>();
    for (const { alive, address, member } of workers) {
      for (const { id, state } of alive && member ? member.services() : []) {
        if (holders.has(id)) yield ["G2", `${id} is on both ${holders.get(id)} and ${address}`, id];
        holders.set(id, address);
        const stored = storage.rows.peek(keyOf.entity(id))?.value as BaseRecord | undefined;
        if (!stored || !sameValue(state, this.#cluster.completed(stored).state)) {
          yield ["G7", `the row of ${id} never caught up with it`, id];
        }
      }
    }
  }

  *#durableMessage({ key, indexKey, value }: Row): Iterable<Finding> {
    // It has been reported already.
    if (indexKey === indexKeyOf.deadLetters) return;
    const recipient = recipientOf(value as DurableRecord);
    const row = this.#cluster.storage.rows.peek(keyOf.entity(recipient));
    if (indexKey === indexKeyOf.offlineMessages(recipient) && row?.indexKey === indexKeyOf.offline) return;
    yield ["G6", `the durable message ${key} for ${recipient} is stuck on ${indexKey}`, key, recipient];
  }

  *#row(
    { indexKey, value }: Row,
    records: ReadonlyMap<string, EntityRecord>,
    awake: ReadonlySet<string>,
  ): Iterable<Finding> {
    const stored = this.#cluster.completed(value as EntityRecord);
    const { id } = stored;
    if (!isStored(this.#cluster.rules.catalog, stored)) return;
    const live = records.get(id);
    if (indexKey !== indexKeyOf.offline) yield* this.#timers(live ?? stored);
    const region = [...awake].find(
      (each) => indexKey === indexKeyOf.residents(each) || indexKey === indexKeyOf.arrivals(each),
    );
    if (!live && region) yield ["G2", `${id} is stored on ${indexKey}, but that region does not have it`, id, region];
    if (live && !(sameValue(live.state, stored.state) && sameValue(locationOf(live), locationOf(stored)))) {
      yield ["G7", `the row of ${id} never caught up with it`, id];
    }
  }

  *#timers({ id, started, timers, tasks, player }: EntityRecord): Iterable<Finding> {
    const { rules } = this.#cluster;
    const type = typeOfEntity(rules.catalog, id)!;
    const { start, lazyTimers = [] } = rules.world.behaviours.get(type.name) ?? {};
    for (const { name, ask } of tasks) if (ask) yield ["requests", `${id} never got the outcome of ${name}`, id];
    if (player || !type.stored) return;
    if (start && !started) yield ["G13", `${id} never started`, id];
    for (const { name, dueMs } of timers) {
      // The audit waits for a timer that is due soon, so that a sleeping region has to wake up for it.
      if (dueMs < this.#timersDueByMs && !lazyTimers.includes(name)) {
        yield ["G13", `the timer ${name} of ${id} never fired`, id];
      }
    }
  }

  *#player(
    { client, refusal, actionsSent }: SimulatedBot,
    records: ReadonlyMap<string, EntityRecord>,
  ): Iterable<Finding> {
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

  /** Checks a client's view by brute force, without cells or regions. */
  *#view(client: Client, own: EntityRecord, records: ReadonlyMap<string, EntityRecord>): Iterable<Finding> {
    const { rules } = this.#cluster;
    const { catalog } = rules;
    const wrong = (id: string, how: string): Finding => ["G8", `the client of ${own.id} ${how}`, id, own.id];
    const unexplained = new Set<Entity>(client.entities.values());
    const appearancesOf = expectedViewOf(rules, own, records.values());
    for (const [id, record] of records) {
      const ways = appearancesOf(record);
      const local = ways.filter(({ foreign }) => !foreign);
      // Only the first certain way counts. Another world's entity has another id, so it is known by where it stands.
      const allowed = local.slice(0, local.findIndex(({ certain }) => certain) + 1 || undefined);
      const claims = [{ ways: allowed, candidates: [client.entities.get(id)] }];
      for (const way of ways) {
        if (way.foreign)
          claims.push({ ways: [way], candidates: [...unexplained].filter((other) => !records.has(other.id)) });
      }
      const { fields, publicCount, ownCount, name: type } = typeOfEntity(catalog, id)!;
      for (const { ways, candidates } of claims) {
        const exact = record === own && !ways[0]?.foreign;
        const known = fields.slice(0, exact ? ownCount : publicCount);
        const fits = (shown: Entity | undefined): boolean =>
          shown?.type === type &&
          ways.some((way) => isShownAs(shown, way, exact)) &&
          known.every(
            ({ name, codec }) =>
              (ways[0]!.foreign && hasRef(codec.descriptor)) || sameValue(record.state[name], shown.state[name]),
          );
        const shown = candidates.find(fits);
        if (shown) unexplained.delete(shown);
        else if (ways.some(({ certain }) => certain))
          yield wrong(id, `lacks ${id} as it is, by ${JSON.stringify(ways)}`);
      }
    }
    for (const { id, portal, latest } of unexplained) {
      yield wrong(id, `shows ${id} as it is not, at ${JSON.stringify({ ...latest, portal })}`);
    }
  }

  *#presence(records: ReadonlyMap<string, EntityRecord>): Iterable<Finding> {
    for (const { alive, address, member } of this.#cluster.workers) {
      for (const { id, player, space } of alive && member ? records.values() : []) {
        const presence = member!.directory.get(id);
        if (!player?.gateway || (presence?.name === player.profile.name && presence.space === space.split("#")[0]))
          continue;
        yield ["directory", `${address} lists ${id} as ${JSON.stringify(presence)}`, id];
      }
    }
  }
}

function isShownAs({ latest, portal }: Entity, { at, ...way }: Appearance, exact: boolean): boolean {
  const error = Math.hypot(latest.x - at.x, latest.y - at.y, latest.z - at.z);
  const twist = Math.hypot(wrap(latest.pitch - at.pitch!), wrap(latest.roll - at.roll!));
  return portal === way.portal && error <= (exact ? 0 : ROUNDING_METRES) && twist <= (2 * Math.PI) / STEPS_PER_TURN;
}

function hasRef(descriptor: Descriptor): boolean {
  return JSON.stringify(descriptor).includes('"kind":"ref"');
}

function idOf(client: Client): string {
  return (client.me as Entity).id;
}
