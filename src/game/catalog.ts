import { InputError, quote } from "../base/errors.ts";
import { type Id, isServiceId, isServiceKey, serviceId, typeOfId } from "../base/ids.ts";
import { CLIENT_LIMITS } from "../base/limits.ts";
import { checkKeys, checkRange, choices } from "../base/options.ts";
import { checkName, codecOf, plainCodecOf, recordCodec } from "../schema/containers.ts";
import {
  type Codec,
  type Descriptor,
  type Plain,
  type PlainFields,
  partsOf,
  type Visibility,
} from "../schema/field.ts";
import type { Movement } from "../space/movement/movement.ts";
import type { Solid } from "../space/solids/solid.ts";
import type { Entities, EntityDefinition, Payloads, RequestDefinitions, ServiceDefinitions } from "./game.ts";

export interface StateField {
  readonly name: string;
  /** How an error message names the field. */
  readonly path: string;
  readonly codec: Codec<unknown>;
  readonly visibility: Visibility;
}

/** One action, event, message or timer of an entity type. `index` is its number within its group. */
export interface Payload {
  readonly name: string;
  readonly index: number;
  readonly codec: Codec<Plain>;
}

/** One request of an entity type. `codec` is that of its payload. */
export interface RequestType extends Omit<Payload, "index"> {
  readonly answer: Codec<Plain>;
  readonly forClient: boolean;
}

export const PAYLOAD_GROUPS = ["actions", "events", "messages", "durable", "timers"] as const;
export type PayloadGroup = (typeof PAYLOAD_GROUPS)[number];

/** An entity definition after it has been validated and numbered. */
export interface EntityType extends Readonly<Record<PayloadGroup, ReadonlyMap<string, Payload>>> {
  readonly name: string;
  readonly index: number;
  readonly player: boolean;
  /** Whether entities of this type have a row in the store. True for players and persistent entities. */
  readonly stored: boolean;
  /** Whether it is a service, which has a key and no position. */
  readonly isService: boolean;
  /** The fields by which a service can be listed. */
  readonly indexes: readonly string[];
  readonly wakesRooms: boolean;
  readonly state: Codec<Plain>;
  /** Public fields, then private fields, then server fields. A field's index in this list is its number on the wire. */
  readonly fields: readonly StateField[];
  readonly publicCount: number;
  /** The number of fields that the entity's own client receives: the public and the private fields. */
  readonly ownCount: number;
  /** The fields that its movement step can read and write, each with its index in `fields`. */
  readonly predicted: readonly (StateField & { readonly index: number })[];
  readonly movement: Movement | null;
  /** The radius of the type's movement or, without a movement, the definition's `radius`. */
  readonly radius: number;
  readonly solid: Solid | null;
  /** The names of the types that stop its movement. */
  readonly blockedBy: readonly string[];
  readonly input: Codec<Plain>;
  readonly requests: ReadonlyMap<string, RequestType>;
  /** The contexts of the requests that it makes. */
  readonly asks: ReadonlyMap<string, Payload>;
}

/** A game definition in the form that the engine uses: validated, numbered, and with a codec for everything. */
export interface Catalog {
  readonly tickRate: number;
  readonly tickMs: number;
  /** The entity types, and then the service types. */
  readonly types: readonly EntityType[];
  readonly byName: ReadonlyMap<string, EntityType>;
  /** The zone features that the game defines, by name. */
  readonly features: ReadonlyMap<string, Codec<unknown>>;
}

export function typeOfEntity(catalog: Catalog, id: string): EntityType | undefined {
  const type = catalog.byName.get(typeOfId(id));
  // A client may have made the id up.
  return type?.isService || !isServiceId(id) ? type : undefined;
}

export function typeNamed(catalog: Catalog, name: string, kind: "entity" | "service" = "entity"): EntityType {
  const type = catalog.byName.get(name);
  if (type?.isService === (kind === "service")) return type;
  const names = catalog.types.flatMap((each) => (each.isService === (kind === "service") ? each.name : []));
  throw new InputError(`the game has no ${kind} ${quote(name)}; ${choices(names)}`);
}

/** The requests that a type's own client can make. On the wire, their numbers go on from those of its actions. */
export function clientRequestsOf({ requests }: EntityType): RequestType[] {
  return [...requests.values()].filter(({ forClient }) => forClient);
}

/** The boolean fields of a type's input, which can be pressed. On the wire, their numbers go on from those of its requests. */
export function buttonsOf({ input }: Pick<EntityType, "input">): string[] {
  return input.members!.flatMap(({ name, codec }) => (codec.descriptor.kind === "bool" ? name : []));
}

export function requestNamesOf({ types }: Catalog): string[] {
  return [...new Set(types.flatMap(({ requests }) => [...requests.keys()]))];
}

/** The id of a service. It throws if the game has no such type, or the key is not valid. */
export function idOfService(catalog: Catalog, type: string, key: unknown): Id {
  const { name } = typeNamed(catalog, type, "service");
  if (isServiceKey(key)) return serviceId(name, key);
  const rule = `text of 1 to ${CLIENT_LIMITS.serviceKeyLength} characters, with no control characters`;
  throw new InputError(`the key of a ${name} must be ${rule}, not ${quote(key)}`);
}

