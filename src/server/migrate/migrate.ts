import { InputError, messageOf, quote } from "../../base/errors.ts";
import { type Id, isServiceId, nobodyOf, typeOfId } from "../../base/ids.ts";
import { choices } from "../../base/options.ts";
import { ERASE_MESSAGE } from "../../game/admin.ts";
import { type Catalog, type EntityType, typeOfEntity } from "../../game/catalog.ts";
import type { Migration } from "../../game/setup.ts";
import type { BaseRecord, EntityRecord } from "../../protocol/rows/entities.ts";
import { withOutcome } from "../../protocol/rows/requests.ts";
import type { DurableRecord } from "../../protocol/rows/rows.ts";
import type { Codec, Plain } from "../../schema/field.ts";
import { collectRemoved, type RemovedFields, restoreRemoved } from "../../schema/removed.ts";
import { Conversion, Mismatch } from "./conversion.ts";
import { migrationKeyOf, type StoredShape, type StoredTypes, shapeOf } from "./shape.ts";

interface Stored {
  readonly value: Plain;
  readonly removed?: RemovedFields;
}

/** Makes stored values fit a changed game. Each method gives null for what a migration deleted, or throws. */
export class Migrator {
  /** The paths of the stored fields that the game has just removed. */
  readonly removed = new Set<string>();
  readonly #catalog: Catalog;
  readonly #before: StoredTypes;
  readonly #pending: readonly Migration[];

  constructor(catalog: Catalog, before: StoredTypes, pending: readonly Migration[]) {
    this.#catalog = catalog;
    this.#before = before;
    this.#pending = pending;
  }

