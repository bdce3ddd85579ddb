import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys, choices } from "../base/options.ts";
import type { Descriptor } from "../schema/field.ts";
import { type Catalog, type EntityType, idOfService } from "./catalog.ts";
import type { TypeName } from "./game.ts";
import type { BaseHandlers } from "./handlers/handlers.ts";
import type { BaseMe, SpawnOptions } from "./handlers/me.ts";
import type { Scope } from "./handlers/scope.ts";
import type { ServiceEventMethods } from "./watching.ts";

/** The service that a handler runs for. Its handlers are atomic, as an entity's are. */
export interface ServiceMe<S extends Scope, K extends string> extends BaseMe<S, K>, ServiceEventMethods<S["game"], K> {
  /** What tells it from the other services of its type. */
  readonly key: string;
  /** Creates an entity and returns its id. Without `at`, or without a space in it, the world's first space is used. */
  spawn<Type extends TypeName<S["game"]>>(type: Type, options?: SpawnOptions<S, Type>): Id<Type>;
  /** Deletes this service, with its state and timers. A later message to the same key makes a new service. */
  despawn(): void;
}

/** The server code of one service type, as passed to `setup.service`. */
export type ServiceHandlers<S extends Scope, K extends string> = BaseHandlers<S, K, ServiceMe<S, K>>;

export const SERVICE_HANDLERS = [
  "start",
  "visible",
  "messages",
  "timers",
  "tasks",
  "delivered",
  "returned",
  "requests",
  "answers",
] as const;

/** The durable message that starts a service of the world's `startServices`. No message of a game can have this name. */
export const START_MESSAGE = "@start";

/** Checks the world's `startServices`, and gives the ids that it names. */
export function servicesToStart(catalog: Catalog, given: Readonly<Record<string, unknown>> = {}): Id[] {
  const types = catalog.types.flatMap(({ name, isService }) => (isService ? name : []));
  checkKeys(given, types, "startServices, which goes by service type,");
  const ids = Object.entries(given).flatMap(([type, keys = []]) => {
    if (!Array.isArray(keys)) throw new InputError(`startServices.${type} must be a list of keys, not ${quote(keys)}`);
    return keys.map((key) => idOfService(catalog, type, key));
  });
  return [...new Set(ids)].sort();
}

/** This check is here and not in `defineGame`, to keep it out of the browser bundle. */
export function checkIndexes(catalog: Catalog, { name, fields, indexes }: EntityType): void {
  if (indexes.length > LIMITS.indexesPerService) {
    throw new InputError(`${name} can have at most ${LIMITS.indexesPerService} indexes`);
  }
  for (const index of indexes) {
    const field = fields.find((each) => each.name === index);
    if (!field) {
      const names = choices(fields.map((each) => each.name));
      throw new InputError(`${name} has an index on ${quote(index)}, but no such field; ${names}`);
    }
    if (isIndexable(catalog, field.codec.descriptor)) continue;
    throw new InputError(
      `${name}.${index} cannot have an index. It must be a number, a boolean, a ref to an entity, ` +
        `or a string or an enum of at most ${LIMITS.indexedTextLength} characters`,
    );
  }
}

function isIndexable({ byName }: Catalog, descriptor: Descriptor): boolean {
  if (descriptor.kind === "string") return descriptor.max <= LIMITS.indexedTextLength;
  if (descriptor.kind === "enum") return descriptor.values.every(({ length }) => length <= LIMITS.indexedTextLength);
  if (descriptor.kind === "ref") return !byName.get(descriptor.to)!.isService;
  return /^([uif]\d+|bool)$/.test(descriptor.kind);
}
