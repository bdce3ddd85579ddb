import { compareVersions, isServiceId } from "../../base/ids.ts";
import type { Trace } from "../../ports/host.ts";
import type { Change, Row } from "../../ports/store.ts";
import { type EntityRecord, entityVersion, isStored } from "../../protocol/rows/entities.ts";
import { keyOfLogRow } from "../../protocol/rows/field-logs.ts";
import { revisionOf } from "../../protocol/rows/revisions.ts";
import {
  type DurableRecord,
  indexKeyOf,
  keyOf,
  nameIn,
  regionOfIndexKey,
  type ShardRecord,
} from "../../protocol/rows/rows.ts";
import { homeShardOf } from "../../protocol/rows/services.ts";
import { charactersOf, type UserRecord } from "../../protocol/rows/users.ts";
import { sameValue } from "../../schema/field.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { type AppliedCommit, START_UP } from "../simulator/storage.ts";

const NEXT_STAGES: Readonly<Record<DurableRecord["stage"], readonly DurableRecord["stage"][]>> = {
  sent: ["sent", "delivered", "returned", "dead"],
  delivered: ["delivered"],
  returned: ["returned", "orphaned", "dead"],
  orphaned: ["orphaned", "dead"],
  dead: [],
};

/** Checks that each applied commit was made by the owner of its rows, whatever conditions the commit itself carried. */
export class StoreAudit {
  readonly #cluster: Cluster;
  readonly #despawned = new Set<string>();
  readonly #deleted = new Set<string>();
  /** Each entity's id with each version that its row once had and no longer has. */
  readonly #superseded = new Set<string>();
  /** The last epoch of each region whose row has been deleted. */
  readonly #lastEpochs = new Map<string, number>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    cluster.tracers.add(({ kind, id }) => kind === "despawn" && this.#despawned.add(id!));
    cluster.tracers.add((step) => step.kind === "arrive" && this.#arrived(step));
    cluster.storage.watchers.add((commit) => this.#onCommit(commit));
  }

  /**
   * An old offer is no violation on a worker whose region has been taken over, since that worker cannot know better.
   */
  #arrived({ id, generation, hop, region, epoch }: Trace): void {
    const version = entityVersion({ generation: generation!, hop: hop! });
    if (!this.#superseded.has(`${id} ${version}`) || this.#cluster.regionRecord(region)?.epoch !== epoch) return;
    this.#cluster.journal.violate("G2", `an old offer brought ${id} to ${region} again, as ${version}`, id!, region);
  }

  #onCommit({ writer, changes, before }: AppliedCommit): void {
    const former = new Map(before.map((row) => [row?.key, row]));
    const owns = (region: string): boolean =>
      [former.get(keyOf.region(region))?.value as ShardRecord | undefined, this.#cluster.regionRecord(region)].some(
        (record) => record?.worker === writer,
      );
    for (const change of changes) {
      if (change.put === undefined) continue;
      const was = former.get(change.key);
      const [region, id] = [nameIn(change.key, "region"), nameIn(change.key, "entity")];
      if (region !== null) this.#region(region, writer, change, was);
      if (id !== null) this.#entity(id, writer, change, was, owns);
      if (id !== null) this.#fieldLogs(id, writer, change, was);
      const moving = change.put && nameIn(change.key, "progress");
      if (moving && !owns(moving)) {
        this.#cluster.journal.violate(
          "G1",
          `${writer} wrote progress for ${moving}, a region that it does not hold`,
          moving,
        );
      }
      if (nameIn(change.key, "durable") !== null) this.#durableMessage(writer, change, was);
    }
  }

  #region(region: string, writer: string, { put }: Change, row: Row | undefined): void {
    const was = row?.value as ShardRecord | undefined;
    const now = put?.value as ShardRecord | undefined;
    if (was && !now && row?.indexKey === indexKeyOf.sleeping) this.#lastEpochs.set(region, was.epoch);
    if (!was && now && now.epoch <= (this.#lastEpochs.get(region) ?? -Infinity)) {
      this.#cluster.journal.violate(
        "G1",
        `${writer} woke ${region} at epoch ${now.epoch}, which is no new one`,
        region,
      );
    }
    if (!was || !now || now.epoch > was.epoch) return;
    if (now.epoch === was.epoch && was.worker === writer && now.serial > was.serial) return;
    this.#cluster.journal.violate(
      "G1",
      `${writer} wrote ${region} at epoch ${now.epoch}, commit ${now.serial}, ` +
        `when it was ${was.worker ?? "nobody"}'s at epoch ${was.epoch}, commit ${was.serial}`,
      region,
    );
  }

  #entity(id: string, writer: string, change: Change, row: Row | undefined, owns: (region: string) => boolean): void {
    const { journal, rules } = this.#cluster;
    const { put } = change;
    if (put?.indexKey !== row?.indexKey || put?.version !== row?.version) {
      journal.note(id, put ? `stored as ${put.version} on ${put.indexKey} by ${writer}` : `row deleted by ${writer}`);
    }
    if (row && put?.version !== row.version) this.#superseded.add(`${id} ${row.version}`);
    const owner = homeShardOf(id) ?? (row && regionOfIndexKey(row.indexKey));
    // No shard holds a row of an earlier revision, or any row while the store is being switched.
    const isMigration = row !== undefined && revisionOf(row) < this.#cluster.revision;
    if (owner && !owns(owner) && !isMigration && writer !== START_UP) {
      journal.violate(
        "G1",
        `${writer} wrote ${id}, which belongs to ${owner}, a region that it does not hold`,
        id,
        owner,
      );
    }
    if (row && put && compareVersions(put.value as EntityRecord, row.value as EntityRecord) < 0) {
      journal.violate("G1", `${writer} wrote ${id} as ${put.version} over its later self ${row.version}`, id);
    }
    const record = (put ?? row)?.value as EntityRecord | undefined;
    if (record?.player) this.#oneCharacter(record.player.user, writer);
    if (!record || !isStored(rules.catalog, record)) return;
    if (put && this.#deleted.has(id) && !isServiceId(id))
      journal.violate("G2", `${id} came back after its row was deleted`, id);
    if (put || !row || isMigration || writer === START_UP) return;
    this.#deleted.add(id);
    const user = record.player && this.#cluster.storage.rows.peek(keyOf.user(record.player.user));
    if (user?.indexKey === indexKeyOf.erasing && row.indexKey === indexKeyOf.offline) return;
    if (!this.#despawned.has(id)) journal.violate("G2", `${writer} deleted ${id}, which never despawned`, id);
  }

  #oneCharacter(user: string, writer: string): void {
    const { storage, journal } = this.#cluster;
    const online = charactersOf(storage.rows.peek(keyOf.user(user))?.value as UserRecord | undefined)
      .map(({ id }) => id)
      .filter((id) => (storage.rows.peek(keyOf.entity(id))?.indexKey ?? indexKeyOf.offline) !== indexKeyOf.offline);
    if (online.length > 1)
      journal.violate("G2", `${writer} left ${online.join(" and ")} of one user in the world`, ...online);
  }

  /** Each log of an entity must end exactly where the entity's row says. */
  #fieldLogs(id: string, writer: string, { put }: Change, row: Row | undefined): void {
    const { storage, journal } = this.#cluster;
    const [before, after] = [row, put].map((each) => (each?.value as EntityRecord | undefined)?.logs);
    if (sameValue(before, after)) return;
    for (const field of Object.keys({ ...before, ...after })) {
      const { rows = 0, version } = after?.[field] ?? {};
      const versionAt = (number: number): unknown => storage.rows.peek(keyOfLogRow(id, field, number))?.version;
      if (versionAt(rows - 1) === version && versionAt(rows) === undefined) continue;
      journal.violate("G2", `${writer} stored ${id} with the wrong log for ${field}`, id);
    }
  }

  #durableMessage(writer: string, { key, put }: Change, row: Row | undefined): void {
    const { journal } = this.#cluster;
    const was = row?.value as DurableRecord | undefined;
    const now = put?.value as DurableRecord | undefined;
    journal.note(key, now ? `${now.name} from ${now.from} to ${now.to}: ${now.stage}, on ${put?.indexKey}` : "deleted");
    if (now?.stage === "dead") {
      const message = `the durable message ${now.name} from ${now.from} to ${now.to} is a dead letter: ${now.reason}`;
      journal.violate("G6", message, key, now.from, now.to);
    }
    if (now && (this.#deleted.has(key) || (was && !NEXT_STAGES[was.stage].includes(now.stage)))) {
      journal.violate("G6", `${writer} stored ${key} as ${now.stage} after it was settled`, key, now.to);
    }
    if (was && !now) this.#deleted.add(key);
  }
}
