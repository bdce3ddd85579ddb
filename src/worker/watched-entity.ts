import { Writer } from "../base/bytes.ts";
import type { OwnershipVersion } from "../base/ids.ts";
import type { TargetStatus, TargetUpdate } from "../protocol/cluster/watching.ts";
import { encodeWhole } from "../protocol/wire/field-value.ts";
import { type FieldBytes, writeFields } from "../protocol/wire/fields.ts";
import type { Patch } from "../schema/patch.ts";
import { writePatch } from "../schema/patch-codec.ts";
import { DIRTY, type ShardEntity } from "../shard/entity.ts";
import type { HeldShard } from "./held-shards.ts";

const scratch = new Writer();

/** One stay of a watched entity in one shard, and the updates that describe it. */
export class WatchedEntity {
  readonly entity: ShardEntity;
  /** As of its arrival. Leaving raises the entity's own hop to that of its next owner. */
  readonly version: OwnershipVersion;
  readonly #shard: HeldShard;
  /** By the index of a public field, its patches since the last update. */
  readonly #patches = new Map<number, Patch[]>();
  #status: TargetStatus | null = null;
  /** For a service that has started, the number of a commit by which it has a row. */
  #storedSerial: number | null = null;
  #hasEnded = false;

  constructor(shard: HeldShard, entity: ShardEntity) {
    this.entity = entity;
    this.version = { generation: entity.generation, hop: entity.hop };
    this.#shard = shard;
    entity.onChange = (changes): void => {
      for (const { index, patch } of changes) {
        if (index < entity.type.publicCount && !this.#patches.get(index)?.push(patch))
          this.#patches.set(index, [patch]);
      }
    };
  }

  dispose(): void {
    this.entity.onChange = null;
  }

  /** What has changed since the last call. Call it in each tick, and before `whole`. */
  takePatch(): TargetUpdate | null {
    const status = this.#currentStatus();
    if (this.#patches.size === 0 && status === this.#status) return null;
    const fields: FieldBytes = [];
    for (const [index, patches] of this.#patches) {
      const { name, codec } = this.entity.type.fields[index]!;
      const isWhole = patches.some((patch) => "set" in patch);
      for (const patch of isWhole ? [{ set: this.entity.state[name] }] : patches) writePatch(scratch, codec, patch);
      fields[index] = scratch.take();
    }
    this.#patches.clear();
    this.#status = status;
    writeFields(scratch, fields);
    return { kind: "patch", id: this.entity.id, status, fields: scratch.take() };
  }

  whole(): TargetUpdate {
    const { id, type, state } = this.entity;
    writeFields(
      scratch,
      type.fields.slice(0, type.publicCount).map(({ name, codec }) => encodeWhole(codec, state[name])),
    );
    return { kind: "whole", id, version: this.version, status: this.#status!, fields: scratch.take() };
  }

  /**
   * The last update, once the entity has left and the store has caught up with that. Gateways then read its row, which
   * would otherwise show them an older state.
   */
  departure(): TargetUpdate | null {
    const { ownership, forwarding } = this.#shard;
    const { id, present, stored, hold } = this.entity;
    const isIdle = ownership.inFlightSinceMs === null;
    if (ownership.phase === "closed") return isIdle ? { kind: "left", id, final: false } : null;
    if (present) return null;
    const address = forwarding.get(id);
    this.#hasEnded ||= address?.region === null;
    const isSaved = (serial: number): boolean => serial <= ownership.landedSerial || (isIdle && ownership.batch.empty);
    if (stored && address && (hold || !isSaved(address.serial))) return null;
    return { kind: "left", id, final: this.#hasEnded };
  }

  #currentStatus(): TargetStatus {
    const { entity } = this;
    const { ownership } = this.#shard;
    if (!entity.type.isService || !entity.present) return "live";
    if (!entity.started) return "blank";
    // A commit that was refused counts as landed, but it also closes the shard.
    if (ownership.phase === "closed") return "live";
    this.#storedSerial ??= ownership.record.serial + Number(entity.isDirty(DIRTY.row));
    return ownership.landedSerial >= this.#storedSerial ? "stored" : "live";
  }
}