  entity<R extends BaseRecord & Partial<Pick<EntityRecord, "player">>>(record: R): R | null {
    const { id } = record;
    const name = typeOfId(id);
    const type = typeOfStored(this.#catalog, id);
    const state = this.#convert(`${name}.state`, type?.state, { value: record.state, removed: record.removed }, id);
    if (!state || !type) return null;
    if (type.player !== Boolean(record.player)) {
      throw needsMigration(`${name} ${type.player ? "is now" : "is no longer"} a player`, name, "gives null");
    }
    if (!type.stored && this.#before.storedTypes.includes(name) && stepsOf(this.#pending, name).length === 0) {
      throw needsMigration(
        `${name} is no longer persistent, so a crash could lose those that exist`,
        name,
        "gives null or the state as it is",
      );
    }
    const timers = record.timers.flatMap((timer) => {
      const codec = type.timers.get(timer.name)?.codec;
      const payload = this.#convert(`${name}.timers.${timer.name}`, codec, { ...timer, value: timer.payload }, id);
      return payload ? [{ ...timer, payload: payload.value, removed: payload.removed }] : [];
    });
    return { ...record, state: state.value, removed: state.removed, timers };
  }

  durableMessage(message: DurableRecord): DurableRecord | null {
    const { from, to, name, sender } = message;
    if (message.request) return this.#request(message);
    if (name === ERASE_MESSAGE) return typeOfEntity(this.#catalog, to) ? message : null;
    const codec = typeOfEntity(this.#catalog, to)?.durable.get(name)?.codec;
    const payload = this.#convert(`${typeOfId(to)}.durable.${name}`, codec, { ...message, value: message.payload }, to);
    if (!payload) return null;
    const converted = { ...message, payload: payload.value, removed: payload.removed };
    const type = typeOfStored(this.#catalog, from);
    // A service cannot stand in for an entity that had its name.
    if (!type && this.#catalog.byName.has(typeOfId(from))) return { ...converted, sender: undefined };
    if (!sender?.state || !type) return converted;
    const state = this.#convert(`${type.name}.state`, type.state, { value: sender.state }, from);
    return { ...converted, sender: { ...sender, state: state?.value ?? null } };
  }

  /** A request is short-lived, so it needs no migration. Its values are checked against the game when it is handled. */
  #request(message: DurableRecord): DurableRecord | null {
    if (!typeOfStored(this.#catalog, message.from)) return null;
    const isGone = message.stage === "sent" && !typeOfStored(this.#catalog, message.to);
    return isGone ? withOutcome(message, { ok: false, error: "gone" }) : message;
  }

  #convert(path: string, codec: Codec<Plain> | undefined, { value, removed = [] }: Stored, id: Id): Stored | null {
    const key = migrationKeyOf(path);
    const steps = stepsOf(this.#pending, key);
    const stored = restoreRemoved(value, removed, "fields");
    const conversion = new Conversion(path, steps.length > 0 ? stored : null);
    try {
      let migrated: Plain | null = stored;
      for (const step of steps) {
        migrated = step(migrated, id);
        if (migrated === null) return null;
        if (migrated instanceof Promise) throw new InputError("it must not be async");
      }
      if (!codec) throw new Mismatch(describeRemoval(this.#catalog, key, id), "gives null");
      const checked = codec.check(conversion.convert(migrated, codec, this.#before.shape[path], path));
      const kept = collectRemoved(checked);
      for (const field of conversion.removed) this.removed.add(field);
      return { value: checked, removed: kept.length > 0 ? kept : undefined };
    } catch (error) {
      if (error instanceof Mismatch) throw needsMigration(error.message, key, error.remedy);
      // Without a migration, the check can fail only for a removed field that has come back with another type.
      if (steps.length === 0) throw needsMigration(`in ${id}, ${messageOf(error)}`, key, "converts it");
      const message = `the migration of ${quote(key)} failed for ${id}: ${messageOf(error)}. The data is unchanged.`;
      throw new InputError(message, { cause: error });
    }
  }
}

/** The type of a stored entity or service. Undefined if it is gone, or if its name has passed from one kind to the other. */
export function typeOfStored(catalog: Catalog, id: Id): EntityType | undefined {
  const type = catalog.byName.get(typeOfId(id));
  return type?.isService === isServiceId(id) ? type : undefined;
}

function describeRemoval(catalog: Catalog, key: string, id: Id): string {
  const type = catalog.byName.get(typeOfId(id));
  if (!type || typeOfStored(catalog, id) || id === nobodyOf(type.name)) return `the game no longer has ${key}`;
  return `${type.name} is now ${type.isService ? "a service, and was an entity" : "an entity, and was a service"}`;
}

/**
 * Throws if a migration that has yet to run names something that neither the game nor the store has. An empty store
 * knows nothing of the game's past, so there a key may also name something that a migration deletes.
 */
export function checkMigrationKeys(catalog: Catalog, before: StoredShape | null, pending: readonly Migration[]): void {
  const known = new Set(Object.keys({ ...shapeOf(catalog), ...before }).map(migrationKeyOf));
  for (const key of pending.flatMap(Object.keys)) {
    if (known.has(key) || (!before && [key, key.split(".")[0]!].some((each) => deletes(pending, each)))) continue;
    throw new InputError(
      `a migration names ${quote(key)}, which the game does not have; ${choices(known)}. ` +
        "Correct the key, or remove it and leave the entry in its place. The data is unchanged.",
    );
  }
}

function stepsOf(migrations: readonly Migration[], key: string): Migration[string][] {
  return migrations.flatMap((migration) => (Object.hasOwn(migration, key) ? [migration[key]!] : []));
}

function deletes(migrations: readonly Migration[], key: string): boolean {
  try {
    return stepsOf(migrations, key).at(-1)?.({}, nobodyOf(key.split(".")[0]!)) === null;
  } catch {
    return false;
  }
}

function needsMigration(change: string, key: string, does: string): InputError {
  return new InputError(
    `the stored world does not fit the game: ${change}. To go on with this change as it is, add an entry to the ` +
      `world's migrations whose ${quote(key)} ${does}. The data is unchanged.`,
  );
}
