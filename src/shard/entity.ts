import type { Id } from "../base/ids.ts";
import { type EntityType, typeOfEntity } from "../game/catalog.ts";
import type { Behaviour } from "../game/handlers/behaviour.ts";
import type { Change } from "../ports/store.ts";
import type { BaseRecord, RunningTask, Timer } from "../protocol/rows/entities.ts";
import { checkKnownFields, diffWithin } from "../schema/diff.ts";
import type { Plain } from "../schema/field.ts";
import { applyPatch, copyValue, type Patch } from "../schema/patch.ts";
import { carryRemoved, collectRemoved, restoreRemoved } from "../schema/removed.ts";
import type { ShardContext } from "./context.ts";
import { LargeFields } from "./ownership/large-fields.ts";
import type { Hold } from "./transfer/arrivals.ts";

/** The bits of an entity's dirty mask. Only its own mutators set them, and whoever acts on a bit clears it. */
export const DIRTY = {
  /** Its row must be written in the next commit. */
  row: 1,
  /** It has changed only in ways that a crash may undo for up to a second, such as by walking. */
  progress: 2,
  /** Observers have yet to be told of its pose, and of its having jumped there. */
  pose: 4,
  jump: 8,
} as const;

/** The key to the fields that decide who owns an entity. Only `shard/` may import it. */
export const OWNERSHIP = Symbol("ownership");

interface EntityOwnership {
  generation: number;
  hop: number;
  /** The version that its row has once the commits made so far have landed. Null if it has no row. */
  rowVersion: string | null;
  hold: Hold | null;
  present: boolean;
}

/** A change to the state field with this index. */
export interface StateChange {
  readonly index: number;
  readonly patch: Patch;
}

const NO_BEHAVIOUR: Behaviour = {};

function firstDueMs(pending: readonly { readonly dueMs: number }[]): number {
  let first = Infinity;
  for (const { dueMs } of pending) first = Math.min(first, dueMs);
  return first;
}

/** An entity in the shard that owns it. Its timers and tasks are replaced and never changed, so a record can share them. */
export abstract class ShardEntity {
  readonly id: Id;
  readonly type: EntityType;
  readonly behaviour: Behaviour;
  /** Whose share of each bounded table it uses: that of whoever caused its spawn, or else its own. */
  readonly originator: Id;
  readonly [OWNERSHIP]: EntityOwnership;
  /** Set while a player watches it. */
  onChange: ((changes: readonly StateChange[]) => void) | null = null;
  #dirty = 0;
  #state: Plain;
  #timers: readonly Timer[] = [];
  #tasks: readonly RunningTask[] = [];
  #dueMs = Infinity;
  #started: boolean;
  /** Whether its state holds fields that the game has removed. */
  readonly #hasRemoved: boolean;
  readonly #hiddenTimers: BaseRecord["hiddenTimers"];
  /** Null for a type that has no list, map or record. */
  readonly #largeFields: LargeFields | null;

  constructor({ catalog, world }: ShardContext["rules"], record: BaseRecord) {
    const { id, generation, hop, state, removed } = record;
    this.id = id;
    this.originator = record.originator ?? id;
    this.type = typeOfEntity(catalog, id)!;
    this.behaviour = world.behaviours.get(this.type.name) ?? NO_BEHAVIOUR;
    this[OWNERSHIP] = { generation, hop, rowVersion: null, hold: null, present: false };
    this.#hasRemoved = removed !== undefined;
    this.#hiddenTimers = record.hiddenTimers;
    this.#state = removed ? restoreRemoved(state, removed, "hidden") : copyValue(state);
    this.#largeFields = this.type.state.containers!.length > 0 ? new LargeFields(id, record.logs) : null;
    this.#started = record.started;
    this.schedule(record.timers, record.tasks);
    this.#dirty = 0;
  }

  get generation(): number {
    return this[OWNERSHIP].generation;
  }

  get hop(): number {
    return this[OWNERSHIP].hop;
  }

