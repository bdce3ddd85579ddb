import { alignByName, alignFields, alignType, checkCompatible } from "../../schema/compatibility.ts";
import type { Named, Schema, TypeDescription } from "./welcome.ts";

/**
 * Returns a server's schema with the names that a client has for its renamed fields. It throws an error that names the
 * difference, unless the server's game has only gained things.
 */
export function alignSchema(server: Schema, known: Schema): Schema {
  checkCompatible(server.tickRate === known.tickRate, "tickRate");
  const [types, knownTypes] = [server, known].map((schema) => schema.types.map((type) => [type.name, type] as const));
  return {
    ...server,
    types: alignByName(types!, knownTypes!, "game", alignEntity).map(([, type]) => type),
    features: alignByName(server.features ?? [], known.features ?? [], "features", alignType),
  };
}

function alignEntity(type: TypeDescription, known: TypeDescription): TypeDescription {
  const { name, solid, publicCount } = type;
  const fields = alignFields(type.fields, known.fields, `${name}.state`);
  const privateNames = new Set(fields.slice(publicCount).map(([field]) => field));
  checkCompatible(type.player === known.player, `${name}.player`);
  for (const [field] of known.fields.slice(0, known.publicCount))
    checkCompatible(!privateNames.has(field), `${name}.state.${field}`, "is now private");
  return {
    ...type,
    fields,
    input: alignType(type.input, known.input, `${name}.input`),
    actions: alignByName(type.actions, known.actions, `${name}.actions`, alignType),
    events: alignByName(type.events, known.events, `${name}.events`, alignType),
    requests: alignByName(type.requests, known.requests, `${name}.requests`, alignType),
    ...(solid?.when && { solid: { ...solid, when: alignedName(type.fields, fields, solid.when) } }),
  };
}

/** The client's name for the field that has this name on the server. */
export function alignedName(server: Named, aligned: Named, name: string): string {
  return aligned[server.findIndex(([field]) => field === name)]?.[0] ?? name;
}
