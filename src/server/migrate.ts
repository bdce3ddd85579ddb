import { InputError, messageOf, quote } from "../base/errors.ts";
import { type Id, typeOfId } from "../base/ids.ts";
import type { EntityRecord } from "../protocol/entity-rows.ts";
import type { MailRecord } from "../protocol/rows.ts";
import type { Codec, Plain } from "../schema/field.ts";
import { type Catalog, typeOfEntity } from "../world/catalog.ts";
import type { Migration } from "../world/setup.ts";
import { breakingChange, type StoredShape } from "./shape.ts";

/** Makes stored values fit a changed game. Each method gives null for what a migration deleted, or throws. */
export class Migrator {
  readonly #catalog: Catalog;
  readonly #before: StoredShape;
  readonly #pending: readonly Migration[];

  constructor(catalog: Catalog, before: StoredShape, pending: readonly Migration[]) {
    this.#catalog = catalog;
    this.#before = before;
    this.#pending = pending;
  }

  entity(record: EntityRecord): EntityRecord | null {
    const { id } = record;
    const name = typeOfId(id);
    const type = typeOfEntity(this.#catalog, id);
    const state = this.#convert(name, `${name}.state`, type?.state, record.state, id);
    if (!state || !type) return null;
    if (type.player !== (record.player !== null)) {
      throw needsMigration(`${name} ${type.player ? "is now" : "is no longer"} a player`, name, "gives null");
    }
    const timers = record.timers.flatMap((timer) => {
      const codec = type.timers.get(timer.name)?.codec;
      const payload = this.#convert(`${name}.${timer.name}`, `${name}.timers.${timer.name}`, codec, timer.payload, id);
      return payload ? [{ ...timer, payload }] : [];
    });
    return { ...record, state, timers };
  }

  mail(mail: MailRecord): MailRecord | null {
    const { to, name } = mail;
    const type = typeOfId(to);
    const codec = typeOfEntity(this.#catalog, to)?.durable.get(name)?.codec;
    const payload = this.#convert(`${type}.${name}`, `${type}.durable.${name}`, codec, mail.payload, to);
    return payload && { ...mail, payload };
  }

  #convert(key: string, path: string, codec: Codec<Plain> | undefined, stored: Plain, id: Id): Plain | null {
    const steps = this.#pending.flatMap((migration) => (Object.hasOwn(migration, key) ? [migration[key]!] : []));
    const before = this.#before[path];
    const change = steps.length === 0 && codec && before && breakingChange(before, codec.descriptor, path);
    if (change) throw needsMigration(change, key, "converts it");
    try {
      let value: Plain | null = structuredClone(stored);
      for (const step of steps) {
        value = step(value, id);
        if (value === null) return null;
        if (value instanceof Promise) throw new InputError("it must not be async");
      }
      if (codec) return codec.check(value, true);
    } catch (error) {
      const message = `the migration of ${quote(key)} failed for ${id}: ${messageOf(error)}. The data is unchanged.`;
      throw new InputError(message, { cause: error });
    }
    throw needsMigration(`the game no longer has ${key}`, key, "gives null");
  }
}

function needsMigration(change: string, key: string, does: string): InputError {
  return new InputError(
    `the stored world does not fit the game: ${change}. Add an entry to the world's migrations whose ${quote(key)} ` +
      `${does}, or start with an empty store. The data is unchanged.`,
  );
}