  /** Not null while the commit that hands the entity to this shard has yet to land. */
  get hold(): Hold | null {
    return this[OWNERSHIP].hold;
  }

  /** False once it has left this shard, for any reason. */
  get present(): boolean {
    return this[OWNERSHIP].present;
  }

  /** Whether it has a row while it lives. */
  get stored(): boolean {
    return this.type.stored;
  }

  /** A change replaces this object, but changes the containers within it in place. */
  get state(): Plain {
    return this.#state;
  }

  get timers(): readonly Timer[] {
    return this.#timers;
  }

  get tasks(): readonly RunningTask[] {
    return this.#tasks;
  }

  /** When its first timer is due, or its first task's time is up. */
  get dueMs(): number {
    return this.#dueMs;
  }

  /** Whether its `start` handler has had its turn. */
  get started(): boolean {
    return this.#started;
  }

  isDirty(bits: number): boolean {
    return (this.#dirty & bits) !== 0;
  }

  clean(bits: number): void {
    this.#dirty &= ~bits;
  }

  /** For an entity that has to be stored together with something else, whether or not it has changed. */
  requireRow(): void {
    this.mark(DIRTY.row);
  }

  /** How a draft of its state differs from the state. This throws unless every value fits its type. */
  changesIn(draft: Plain): StateChange[] | null {
    const { fields, state: codec } = this.type;
    let changes: StateChange[] | null = null;
    checkKnownFields(codec, draft);
    for (let index = 0; index < fields.length; index++) {
      const field = fields[index]!;
      const [was, given] = [this.#state[field.name], draft[field.name]];
      let patch = was !== given && diffWithin(field.codec, was, given, field.path);
      if (!patch) continue;
      // A patch knows nothing of the removed fields that belong to the items of a list.
      if (this.#hasRemoved) {
        patch = { set: field.codec.check(given) };
        carryRemoved(field.codec, was, patch.set);
      }
      changes ??= [];
      changes.push({ index, patch });
    }
    return changes;
  }

  changeState(changes: readonly StateChange[]): void {
    const state = { ...this.#state };
    for (const { index, patch } of changes) {
      const { name } = this.type.fields[index]!;
      state[name] = applyPatch(state[name], patch);
      this.#largeFields?.changed(name, patch);
    }
    this.#state = state;
    this.onChange?.(changes);
    this.mark(DIRTY.row);
  }

  schedule(timers: readonly Timer[], tasks: readonly RunningTask[]): void {
    this.#timers = timers;
    this.#tasks = tasks;
    this.#dueMs = Math.min(firstDueMs(timers), firstDueMs(tasks));
    this.mark(DIRTY.row);
  }

  setStarted(): void {
    this.#started = true;
    this.mark(DIRTY.row);
  }

  /** Called when its row has been put into a commit. */
  saved(): void {
    this.clean(DIRTY.row | DIRTY.progress);
  }

  /** Adds the changes that store its large fields. Its own row must go into the same commit. */
  saveLargeFields(changes: Change[], newVersion: () => string): void {
    for (const { name } of this.type.state.containers!)
      this.#largeFields!.save(changes, name, this.#state[name], newVersion);
  }

  deleteLargeFields(changes: Change[]): void {
    this.#largeFields?.delete(changes);
  }

  /** All of the entity. The record shares the containers of the state, so copy that to keep it past the next handler. */
  record(): BaseRecord {
    const { id, generation, hop, state, timers, tasks, started, originator } = this;
    const logs = this.#largeFields?.logs;
    const origin = originator !== id && { originator };
    const hidden = this.#hiddenTimers && { hiddenTimers: this.#hiddenTimers };
    const record = { id, generation, hop, state, timers, tasks, started, ...(logs && { logs }), ...origin, ...hidden };
    return this.#hasRemoved ? { ...record, removed: collectRemoved(state) } : record;
  }

  protected mark(bits: number): void {
    this.#dirty |= bits;
  }
}
