import { Reader } from "../../base/bytes.ts";
import { compareVersions, type Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { FLAG } from "../../feed/table.ts";
import type { TargetSubscriber } from "../../feed/target-feed.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { TargetChanges, TargetUpdate } from "../../protocol/cluster/watching.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { homeShardOf } from "../../protocol/rows/services.ts";
import { encodeWhole } from "../../protocol/wire/field-value.ts";
import { readFields } from "../../protocol/wire/fields.ts";
import { VisibilityFilters } from "../interest/visibility.ts";
import { RowReader } from "./row-reader.ts";
import { Target, type Watcher } from "./target.ts";

/** The entities that a gateway's players watch. Each one's state comes from the worker that has it, or else from its row. */
export class Targets implements TargetSubscriber {
  readonly filters: VisibilityFilters;
  readonly #member: MemberContext;
  readonly #reader: RowReader;
  readonly #targets = new Map<string, Target>();
  readonly #freeRows: number[] = [];
  /** The targets that the workers have yet to be told of, and those that have lost their last watcher since then. */
  readonly #added = new Set<Target>();
  readonly #unwatched = new Set<Target>();
  /** The services that no worker is publishing, each with its shard. */
  readonly #unloaded = new Map<Target, string>();
  /** The targets that have changed since the last round. */
  readonly #changed = new Set<Target>();

  constructor(member: MemberContext) {
    this.filters = new VisibilityFilters(member.rules, member.host, member.monitor);
    this.#member = member;
    this.#reader = new RowReader(member, (target, record) => this.#takeRow(target, record));
    member.monitor.onChange.push(() => {
      for (const target of this.#targets.values()) this.#changed.add(target);
    });
  }

  get size(): number {
    return this.#targets.size;
  }

  watchersOf(id: string): Iterable<Watcher> {
    return this.#targets.get(id)?.watchers ?? [];
  }

  /** Gives the target with this id. The caller must add a watcher to it. */
  open(id: Id, type: EntityType): Target {
    let target = this.#targets.get(id);
    if (target) return target;
    target = new Target(id, type, this.#freeRows.pop() ?? this.#targets.size);
    this.#targets.set(id, target);
    this.#added.add(target);
    // A worker that has the entity answers sooner than this, which saves the read.
    this.#seek(target, TIMES.retryMs);
    return target;
  }

  release(target: Target, watcher: Watcher): void {
    target.watchers.delete(watcher);
    if (target.watchers.size === 0) this.#unwatched.add(target);
  }

  takeChanges(): TargetChanges | undefined {
    if (this.#added.size + this.#unwatched.size === 0) return undefined;
    const remove: Id[] = [];
    for (const target of this.#unwatched) {
      if (target.watchers.size > 0) continue;
      if (!this.#added.delete(target)) remove.push(target.id);
      this.#stopSeeking(target);
      this.#targets.delete(target.id);
      this.#changed.delete(target);
      this.#freeRows.push(target.row);
      this.filters.forget(target.row);
    }
    const add = Array.from(this.#added, ({ id }) => id);
    this.#added.clear();
    this.#unwatched.clear();
    return { add, remove };
  }

  all(): Id[] {
    return Array.from(this.#targets.values(), ({ id }) => id);
  }

  /** That worker may also have had a target for a while, or have it now, without this gateway hearing of it. */
  feedEnded(worker: string): void {
    for (const target of this.#targets.values()) {
      if (target.source === worker || target.source === null) this.#seek(target, TIMES.limboMs);
    }
  }

  apply(worker: string, update: TargetUpdate): void {
    const target = this.#targets.get(update.id);
    if (!target) return;
    if (update.kind === "whole" && compareVersions(update.version, target.version) >= 0) {
      target.source = worker;
      target.version = update.version;
      this.#stopSeeking(target);
    }
    // An earlier owner may not know yet that it has lost the entity.
    else if (update.kind === "whole" || target.source !== worker) return;
    if (update.kind === "left") {
      if (update.final && target.type.isService) for (const watcher of target.watchers) watcher.deleted();
      this.#seek(target, update.final ? 0 : TIMES.limboMs);
      return;
    }
    readFields(new Reader(update.fields), (index, bytes) => target.fields.update(index, bytes));
    this.#fieldsChanged(target);
    this.#setStatus(target, update.status);
  }

  /** Call it in each tick, after the timers. */
  pump(): void {
    this.#reader.read();
    for (const shard of this.#unloaded.values()) this.#member.requestHolder(shard, false);
  }

  /** Call it before each round's frames are written. */
  beginRound(): void {
    if (this.#changed.size === 0) return;
    for (const target of this.#changed) {
      target.encodeChanges();
      for (const watcher of target.watchers) watcher.changed();
    }
    this.#changed.clear();
  }

  /** For a target without a source. It keeps its state meanwhile, so a handoff or a recovery does not make it blink. */
  #seek(target: Target, readAfterMs: number): void {
    const home = homeShardOf(target.id);
    target.source = null;
    target.absentSinceMs = Infinity;
    if (home === null) this.#reader.start(target, readAfterMs);
    else this.#unloaded.set(target, home);
  }

  #stopSeeking(target: Target): void {
    this.#reader.stop(target);
    this.#unloaded.delete(target);
  }

  #takeRow(target: Target, record: BaseRecord | null): void {
    const { type, fields } = target;
    if (!record) this.#setStatus(target, "missing");
    else if (!record.started && this.#member.rules.world.behaviours.get(type.name)?.start) {
      this.#setStatus(target, "unstarted");
    } else {
      for (const [index, { name, codec }] of type.fields.slice(0, type.publicCount).entries())
        fields.update(index, encodeWhole(codec, record.state[name]));
      this.#fieldsChanged(target);
      this.#setStatus(target, "live");
    }
  }

  /** The filters learn of it at once, since the events of the same batch must follow the new answers. */
  #fieldsChanged(target: Target): void {
    if (!target.hasFields) this.filters.update(target, FLAG.new);
    else if (target.fields.changes) this.filters.update(target, FLAG.fields);
    target.hasFields = true;
  }

  #setStatus(target: Target, status: Target["status"]): void {
    const isAbsent = status === "blank" || status === "missing";
    target.absentSinceMs = isAbsent ? Math.min(target.absentSinceMs, this.#member.host.steady()) : Infinity;
    target.status = status;
    this.#changed.add(target);
  }
}
