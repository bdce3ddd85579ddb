import { type Catalog, clientRequestsOf, type EntityType, type Payload } from "../../game/catalog.ts";
import type { Character } from "../../game/characters.ts";
import type { Pose } from "../../geometry/shapes.ts";
import { describeFields, describeType } from "../../schema/compatibility.ts";
import type { Codec, Descriptor } from "../../schema/field.ts";
import type { Recipe } from "../../space/movement/movement.ts";
import type { Solid } from "../../space/solids/solid.ts";

export type Named = readonly (readonly [name: string, type: Descriptor])[];

export interface TypeDescription {
  readonly name: string;
  readonly player: boolean;
  /** The public fields, then the private ones. */
  readonly fields: Named;
  readonly publicCount: number;
  readonly input: Descriptor;
  readonly actions: Named;
  readonly events: Named;
  /** Those that its client can make. */
  readonly requests: readonly (readonly [name: string, payload: Descriptor, answer: Descriptor])[];
  /** For prediction. Only a type that blocks or is blocked has these. */
  readonly radius?: number;
  readonly solid?: Solid | null;
  readonly blockedBy?: readonly string[];
}

export interface Schema {
  readonly tickRate: number;
  readonly types: readonly TypeDescription[];
  /** The zone features that the game defines, if it has any. */
  readonly features?: Named;
}

/** The gateway's first frame, as JSON text. */
export interface Welcome {
  readonly protocol: number;
  readonly schema: Schema;
  /** Changes when a deploy changes the types, the handlers or the maps. */
  readonly version: string;
  readonly id: string;
  readonly type: number;
  /** Whether the session goes on, and with it the numbering of commands. */
  readonly resumed: boolean;
  readonly resume: string;
  readonly guest?: string;
  /** The user's characters, in a world that has the option `characters`. */
  readonly characters?: readonly Character[];
  /** The time by which the hello had come, to set the client's clock by. */
  readonly helloMs: number;
  /** How its own type moves, if that is built in. */
  readonly movement?: Recipe;
}

/** What another world's portal gets in place of that. */
export interface PortalWelcome {
  readonly protocol: number;
  readonly schema: Schema;
  /** The pose of the marker that its key is for. */
  readonly spot: Pose;
}

/** What a client may know of a game. Not even the names of server fields are in it. */
export function describeGame({ tickRate, types, features }: Catalog): Schema {
  const named = (list: Iterable<Pick<Payload, "name"> & { codec: Codec<unknown> }>): Named =>
    Array.from(list, ({ name, codec }) => [name, describeType(codec)]);
  const collides = ({ name, blockedBy }: EntityType): boolean =>
    blockedBy.length > 0 || types.some((other) => other.blockedBy.includes(name));
  return {
    tickRate,
    types: types.map((type) => ({
      name: type.name,
      player: type.player,
      fields: describeFields(
        type.state.fields!,
        type.fields.slice(0, type.ownCount).map(({ name }) => name),
      ),
      publicCount: type.publicCount,
      input: describeType(type.input),
      actions: named(type.actions.values()),
      events: named(type.events.values()),
      requests: clientRequestsOf(type).map(({ name, codec, answer }) => [
        name,
        describeType(codec),
        describeType(answer),
      ]),
      ...(collides(type) && { radius: type.radius, solid: type.solid, blockedBy: type.blockedBy }),
    })),
    ...(features.size > 0 && { features: Array.from(features, ([name, codec]) => [name, describeType(codec)]) }),
  };
}
