import { InputError, messageOf, quote } from "../../base/errors.ts";
import { type Id, isServiceId, nobodyOf, typeOfId } from "../../base/ids.ts";
import { checkSync } from "../../base/sync.ts";
import { ERASE_MESSAGE } from "../../game/admin.ts";
import { type Catalog, type EntityType, typeOfEntity } from "../../game/catalog.ts";
import type { RequestOutcome } from "../../game/requests.ts";
import type { Rules } from "../../game/rules.ts";
import { START_MESSAGE } from "../../game/services.ts";
import type { Migration } from "../../game/setup.ts";
import type { EntityMessage } from "../../protocol/cluster/shard.ts";
import type { BaseRecord, EntityRecord, HiddenTimer, RunningTask, Timer } from "../../protocol/rows/entities.ts";
import { type Continuation, withOutcome } from "../../protocol/rows/requests.ts";
import type { DurableRecord } from "../../protocol/rows/rows.ts";
import { isTaskOutcome } from "../../protocol/rows/task-outcomes.ts";
import type { Plain } from "../../schema/field.ts";
import { collectRemoved, type RemovedFields, restoreRemoved } from "../../schema/removed.ts";
import { Conversion, Mismatch } from "./conversion.ts";
import type { RevisionHistory } from "./history.ts";
import { isKeptPath, migrationKeyOf } from "./shape.ts";

const FAILED: RequestOutcome = { ok: false, error: "failed" };

interface Stored {
  readonly value: Plain;
  readonly removed?: RemovedFields;
}

/** A stored value cannot be made to fit the game. */
export class MigrationError extends InputError {
  /** The key by which a migration names the value. */
  readonly key: string;
  /** Whether the value fitted until the latest revision. */
  isNew = true;

  constructor(key: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.key = key;
  }
}

/** The game has gone back to a definition without the value's type. The value is kept for when that type returns. */
export class HiddenType extends Error {}

/** Makes values of earlier revisions fit the game. Each method gives null for what a migration deleted, or throws. */
export class Migrator {
  readonly history: RevisionHistory;
  /** The paths of the stored fields that the latest revision has removed. */
  readonly removed = new Set<string>();
  /** The keys of the values that the latest revision has converted or deleted without an error. */
  readonly succeeded = new Set<string>();
  readonly #catalog: Catalog;
  readonly #migrations: readonly Migration[];

  constructor({ catalog, world }: Pick<Rules, "catalog" | "world">, history: RevisionHistory) {
    this.history = history;
    this.#catalog = catalog;
    this.#migrations = world.options.migrations ?? [];
  }