export function compileCatalog(
  entities: Entities,
  services: ServiceDefinitions,
  features: PlainFields,
  tickRate: number,
): Catalog {
  checkRange(tickRate, 1, 120, "tickRate");
  const types = Object.entries(entities ?? {}).map(([name, definition], index) => compileType(name, index, definition));
  for (const [name, { indexes, ...definition }] of Object.entries(services)) {
    if (!Array.isArray(indexes))
      throw new InputError(`the service ${name} must be made by service({ … }), with its indexes in a list`);
    if (Object.hasOwn(entities, name)) throw new InputError(`${name} is both an entity and a service`);
    types.push(compileType(name, types.length, definition, indexes));
  }
  const byName = new Map(types.map((type) => [type.name, type]));
  const catalog = { tickRate, tickMs: 1000 / tickRate, types, byName, features: compileFeatures(features) };
  for (const type of types) {
    const groups = [...PAYLOAD_GROUPS, "requests", "asks"] as const;
    const payloads = groups.flatMap((group) => [...type[group].values()].map(({ codec }) => codec));
    const answers = Array.from(type.requests.values(), ({ answer }) => answer);
    for (const { descriptor } of [type.state, type.input, ...payloads, ...answers]) {
      const unknown = referredTypes(descriptor).find((name) => !byName.has(name));
      if (unknown === undefined) continue;
      throw new InputError(
        `${type.name} has a t.ref(${quote(unknown)}), but the game has no such entity; ${choices(byName.keys())}`,
      );
    }
  }
  return catalog;
}

function compileFeatures(features: PlainFields): Map<string, Codec<unknown>> {
  const builtIn = ["fog", "ambientLight", "directionalLight", "sounds", "forests", "grass", "water", "voice"];
  return new Map(
    Object.entries(features).map(([name, field]) => {
      checkName(name, "a feature");
      const codec = plainCodecOf(field, `the feature ${name}`);
      if (builtIn.includes(name)) throw new InputError(`the feature ${name} is built in: give yours another name`);
      if (typeof codec.initial() !== "object") return [name, codec];
      throw new InputError(`the feature ${name} must be a number, a boolean, a string or an enum`);
    }),
  );
}

function referredTypes(descriptor: Descriptor): string[] {
  return descriptor.kind === "ref" ? [descriptor.to] : partsOf(descriptor).flatMap(referredTypes);
}

/** Only a service has `indexes`. */
function compileType(
  name: string,
  index: number,
  definition: EntityDefinition,
  indexes?: readonly string[],
): EntityType {
  checkName(name, "an entity");
  checkKeys(
    definition,
    [
      "player",
      "persistent",
      "wakesRooms",
      "state",
      "movement",
      "radius",
      "solid",
      ...PAYLOAD_GROUPS,
      "requests",
      "asks",
    ],
    `the entity ${name}`,
  );
  if (!definition.state) throw new InputError(`the entity ${name} must be made by entity({ … })`);
  const { player, movement } = definition;
  const payloads = (group: PayloadGroup | "asks"): Map<string, Payload> =>
    compilePayloads(definition[group], `${name}.${group}`);
  const state = recordCodec(definition.state, `${name}.state`, codecOf);
  const withVisibility = (wanted: Visibility): StateField[] =>
    Object.entries(definition.state)
      .filter(([, { visibility }]) => visibility === wanted)
      .map(([field, { codec }]) => ({ name: field, path: `state.${field}`, codec, visibility: wanted }));
  const [open, own] = [withVisibility("public"), withVisibility("private")];
  const fields = [...open, ...own, ...withVisibility("server")];
  const type: EntityType = {
    name,
    index,
    player,
    stored: player || definition.persistent,
    isService: indexes !== undefined,
    indexes: [...new Set(indexes)],
    wakesRooms: definition.wakesRooms,
    state,
    fields,
    predicted: fields.flatMap((field, at) =>
      definition.state[field.name]!.isPredicted ? { ...field, index: at } : [],
    ),
    publicCount: open.length,
    ownCount: open.length + own.length,
    movement,
    radius: movement?.radius ?? definition.radius,
    solid: definition.solid ?? null,
    blockedBy: movement?.blockedBy ?? [],
    input: recordCodec(movement?.input ?? {}, `${name}.input`),
    actions: payloads("actions"),
    events: payloads("events"),
    messages: payloads("messages"),
    durable: payloads("durable"),
    timers: payloads("timers"),
    requests: compileRequests(definition.requests, `${name}.requests`, player),
    asks: payloads("asks"),
  };
  if (!player && !type.isService && type.actions.size + type.events.size > 0) {
    throw new InputError(`${name} has actions or events, which only an entity with player: true can have`);
  }
  if (!type.stored && type.durable.size > 0) {
    throw new InputError(`${name} takes durable messages, so it needs persistent: true`);
  }
  const both = [...type.durable.keys()].find((message) => type.messages.has(message));
  if (both) throw new InputError(`${name} has ${quote(both)} under both messages and durable`);
  const twice = [...type.requests.keys()].find((request) => type.actions.has(request));
  if (twice) throw new InputError(`${name} has ${quote(twice)} under both actions and requests`);
  return type;
}

function compileRequests(requests: RequestDefinitions, where: string, player: boolean): Map<string, RequestType> {
  return new Map(
    Object.entries(requests).map(([name, request]) => {
      const path = `${where}.${name}`;
      checkName(name, `one of ${where}`);
      if (typeof request?.forClient !== "boolean" || !request.payload || !request.answer) {
        throw new InputError(`${path} must be made by request({ … }, { … })`);
      }
      const [codec, answer] = [recordCodec(request.payload, path), recordCodec(request.answer, `${path}.answer`)];
      return [name, { name, codec, answer, forClient: player && request.forClient }];
    }),
  );
}

function compilePayloads(payloads: Payloads, where: string): Map<string, Payload> {
  return new Map(
    Object.entries(payloads).map(([name, fields], index) => {
      checkName(name, `one of ${where}`);
      return [name, { name, index, codec: recordCodec(fields, `${where}.${name}`) }];
    }),
  );
}

/** The radius of free ground that an entity needs between walls. It is 0 for an entity without a movement. */
export function clearanceOf(type: EntityType | undefined): number {
  return type?.movement?.radius ?? 0;
}