  /** The record must have its large fields. */
  entity<R extends BaseRecord & Partial<Pick<EntityRecord, "player">>>(stored: R): R | null {
    const { id, revision: from = 0, removed, hiddenTimers = [], ...rest } = stored;
    const name = typeOfId(id);
    const state = this.#convert(`${name}.state`, { value: stored.state, removed }, id, from);
    if (!state) return null;
    const { player } = typeOfStored(this.#catalog, id)!;
    if (player !== Boolean(stored.player))
      throw needsMigration(`${name} ${player ? "is now" : "is no longer"} a player`, name, "gives null");
    const [timers, hidden]: [Timer[], HiddenTimer[]] = [[], []];
    for (const each of [...stored.timers.map((timer) => ({ ...timer, revision: from })), ...hiddenTimers]) {
      const { revision, ...timer } = each;
      try {
        const payload = this.#convert(`${name}.timers.${timer.name}`, { ...timer, value: timer.payload }, id, revision);
        if (payload && !timers.some((other) => other.name === timer.name))
          timers.push({ ...timer, payload: payload.value, removed: payload.removed });
      } catch (error) {
        if (!(error instanceof HiddenType)) throw error;
        hidden.push(each);
      }
    }
    const tasks = stored.tasks.map((task): RunningTask => {
      const { ask } = task;
      return ask ? { ...task, ask: this.#continuation(ask, id, task.name, from) } : task;
    });
    const extras = {
      ...(state.removed && { removed: state.removed }),
      ...(hidden.length > 0 && { hiddenTimers: hidden }),
    };
    return { ...rest, id, state: state.value, timers, tasks, ...extras } as unknown as R;
  }

  durableMessage({ revision = 0, ...message }: DurableRecord): DurableRecord | null {
    const { from, to, name, sender } = message;
    if (message.request) return this.#request(message, revision);
    if (name === START_MESSAGE) return typeOfStored(this.#catalog, to) ? message : null;
    if (name === ERASE_MESSAGE || isTaskOutcome(message)) return typeOfEntity(this.#catalog, to) ? message : null;
    if (message.stage !== "sent" && this.history.isHidden(typeOfId(from))) throw hiddenType(typeOfId(from));
    const path = `${typeOfId(to)}.durable.${name}`;
    const payload = this.#convert(path, { ...message, value: message.payload }, to, revision);
    if (!payload) return null;
    const converted = { ...message, payload: payload.value, removed: payload.removed };
    const type = typeOfStored(this.#catalog, from);
    // A service cannot stand in for an entity that had its name.
    if (!type && this.#catalog.byName.has(typeOfId(from))) return { ...converted, sender: undefined };
    if (!sender?.state || !type) return converted;
    const state = this.#convert(`${type.name}.state`, { value: sender.state }, from, revision);
    return { ...converted, sender: { ...sender, state: state?.value ?? null } };
  }

  /**
   * For a message that a released shard has stored. Null if it no longer fits, since such a message may be lost anyway.
   * `tasks` are those of its target.
   */
  message(message: EntityMessage, revision: number, tasks: readonly RunningTask[] = []): EntityMessage | null {
    const { to } = message;
    if (message.kind === "request") {
      const payload = this.#tryConvert(to, `requests.${message.name}`, message.payload, revision);
      if (payload) return { ...message, payload };
      const { key, from, originator } = message;
      return this.message({ kind: "result", key, to: from, hops: 0, originator, outcome: FAILED }, revision);
    }
    if (!typeOfStored(this.#catalog, to)) return null;
    if (message.kind === "nudge") return message;
    if (message.kind === "message") {
      const payload = this.#tryConvert(to, `messages.${message.name}`, message.payload, revision);
      return payload && { ...message, payload };
    }
    const task = tasks.find(({ key }) => key === message.key);
    const [answerer, name] = message.kind === "answer" ? [to, message.caller.name] : [task?.ask?.to, task?.name];
    // The result of a task of the game has no declared type.
    if (!answerer) return message;
    const outcome = this.#outcome(message.outcome as RequestOutcome, answerer, name!, revision);
    return outcome && { ...message, outcome };
  }

  /** Null if the answer no longer fits. */
  #outcome(outcome: RequestOutcome, answerer: Id, name: string, revision: number): RequestOutcome | null {
    if (!outcome.ok) return outcome;
    const value = this.#tryConvert(answerer, `answers.${name}`, outcome.value, revision);
    return value && { ok: true, value };
  }

  /** A request is short-lived, so it needs no migration. If its payload no longer fits, it fails. */
  #request(stored: DurableRecord, revision: number): DurableRecord | null {
    const { from, to, name, stage } = stored;
    if (this.history.isHidden(typeOfId(from))) throw hiddenType(typeOfId(from));
    if (!typeOfStored(this.#catalog, from)) return null;
    const message = this.#convertRequest(stored, revision);
    if (stage !== "sent") return message;
    if (!typeOfStored(this.#catalog, to)) return withOutcome(message, { ok: false, error: "gone" });
    const fits = this.#tryConvert(to, `requests.${name}`, stored.payload, revision) !== null;
    return fits ? message : withOutcome(message, FAILED);
  }

  #convertRequest({ revision: _, ...message }: DurableRecord, revision: number): DurableRecord {
    const { from, to, name } = message;
    const request = this.#continuation(message.request!, from, name, revision);
    const payload = this.#tryConvert(to, `requests.${name}`, message.payload, revision) ?? message.payload;
    const outcome = request.outcome && (this.#outcome(request.outcome, to, name, revision) ?? FAILED);
    return { ...message, payload, request: { ...request, ...(outcome && { outcome }) } };
  }

  #continuation<C extends Continuation>(stored: C, asker: Id, name: string, revision: number): C {
    const { context, caller } = stored;
    const converted = { ...stored, context: this.#tryConvert(asker, `asks.${name}`, context, revision) ?? context };
    if (caller?.kind !== "durable") return converted;
    return { ...converted, caller: { ...caller, message: this.#convertRequest(caller.message, revision) } };
  }

  #tryConvert(id: Id, path: string, value: Plain, revision: number): Plain | null {
    try {
      return this.#convert(`${typeOfId(id)}.${path}`, { value }, id, revision)?.value ?? null;
    } catch {
      return null;
    }
  }

  /**
   * Takes a value through each later revision, so that a migration gets what the definition before it had. A revision
   * that the value does not fit is left out, so that the next one can mend the mistake.
   */
  #convert(path: string, stored: Stored, id: Id, from: number): Stored | null {
    const { current } = this.history;
    let [value, fits]: [Stored | null, number] = [stored, from];
    let [problem, hasFailed]: [unknown, boolean] = [null, false];
    for (let next = from + 1; next <= current && value; next++) {
      try {
        value = this.#step(path, value, id, fits, next);
        [fits, problem] = [next, null];
      } catch (error) {
        problem = error;
        if (!(error instanceof MigrationError)) continue;
        error.isNew = !hasFailed && next === current;
        hasFailed = true;
      }
    }
    if (problem) throw problem;
    if (fits === current) this.succeeded.add(migrationKeyOf(path));
    return value;
  }

  #step(path: string, stored: Stored, id: Id, from: number, to: number): Stored | null {
    const { revisions, shapes, current } = this.history;
    const [key, name, { kinds, migrations, isRollback }] = [migrationKeyOf(path), typeOfId(id), revisions[to]!];
    const steps = isKeptPath(path) ? stepsOf(this.#migrations.slice(revisions[from]!.migrations, migrations), key) : [];
    const isSameKind = (kinds[name] === "service") === isServiceId(id) || id === nobodyOf(name);
    const [before, type] = [shapes[from]![path], isSameKind ? shapes[to]![path] : undefined];
    if (steps.length === 0 && type && type === before) return stored;
    if (steps.length === 0 && !type && (isRollback || !shapes[to - 1]![path])) throw hiddenType(key);
    const value = restoreRemoved(stored.value, stored.removed ?? [], "fields");
    const conversion = new Conversion(path, steps.length > 0 ? value : null, isRollback);
    try {
      let migrated: Plain | null = value;
      for (const step of steps) {
        migrated = checkSync(step(migrated, id)) as Plain | null;
        if (migrated === null) return null;
      }
      if (!type) throw new Mismatch(describeRemoval(key, isSameKind ? undefined : kinds[name]), "gives null");
      const codec = this.history.codecOf(type);
      const checked = codec.check(conversion.convert(migrated, codec, before, path));
      const kept = collectRemoved(checked);
      if (to === current && isKeptPath(path)) for (const field of conversion.removed) this.removed.add(field);
      return { value: checked, removed: kept.length > 0 ? kept : undefined };
    } catch (error) {
      if (error instanceof Mismatch) throw needsMigration(error.message, key, error.remedy);
      // Without a migration, the check can fail only for a removed field that has come back with another type.
      if (steps.length === 0) throw needsMigration(`in ${id}, ${messageOf(error)}`, key, "converts it");
      const message = `the migration of ${quote(key)} failed for ${id}: ${messageOf(error)}. The data is unchanged.`;
      throw new MigrationError(key, message, { cause: error });
    }
  }
}

/** The type of a stored entity or service. Undefined if it is gone, or if its name has passed from one kind to the other. */
export function typeOfStored(catalog: Catalog, id: Id): EntityType | undefined {
  const type = catalog.byName.get(typeOfId(id));
  return type?.isService === isServiceId(id) ? type : undefined;
}

/** `otherKind` is given if the name has passed from an entity to a service, or the reverse. */
export function describeRemoval(key: string, otherKind?: string): string {
  if (!otherKind) return `the game no longer has ${key}`;
  const change = otherKind === "service" ? "a service, and was an entity" : "an entity, and was a service";
  return `${key.split(".")[0]} is now ${change}`;
}

export function stepsOf(migrations: readonly Migration[], key: string): Migration[string][] {
  return migrations.flatMap((migration) => (Object.hasOwn(migration, key) ? [migration[key]!] : []));
}

export function needsMigration(change: string, key: string, does: string): MigrationError {
  return new MigrationError(
    key,
    `the stored world does not fit the game: ${change}. To go on with this change as it is, add an entry to the ` +
      `world's migrations whose ${quote(key)} ${does}. The data is unchanged.`,
  );
}

function hiddenType(key: string): HiddenType {
  return new HiddenType(`this version of the game does not have ${key}`);
}
